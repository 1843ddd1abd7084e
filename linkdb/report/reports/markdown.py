"""The report in Markdown, fit for a pull request or a job summary."""

from itertools import chain as joined
from typing import TextIO

from linkdb.report import summary
from linkdb.report.finding import Finding, chain, places
from linkdb.report.results import Crawl
from linkdb.report.table import Table
from linkdb.report.tables import markdown
from linkdb.report.tables.markdown import escape


def write(crawl: Crawl, out: TextIO) -> None:
    out.write(f"## Links of {escape(summary.subject(crawl))}\n\n")
    out.write(f"**{summary.outcome(crawl)}** {', '.join(summary.tallies(crawl).values())}.\n\n")
    out.write(f"{summary.size(crawl)}.\n")
    if crawl.notes:
        out.write("\n")
        out.writelines(f"- note: {escape(note)}\n" for note in crawl.notes)
    rows = map(_row, crawl.findings())
    if first := next(rows, None):
        out.write("\n")
        markdown.write(Table(("Verdict", "URL", "Problem", "Found on"), joined([first], rows)), out)


def _row(finding: Finding) -> tuple[str, ...]:
    verdict = finding.verdict + (" (known)" if finding.known else "")
    return verdict, finding.address, "\n".join([finding.problem, *chain(finding)]), "\n".join(places(finding))
