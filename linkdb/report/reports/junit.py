"""The report as JUnit XML: one failed test for each thing that fails the run."""

from collections.abc import Iterable
from html import escape
from typing import TextIO

from linkdb.report import escape, summary
from linkdb.report.finding import Finding, chain, places
from linkdb.report.results import Crawl


def write(crawl: Crawl, out: TextIO) -> None:
    failures = crawl.totals.failures + crawl.fails_strict
    counts = f'tests="{max(failures, 1)}" failures="{failures}" errors="0" time="{crawl.run["seconds"] or 0}"'
    subject = summary.subject(crawl)
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(f'<testsuites name="linkdb" {counts}>\n  <testsuite name="{_xml(subject)}" {counts}>\n')
    out.writelines(map(_failed_finding, crawl.failures()))
    if crawl.fails_strict:
        out.write(_failed('classname="linkdb" name="complete"', "strict", summary.STRICT, crawl.notes))
    if not failures:
        # CI services take a file with no tests for a run that went wrong.
        out.write(f'    <testcase classname="linkdb" name="{_xml(subject)}"/>\n')
    out.write(f"    <system-out>{_lines(summary.plain(crawl))}</system-out>\n  </testsuite>\n</testsuites>\n")


def _failed_finding(finding: Finding) -> str:
    # Services merge tests of one name, and a page may fail several checks.
    name = finding.address + (f": {finding.problem}" if finding.is_check else "")
    attributes = f'classname="linkdb.{_xml(finding.verdict)}" name="{_xml(name)}"'
    for place in finding.found_on[:1]:
        if place.file:
            attributes += f' file="{_xml(place.file)}"' + (f' line="{place.line}"' if place.line else "")
    lines = [*chain(finding), *places(finding)]
    return _failed(attributes, finding.reason or finding.verdict, finding.problem, lines)


def _failed(attributes: str, kind: str, message: str, lines: Iterable[str]) -> str:
    failure = f'<failure type="{_xml(kind)}" message="{_xml(message)}">{_lines(lines)}</failure>'
    return f"    <testcase {attributes}>\n      {failure}\n    </testcase>\n"


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(_xml, lines))


def _xml(text: str) -> str:
    return escape(inert.line(text))
