"""Failed assertions and fixtures, as entries of the report."""

import sqlite3
from collections.abc import Iterator

from linkdb.report.finding import FAILED, Finding, Place
from linkdb.settings.options import Settings

ASSERTION = "assertion"
"""The reason of a failed --exists or --absent. Fixtures bring their own."""

_PAGES = """
    select u.url, d.file, s.line, s.found is null as unrecorded
    from _document d
    cross join _url u on u.id = d.url
    left join _assertion s on s.document = d.url and s.selector = :selector
    where d.kind = 'page' and (s.found > 0) is not :wanted
    order by unrecorded, u.url
"""
_FIXTURES = """
    select f.url, (select file from pages where url = f.url), f.key, f.reason, f.detail
    from fixtures f
    where f.reason is not null
    order by f.url, f.key
"""


def failed_checks(db: sqlite3.Connection, settings: Settings) -> Iterator[Finding]:
    """One for each page and selector, then one for each fixture and key."""
    for selectors, wanted, fault in (
        (settings.exists, True, "--exists {}: nothing on the page matches"),
        (settings.absent, False, "--absent {}: something on the page matches"),
    ):
        for selector in dict.fromkeys(selectors):
            for url, file, line, unrecorded in db.execute(_PAGES, {"selector": selector, "wanted": wanted}):
                words = "the crawl did not look for {}: run linkdb assert" if unrecorded else fault
                yield _failure(Place(url, line, None, None, file), ASSERTION, words.format(repr(selector)))
    for url, file, key, reason, detail in db.execute(_FIXTURES):
        words = ": ".join(filter(None, ["fixture", key, detail or reason]))
        yield _failure(Place(url, None, None, None, file), reason, words)


def _failure(place: Place, reason: str, detail: str) -> Finding:
    return Finding(
        url=place.page,
        fragment=None,
        verdict=FAILED,
        reason=reason,
        status=None,
        final_url=None,
        times_found=1,
        page_count=1,
        first_page=place.page,
        is_internal=True,
        detail=detail,
        fails=True,
        known=False,
        found_on=(place,),
    )
