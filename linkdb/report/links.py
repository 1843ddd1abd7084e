"""What `status` and `find` list: links, filtered and grouped. SQLite sorts, so memory holds one group."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat
from operator import itemgetter
from typing import Any

from linkdb import urls
from linkdb.errors import LinkdbError
from linkdb.patterns import matcher
from linkdb.report.canned import sql
from linkdb.report.contacts import refuse_unstored
from linkdb.report.running import select
from linkdb.report.table import Table

Row = Sequence[Any]

_STATUS_COLUMNS = ["Status code", "URL", "On page", "With error"]
_STATUS_FILTER = re.compile(r"idk|[1-9](?:[0-9][0-9x]|xx)")
_EVERY_STATUS: list[int | str] = [*range(100, 1000), "idk"]

_STATUS_GROUPS: dict[str, tuple[str, Callable[[Row], object]]] = {
    "url": ("url, status, error, page", itemgetter(0, 1, 3)),
    "page": ("page, url, status, error", itemgetter(2)),
    "status": ("status, url, error, page", itemgetter(0)),
    "host": ("substr(url, instr(url, '://') + 3), url, status, error, page", lambda row: urls.site(row[1])),
}
"""The order that brings each group's rows together, and what they share."""


def status(
    db: sqlite3.Connection,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    group_by: str = "none",
    first: bool = False,
) -> Table:
    """`include` and `exclude` hold what `status_filters` gives."""
    statuses = [
        one
        for one in _EVERY_STATUS
        if (not include or _is_among(one, include)) and not _is_among(one, exclude)
    ]
    parameters = {"statuses": json.dumps(statuses), "first": first}
    if group_by == "none":
        rows = select(db, sql("commands/status"), parameters)
        return Table(_STATUS_COLUMNS, chain.from_iterable(repeat(row[:4], row[4]) for row in rows))
    order, key = _STATUS_GROUPS[group_by]
    rows = select(
        db, f"select * from ({sql('commands/status')}) group by {order} order by {order}", parameters
    )
    return Table(_STATUS_COLUMNS, (_status_group(group) for _, group in groupby(rows, key)))


def status_filters(typed: Iterable[str], option: str) -> list[str]:
    """Statuses as a user names them, one to an item or with commas between."""
    filters = [one.strip().lower() for item in typed for one in item.split(",")]
    for one in filters:
        if not _STATUS_FILTER.fullmatch(one):
            raise LinkdbError(f"{option}: {one!r} is not a status: write 404, 40x, 4xx, or idk for none")
    return filters


def find(
    db: sqlite3.Connection, patterns: Sequence[str], *, keep_contacts: bool, group_by: str = "none"
) -> Table:
    """A pattern with a `#` in it is matched against the URL with its fragment."""
    for pattern in patterns:
        refuse_unstored(db, pattern, keep_contacts=keep_contacts)
    db.execute("create temp table if not exists matching (whole text primary key, url text, fragment text)")
    db.execute("delete from matching")
    db.executemany("insert into matching values (?, ?, ?)", _matching(db, patterns))
    found = sql("commands/find")
    if group_by == "page":
        by_page = select(db, f"select page, url from ({found}) group by page, url order by page, url")
        return Table(["Page", "Matching URLs"], _joined(by_page))
    rows = select(db, found)
    return Table(["Matching URLs", "Pages"], _joined(rows) if group_by == "url" else rows)


def _is_among(status: int | str, filters: Iterable[str]) -> bool:
    return any(str(status).startswith(one.rstrip("x")) for one in filters)


def _status_group(rows: Iterable[Row]) -> Row:
    """The lines of the status, URL and error cells read across. A status that all share is given once."""
    lines: dict[tuple[object, str, str], None] = {}
    pages = set()
    for code, url, page, error, _ in rows:
        lines[code, url, error or ""] = None
        pages.add(page or "")
    codes, addresses, errors = zip(*lines, strict=True)
    return (
        codes[0] if len(set(codes)) == 1 else "\n".join(map(str, codes)),
        "\n".join(addresses),
        "\n".join(sorted(pages - {""})) or None,
        "\n".join(errors).rstrip("\n") or None,
    )


def _matching(db: sqlite3.Connection, patterns: Sequence[str]) -> Iterator[tuple[str, str, str | None]]:
    matches = matcher(pattern for pattern in patterns if "#" not in pattern)
    for (url,) in select(db, "select url from urls where times_found > 0"):
        if matches(url):
            yield url, url, None
    if with_fragment := [pattern for pattern in patterns if "#" in pattern]:
        matches_whole = matcher(with_fragment)
        for url, fragment in select(
            db, "select distinct url, fragment from links where fragment is not null"
        ):
            if matches_whole(whole := f"{url}#{fragment}") and not matches(url):
                yield whole, url, fragment


def _joined(pairs: Iterable[Row]) -> Iterator[Row]:
    for key, group in groupby(pairs, itemgetter(0)):
        yield key, "\n".join(dict.fromkeys(value for _, value in group))
