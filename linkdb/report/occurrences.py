"""The editor's view: every occurrence of every listed problem, page by page."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern, matcher
from linkdb.report.finding import Finding, address, explain
from linkdb.report.selection import Selection
from linkdb.report.table import Table


class Occurrence(NamedTuple):
    page: str | None
    """None for a start page that nothing links to."""
    title: str | None
    line: int | None
    text: str | None
    url: str
    problem: str
    verdict: str
    reason: str | None
    status: int | None
    final_url: str | None
    file: str | None


def occurrences(
    selection: Selection, checks: Iterable[Finding], pages: Sequence[Pattern]
) -> Iterator[Occurrence]:
    """Those on the pages whose URL or file matches a pattern, or on all pages if there is none."""
    db, matches = selection.db, matcher(pages)

    def wanted(page: str, file: str | None) -> bool:
        return not pages or matches(page) or (file is not None and matches(file))

    read = "select u.url, d.file from _document d join _url u on u.id = d.url where d.kind != 'anchors'"
    if pages and not any(wanted(*page) for page in db.execute(read)):
        raise LinkdbError(f"no page of the crawl matches --page {', '.join(map(str, pages))}")
    db.create_function("page_wanted", 2, wanted)
    failed = []
    for check in checks:
        if wanted(check.url, file := check.found_on[0].file):
            (title,) = db.execute("select max(title) from pages where url = ?", (check.url,)).fetchone()
            about = (check.problem, check.verdict, check.reason)
            failed.append(Occurrence(check.url, title, None, None, check.url, *about, None, None, file))
    failed.sort(key=_page)
    return heapq.merge(failed, _links(selection), key=_page)


def _page(occurrence: Occurrence) -> str:
    return occurrence.page or ""


def _links(selection: Selection) -> Iterator[Occurrence]:
    words = lru_cache(1000)(explain)
    for row in selection.occurrences():
        page, file, title, line, text, url, fragment, verdict, reason, status, final, detail, known = row
        problem = words(reason, status, detail) + ("; known from the baseline" if known else "")
        link = address(url, fragment)
        yield Occurrence(
            page,
            title,
            line,
            text,
            link,
            problem,
            verdict,
            reason,
            status,
            None if final == url else final,
            file,
        )


def as_table(listed: Iterable[Occurrence]) -> Table:
    return Table(Occurrence._fields, listed)
