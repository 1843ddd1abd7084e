"""The report as JUnit XML: one failed test for each thing that fails the run."""

import html
from collections.abc import Iterable, Sequence
from typing import TextIO

from linkdb.report import describe, escape, summary
from linkdb.report.finding import Finding
from linkdb.report.judged import JudgedCrawl


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    run_failure = summary.run_failure(crawl)
    failures = crawl.totals.failures + bool(run_failure)
    counts = f'tests="{max(failures, 1)}" failures="{failures}" errors="0" time="{crawl.run["seconds"] or 0}"'
    subject = summary.subject(crawl)
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(f'<testsuites name="linkdb" {counts}>\n  <testsuite name="{_xml(subject)}" {counts}>\n')
    if run_failure:
        kind = "unfinished" if crawl.state.is_cut_short else "strict"
        out.write(_failed('classname="linkdb" name="complete"', kind, [run_failure, *crawl.notes]))
    out.writelines(_failed_finding(crawl.display.finding(finding)) for finding in crawl.failures())
    if not failures:
        # CI services take a file with no tests for a run that went wrong.
        out.write(f'    <testcase classname="linkdb" name="{_xml(subject)}"/>\n')
    out.write(f"    <system-out>{_lines(summary.plain(crawl))}</system-out>\n  </testsuite>\n</testsuites>\n")


def _failed_finding(finding: Finding) -> str:
    # Services merge tests of one name, and a page may fail several checks.
    name = finding.address + (f": {finding.problem}" if finding.is_check else "")
    attributes = f'classname="linkdb.{_xml(finding.verdict)}" name="{_xml(name)}"'
    for place in finding.found_on[:1]:
        if file := place.file_to_edit:
            line = f' line="{place.line_to_edit}"' if place.line_to_edit else ""
            attributes += f' file="{_xml(file)}"{line}'
    lines = [*describe.causes(finding), *describe.places(finding)]
    return _failed(attributes, finding.reason or finding.verdict, lines)


def _failed(attributes: str, kind: str, lines: Sequence[str]) -> str:
    """The first line is the message. The body repeats it, since GitLab shows only the body."""
    failure = f'<failure type="{_xml(kind)}" message="{_xml(lines[0])}">{_lines(lines)}</failure>'
    return f"    <testcase {attributes}>\n      {failure}\n    </testcase>\n"


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(_xml, lines))


def _xml(text: str) -> str:
    return html.escape(escape.plain(text))
