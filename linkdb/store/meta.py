"""Holds a crawl's meta tags against fixtures."""

import sqlite3
from collections.abc import Iterable

from linkdb import urls
from linkdb.settings.fixtures import Checked, Fixture, check_fixtures
from linkdb.store.reader import facts

_PAGE_AT = "select url from pages where url in (?1, (select final_url from urls where url = ?1))"


def check_meta(db: sqlite3.Connection, fixtures: Iterable[Fixture]) -> list[Checked]:
    """A fixture's URL may be one that redirects to its page."""

    def meta_of(url: str) -> dict[str, list[str]] | None:
        page = db.execute(_PAGE_AT, (url,)).fetchone()
        if page is None:
            return None
        meta: dict[str, list[str]] = {}
        for key, value in db.execute("select key, value from meta where page = ?", page):
            meta.setdefault(key, []).append(value)
        return meta

    # A crawl of sitemaps alone has no target, so its first page names the site.
    (first,) = db.execute("select coalesce(min(url), '') from pages").fetchone()
    return check_fixtures(fixtures, next(iter(facts(db).targets), f"{urls.origin(first)}/"), meta_of)
