"""Reads and writes the rows of `_url`, for the frontier. It knows no policy."""

import sqlite3
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from linkdb.store.binding import plain
from linkdb.store.codes import Need, Start
from linkdb.store.records import Entry

QueueKey = tuple[str, bool]
"""A host, and whether these URLs of it are internal."""

_NAMES = [field.name for field in fields(Entry)]
_SELECT = f"select {', '.join(_NAMES)} from _url"
_FIXED = ("id", "url", "site", "internal", "sign_in", "loopback")
_UPDATES = ", ".join(f"{name} = excluded.{name}" for name in _NAMES if name not in _FIXED)
_SAVE = f"""
    insert into _url ({", ".join(_NAMES)}) values ({", ".join("?" * len(_NAMES))})
    on conflict (id) do update set {_UPDATES}
"""
_as_row = attrgetter(*_NAMES)


def save(db: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    db.executemany(_SAVE, map(plain, map(_as_row, entries)))


def find(db: sqlite3.Connection, url: str) -> Entry | None:
    row = db.execute(f"{_SELECT} where url = ?", (url,)).fetchone()
    return _entry(row) if row else None


def last_id(db: sqlite3.Connection) -> int:
    return int(db.execute("select coalesce(max(id), 0) from _url").fetchone()[0])


def queued(db: sqlite3.Connection, key: QueueKey, most: int) -> list[Entry]:
    """The first entries of a queue, by depth."""
    query = f"{_SELECT} where state = 'queued' and site = ? and internal = ? order by depth, id limit ?"
    return [_entry(row) for row in db.execute(query, (*key, most))]


def queue_keys(db: sqlite3.Connection) -> list[QueueKey]:
    query = "select distinct site, internal from _url where state = 'queued'"
    return [(site, bool(internal)) for site, internal in db.execute(query)]


def count_waiting(db: sqlite3.Connection) -> int:
    """How many entries are queued or parked."""
    query = """
        select (select count(*) from _url where state = 'queued')
            + (select count(*) from _url where state = 'parked')
    """
    return int(db.execute(query).fetchone()[0])


def _entry(row: tuple[Any, ...]) -> Entry:
    entry = Entry(*row)
    entry.start, entry.need, entry.have = Start(entry.start), Need(entry.need), Need(entry.have)
    return entry
