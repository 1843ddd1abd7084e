"""Sealing: when a crawl stops, its links are indexed and the verdict views become tables.

While it runs they stay views, and links have no index, which would double the cost of writing them.
"""

import sqlite3
from collections.abc import Iterable

from linkdb.store import depths, schema


def is_sealed(db: sqlite3.Connection) -> bool:
    query = "select type = 'table' from main.sqlite_master where name = '_outcome'"
    return bool(db.execute(query).fetchone()[0])


def seal(db: sqlite3.Connection) -> None:
    """This runs inside the caller's transaction. `schema.update` undoes it."""
    db.execute("pragma cache_size = -4000")  # also the size of a sorted run: small ones use more cores
    db.execute("create index main._link_url on _link (url, document, times, kind)")
    db.execute("pragma cache_size = -32000")
    depths.derive_depths(db)
    depths.derive_clicks(db)
    for name, table in schema.definitions("sealed").items():
        db.execute(f"drop view main.{name}")
        db.execute(table)
        _fill(db, name)
    db.execute("pragma analysis_limit = 1000")
    db.execute("analyze main")


def empty_in_temp(db: sqlite3.Connection, name: str) -> None:
    """Hide a table behind an empty one, for this connection alone."""
    table = (schema.definitions("observations") | schema.definitions("sealed"))[name]
    db.execute(table.replace("create", "create temp", 1))


def judge_in_temp(db: sqlite3.Connection, names: Iterable[str]) -> None:
    """Work some verdict tables out again, for this connection alone."""
    for name in names:
        empty_in_temp(db, name)
        _fill(db, name)
    # A stored view never sees a temporary table.
    for view in schema.statements("public"):
        db.execute(view.replace("create", "create temp", 1))


def _fill(db: sqlite3.Connection, name: str) -> None:
    view = schema.definitions("judge")[name]
    db.execute(view.replace(f"create view {name} as", f"insert into {name}", 1))
