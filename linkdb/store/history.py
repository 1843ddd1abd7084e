"""Carries the record of each failing URL from one crawl to the next, to tell flaky from dead."""

import sqlite3
from collections.abc import Callable

# The crawl's own failures, each one crawl longer, and the records of URLs that it did not check.
_RECORDS = """
    select u.url, coalesce(b.fragment, ''), coalesce(past.since, :started), coalesce(past.crawls, 0) + 1,
        iif(v.is_down, coalesce(past.down_since, :started), null),
        iif(v.is_down, coalesce(past.down_crawls, 0) + 1, 0)
    from _problem b
    cross join _url u on u.id = b.url
    cross join _outcome v on v.url = b.url
    left join _failing past on past.url = u.url and past.fragment = coalesce(b.fragment, '')
    where b.verdict != 'redirect'
    union all
    select past.*
    from _failing past cross join _url u on u.url = past.url cross join _outcome v on v.url = u.id
    where v.verdict = 'skipped'
"""


def started_at(db: sqlite3.Connection) -> str:
    return str(db.execute("select min(started_at) from runs").fetchone()[0])


def versions(db: sqlite3.Connection) -> set[str]:
    """The releases of linkdb that have written to the file."""
    return {version for (version,) in db.execute("select version from runs")}


def carry_failures(earlier: sqlite3.Connection, db: sqlite3.Connection, hide: Callable[[str], str]) -> None:
    """`hide` takes the tokens out of a URL, which the earlier crawl may have stored."""
    records = earlier.execute(_RECORDS, {"started": started_at(earlier)})
    rows = ((hide(url), *record) for url, *record in records)
    db.executemany("insert or ignore into _failing values (?, ?, ?, ?, ?, ?)", rows)
