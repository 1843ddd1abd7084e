"""Runs SQL over a crawl: rows come as they are asked for, Ctrl-C stops it, and a user's SQL cannot write."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.report.table import Table

Parameters = Mapping[str, object] | Sequence[object]
Record = Mapping[str, Any]

_BATCH = 1000
_STEPS_BETWEEN_SIGNALS = 100_000

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_PRAGMAS_THAT_DESCRIBE = {
    *("table_info", "table_xinfo", "table_list", "index_info", "index_xinfo", "index_list"),
    *("foreign_key_list", "integrity_check", "quick_check", "database_list", "collation_list"),
    *("function_list", "module_list", "pragma_list", "compile_options"),
}
_PRAGMAS_THAT_HOLD_A_VALUE = {
    *("application_id", "user_version", "schema_version", "data_version", "encoding"),
    *("page_count", "page_size", "freelist_count", "journal_mode"),
}


def run(db: sqlite3.Connection, statement: str, parameters: Parameters = ()) -> Table:
    """The rows of one of linkdb's own statements."""
    with _watched(db):
        return _table(db, db.execute(statement, parameters))


def select(db: sqlite3.Connection, statement: str, parameters: Parameters = ()) -> Iterable[Sequence[Any]]:
    """As `run`, for a caller that knows the columns."""
    return run(db, statement, parameters).rows


def records(db: sqlite3.Connection, statement: str, **parameters: object) -> Iterator[Record]:
    """As `run`, with each row by column name."""
    return run(db, statement, parameters).dicts()


def first_record(db: sqlite3.Connection, statement: str, **parameters: object) -> Record | None:
    return next(records(db, statement, **parameters), None)


def run_read_only(db: sqlite3.Connection, statement: str, parameters: Parameters) -> Table:
    """The rows of a user's statement. Opening the file read-only would still let it write to others."""
    from sqlite_utils import Database

    database = Database(db, execute_plugins=False, recursive_triggers=False)
    refused = False

    def authorise(action: int, name: str | None, value: str | None, *_: object) -> int:
        nonlocal refused
        refused = refused or not _only_reads(action, (name or "").lower(), value)
        return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK

    db.set_authorizer(authorise)
    try:
        with _watched(db):
            cursor = database.execute(statement, parameters)  # type: ignore[arg-type]
    except LinkdbError:
        if refused:
            raise LinkdbError("the query must only read: the crawl file is read-only here") from None
        raise
    finally:
        db.set_authorizer(None)
    if cursor.description is None:
        raise LinkdbError("the query has no statement that gives rows")
    return _table(db, cursor)


def _only_reads(action: int, name: str, value: str | None) -> bool:
    if action == sqlite3.SQLITE_PRAGMA:
        return name in _PRAGMAS_THAT_DESCRIBE or (name in _PRAGMAS_THAT_HOLD_A_VALUE and value is None)
    # SQLite asks this on first use of a table function such as json_each. It refuses a real update itself.
    return action in _READING or (action == sqlite3.SQLITE_UPDATE and name == "sqlite_master")


def _table(db: sqlite3.Connection, cursor: sqlite3.Cursor) -> Table:
    def batches() -> Iterator[list[tuple[Any, ...]]]:
        while True:
            with _watched(db):
                batch = cursor.fetchmany(_BATCH)
            if not batch:
                return
            yield batch

    return Table([column[0] for column in cursor.description], chain.from_iterable(batches()))


@contextmanager
def _watched(db: sqlite3.Connection) -> Iterator[None]:
    # Python handles a signal only while it runs. Raised in the callback, it is lost, and aborts the query.
    db.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
    try:
        yield
    except (sqlite3.Error, OverflowError, UnicodeEncodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise LinkdbError(f"the query failed: {' '.join(str(error).split())}") from None
    finally:
        db.set_progress_handler(None, 0)
