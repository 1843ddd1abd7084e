"""The editor's view: every place of every listed problem, page by page."""

import heapq
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern, matcher
from linkdb.report.finding import NOWHERE, Finding, Occurrence
from linkdb.report.selection import PageFilter, Selection
from linkdb.report.table import Table

_COLUMNS = (
    *("page", "title", "line", "text", "url", "problem", "verdict", "reason", "status", "final_url", "file"),
    *("source_file", "source_line", "failing_since", "failed_crawls"),
    *("suggestion", "suggestion_grounds", "alternatives"),
)
_PAGES = """
    select u.url, d.file, null from _document d join _url u on u.id = d.url where d.kind != 'anchors'
    union all
    select distinct file, null, null from _source
"""


def occurrences(
    selection: Selection, checks: Iterable[Finding], pages: Sequence[Pattern]
) -> Iterator[Occurrence]:
    """Those on the pages whose URL, file or source file matches a pattern, or on all if there is none."""
    wanted = _page_filter(selection.db, pages) if pages else None
    failed = [
        Occurrence(check, 0, check.url, place, _title(selection.db, check.url))
        for check in checks
        for place in check.found_on
        if wanted is None or wanted(place.page, place.file, None)
    ]
    return heapq.merge(sorted(failed, key=page_of), selection.occurrences(wanted), key=page_of)


def page_of(occurrence: Occurrence) -> str:
    """What the view is grouped and sorted by: the source file if it is known, or else the page."""
    place = occurrence.place or NOWHERE
    return place.source_file or place.page


def as_table(listed: Iterable[Occurrence]) -> Table:
    return Table(_COLUMNS, map(_row, listed))


def _page_filter(db: sqlite3.Connection, pages: Sequence[Pattern]) -> PageFilter:
    matches = matcher(pages)

    def wanted(*names: str | None) -> bool:
        return any(name and matches(name) for name in names)

    if not any(wanted(*names) for names in db.execute(_PAGES)):
        raise LinkdbError(f"no page of the crawl matches --page {', '.join(map(str, pages))}")
    return wanted


def _title(db: sqlite3.Connection, page: str) -> str | None:
    title: str | None = db.execute("select max(title) from pages where url = ?", (page,)).fetchone()[0]
    return title


def _row(occurrence: Occurrence) -> Sequence[object]:
    finding, place = occurrence.finding, occurrence.place or NOWHERE
    problem = finding.problem + ("; known from the baseline" if finding.known else "")
    final_url = None if finding.final_url == finding.url else finding.final_url
    return (
        *(place.page or None, occurrence.title, place.line, place.text, occurrence.address, problem),
        *(finding.verdict, finding.reason, finding.status, final_url, place.file),
        *(place.source_file, place.source_line, finding.failing_since, finding.failed_crawls),
        *(finding.suggestion, finding.suggestion_grounds, "\n".join(finding.alternatives) or None),
    )
