"""The report in Markdown, fit for a pull request or a job summary."""

from collections.abc import Sequence
from itertools import chain
from typing import TextIO

from linkdb.patterns import Pattern
from linkdb.report import describe, escape, occurrences, summary
from linkdb.report.finding import Finding, counted
from linkdb.report.judged import JudgedCrawl
from linkdb.report.table import Table
from linkdb.report.tables import markdown

MAX_BYTES = 1_000_000
"""GitHub drops a job summary of over 1 MiB. The difference leaves room for a last line, and a step's own."""


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    opening = _opening(crawl)
    out.write(opening)
    rows = (_row(crawl.display.finding(finding)) for finding in crawl.findings())
    if first := next(rows, None):
        out.write("\n")
        table = Table(("Verdict", "URL", "Problem", "Found on"), chain([first], rows))
        _write_within(MAX_BYTES - len(opening.encode()), table, "more finding", out)


def write_by_page(crawl: JudgedCrawl, pages: Sequence[Pattern], out: TextIO) -> None:
    table = crawl.display.table(occurrences.as_table(crawl.occurrences(pages)))
    opening = _opening(crawl) + "\n"
    out.write(opening)
    _write_within(MAX_BYTES - len(opening.encode()), table, "more place", out)


def _opening(crawl: JudgedCrawl) -> str:
    paragraphs = [
        f"## Links of {escape.markdown(summary.subject(crawl))}",
        f"**{summary.outcome(crawl)}** {', '.join(summary.tallies(crawl).values())}.",
        f"{summary.size(crawl)}.",
        *map(escape.markdown, [*summary.explanation(crawl), *summary.repair_advice(crawl)]),
        "\n".join(f"- note: {escape.markdown(note)}" for note in crawl.notes),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _row(finding: Finding) -> tuple[str, ...]:
    verdict = finding.verdict + (" (known)" if finding.known else "")
    return verdict, finding.address, "\n".join(describe.causes(finding)), "\n".join(describe.places(finding))


def _write_within(room_bytes: int, table: Table, noun: str, out: TextIO) -> None:
    rows = iter(table.rows)
    for line in markdown.lines(Table(table.columns, rows)):
        room_bytes -= len(line.encode())
        if room_bytes < 0:
            left_out = counted(1 + sum(1 for _ in rows), noun)
            out.write(
                f"\n**{left_out} left out,** to keep under GitHub's limit of 1 MiB for a job summary."
                " The formats html, csv and json have them all.\n"
            )
            return
        out.write(line)
