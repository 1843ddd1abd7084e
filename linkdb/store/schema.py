"""The file format: how a crawl file is made, recognised, sealed and opened up again."""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from functools import cache
from pathlib import Path

from linkdb.errors import LinkdbError
from linkdb.reasons import REASONS

APPLICATION_ID = int.from_bytes(b"lkdb")
FORMAT_VERSION = 1

_LINK_INDEXES = {
    "_address_url": "_address (url)",
    "_ref_address": "_ref (address)",
    "_occurrence_ref": "_occurrence (ref, document)",
}
"""Built when a crawl stops: keeping them while it runs would double the cost of writing links."""


@cache
def _statements(script: str) -> dict[str, str]:
    """The statements of a file in sql/, by the name that each creates."""
    text = (Path(__file__).parent / "sql" / f"{script}.sql").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r"^create \w+ (\w+).*?;$", text, re.M | re.S)}


def migrate(db: sqlite3.Connection) -> None:
    """Bring an empty or older file up to this format."""
    from sqlite_utils import Database, Migrations

    migrations = Migrations("linkdb")

    @migrations()
    def format_1(database: Database) -> None:
        for script in ("observations", "judge", "public"):
            for statement in _statements(script).values():
                database.execute(statement)
        database.execute("insert into _crawl default values")
        database["reasons"].insert_all(  # type: ignore[union-attr]
            {"reason": code, "meaning": about.meaning, "advice": about.advice, "asked_for": about.asked_for}
            for code, about in REASONS.items()
        )
        database.execute(f"pragma application_id = {APPLICATION_ID}")
        database.execute("pragma user_version = 1")

    migrations.apply(Database(db, execute_plugins=False, recursive_triggers=False))


def first_page(path: Path) -> tuple[int, int, int]:
    """A database's application id, format version and schema version, read with no trace on any file."""
    # Through SQLite, since closing a plain handle would drop this process's locks on the file.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
        # This passes over the log. Without it, a file in mid-checkpoint is shorter than its first page says.
        db.execute("pragma writable_schema = on")
        names = ("application_id", "user_version", "schema_version")
        application, version, changes = (db.execute(f"pragma {name}").fetchone()[0] for name in names)
    return application, version, changes


def check(path: Path) -> None:
    """Refuse what is not a crawl file, from its first bytes, so that a stranger's file is never touched."""
    try:
        application, version, _ = first_page(path)
    except sqlite3.Error as error:
        if not path.exists():
            hint = ": crawl first, or name one with --db" if path == Path("crawl.db") else ""
            raise LinkdbError(f"there is no crawl file {path}{hint}") from None
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB and path.is_file():
            raise LinkdbError(f"cannot read {path}: {error}") from None
        application = version = 0
    if application != APPLICATION_ID:
        raise LinkdbError(f"{path} is not a linkdb crawl file: name another with --db")
    if version > FORMAT_VERSION:
        raise LinkdbError(
            f"{path} has format version {version}, and this linkdb reads up to {FORMAT_VERSION}:"
            " upgrade linkdb"
        )


def is_sealed(db: sqlite3.Connection) -> bool:
    return bool(
        db.execute("select type = 'table' from main.sqlite_master where name = '_outcome'").fetchone()[0]
    )


def seal(db: sqlite3.Connection) -> None:
    """Index the links and store the verdicts, inside the caller's transaction."""
    db.execute("pragma cache_size = -4000")  # also the size of a sorted run: small ones use more cores
    for name, columns in _LINK_INDEXES.items():
        db.execute(f"create index {name} on {columns}")
    db.execute("pragma cache_size = -32000")
    for name, table in _statements("sealed").items():
        db.execute(f"drop view {name}")
        db.execute(table)
        _fill(db, name)
    db.execute("pragma analysis_limit = 1000")
    db.execute("analyze main")


def unseal(db: sqlite3.Connection) -> None:
    for name, view in _statements("judge").items():
        db.execute(f"drop table {name}")
        db.execute(view)
    for name in _LINK_INDEXES:
        db.execute(f"drop index {name}")
    db.execute("delete from sqlite_stat1")


def empty_in_temp(db: sqlite3.Connection, name: str) -> None:
    """Hide a table behind an empty one, for this connection alone."""
    table = (_statements("observations") | _statements("sealed"))[name]
    db.execute(table.replace("create", "create temp", 1))


def judge_in_temp(db: sqlite3.Connection, names: Iterable[str] | None = None) -> None:
    """Work some verdict tables out again, or all, for this connection alone."""
    for name in names or _statements("sealed"):
        empty_in_temp(db, name)
        _fill(db, name)
    # A stored view never sees a temporary table.
    for view in _statements("public").values():
        db.execute(view.replace("create", "create temp", 1))


def _fill(db: sqlite3.Connection, name: str) -> None:
    db.execute(_statements("judge")[name].replace(f"create view {name} as", f"insert into {name}", 1))
