"""Puts --accept rules where the verdict SQL can see them, since SQLite cannot run their patterns."""

import sqlite3
from collections.abc import Iterable

from linkdb.patterns import Pattern, matcher, split_fragment


def record_accepted(
    db: sqlite3.Connection, rules: Iterable[tuple[Pattern | None, str]], after: int = 0
) -> None:
    """Fill `_accept` for the URLs whose id is over `after`."""
    insert = "insert or ignore into _accept values (?, ?, ?)"
    for pattern, what in rules:
        if pattern is None:
            db.execute(insert, (0, what, "*"))
        else:
            for_url, for_fragment = split_fragment(pattern)
            matches = matcher([for_url])
            urls = db.execute("select id, url from _url where id > ?", (after,))
            db.executemany(insert, ((number, what, for_fragment) for number, url in urls if matches(url)))
