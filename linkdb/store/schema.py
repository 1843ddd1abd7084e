"""The file format: how a crawl file is made, recognised and brought up to date."""

import re
import sqlite3
import zlib
from contextlib import closing
from functools import cache
from pathlib import Path

from linkdb.errors import LinkdbError
from linkdb.reasons import REASONS

APPLICATION_ID = int.from_bytes(b"lkdb")
FORMAT_VERSION = 2
OLDEST_SQLITE = (3, 35)

_MIGRATIONS = {0: (2, ["observations"]), 1: (2, ["observations", "from_format_1"])}
"""From each format (0 is an empty file): the next format, and the files of sql/ that make it."""


@cache
def statements(script: str) -> list[str]:
    """The statements of a file in sql/."""
    text = (Path(__file__).parent / "sql" / f"{script}.sql").read_text("utf-8")
    return re.findall(r"^(?:create|insert|update) .*?;$", text, re.M | re.S)


def definitions(script: str) -> dict[str, str]:
    """The statements of a file in sql/, by the name that each creates."""
    return {statement.split(maxsplit=3)[2]: statement for statement in statements(script)}


def _reason_rows() -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for code, reason in REASONS.items():
        verdicts = reason.verdicts or ("skipped",)
        rows.append((code, reason.meaning, reason.advice, reason.asked_for, verdicts[0], verdicts[-1]))
    return rows


@cache
def _rules_digest() -> str:
    rules = [statements(script) for script in ("judge", "sealed", "public")], _reason_rows()
    return f"{zlib.crc32(repr(rules).encode()):08x}"


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("pragma main.user_version").fetchone()[0])


def is_current(db: sqlite3.Connection) -> bool:
    """Whether the file has this release's format, views and reasons."""
    if version_of(db) != FORMAT_VERSION:
        return False
    return bool(db.execute("select rules is ? from main._crawl", (_rules_digest(),)).fetchone()[0])


def update(db: sqlite3.Connection) -> None:
    """Migrate an empty or older file, and give it today's views. It is left unsealed.

    This runs inside the caller's transaction.
    """
    _drop_derived(db)
    version = version_of(db)
    while version < FORMAT_VERSION:
        old_tables = _set_tables_aside(db) if version == 1 else []
        version, scripts = _MIGRATIONS[version]
        for script in scripts:
            for statement in statements(script):
                db.execute(statement)
        for table in old_tables:
            db.execute(f"drop table main.{table}")
    db.execute(f"pragma main.application_id = {APPLICATION_ID}")
    db.execute(f"pragma main.user_version = {FORMAT_VERSION}")
    db.execute("insert or replace into _crawl (rowid) select 1 where not exists (select 1 from _crawl)")
    for view in (*statements("judge"), *statements("public")):
        db.execute(view)
    db.executemany("insert or replace into reasons values (?, ?, ?, ?, ?, ?)", _reason_rows())
    db.execute("update _crawl set rules = ?", (_rules_digest(),))


def _drop_derived(db: sqlite3.Connection) -> None:
    """Drop what can be worked out again: our views, and the tables and indexes that sealing adds."""
    derived = {*definitions("judge"), *definitions("public"), "_link_url"}
    for kind, name in db.execute("select type, name from main.sqlite_master").fetchall():
        if name in derived:
            db.execute(f"drop {kind} main.{name}")
        elif name == "sqlite_stat1":
            db.execute("delete from main.sqlite_stat1")


def _set_tables_aside(db: sqlite3.Connection) -> list[str]:
    """Give the tables of format 1 the prefix `old`. Tables and views that a user added stay as they are."""
    ours = "(name glob '_*' or name in ('runs', 'robots', 'reasons', 'fixtures'))"
    found = db.execute(
        f"select type, name from main.sqlite_master where {ours} and sql is not null"
    ).fetchall()
    db.execute("pragma legacy_alter_table = on")  # or SQLite would check, and rewrite, a user's views
    for kind, name in found:
        if kind == "index":
            db.execute(f"drop index main.{name}")
        elif kind == "table":
            db.execute(f"alter table main.{name} rename to old{name}")
    return [f"old{name}" for kind, name in found if kind == "table"]


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise LinkdbError(
            f"linkdb needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later, and this Python has"
            f" {sqlite3.sqlite_version}: use a newer Python build, such as one from uv or conda-forge"
        )


def first_page(path: Path) -> tuple[int, int, int]:
    """A database's application id, format version and schema version, read with no trace on any file."""
    # Through SQLite, since closing a plain handle would drop this process's locks on the file.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
        # This passes over the log. Without it, a file in mid-checkpoint is shorter than its first page says.
        db.execute("pragma writable_schema = on")
        names = ("application_id", "user_version", "schema_version")
        application, version, changes = (db.execute(f"pragma {name}").fetchone()[0] for name in names)
    return application, version, changes


def check(path: Path, option: str = "--db") -> None:
    """Refuse what is not a crawl file, from its first bytes, so that a stranger's file is never touched.

    `option` is the one that named the file.
    """
    require_sqlite()
    try:
        application, version, _ = first_page(path)
    except sqlite3.Error as error:
        if not path.exists():
            hint = ": crawl first, or name one with --db" if path == Path("crawl.db") else ""
            raise LinkdbError(
                f"there is no crawl file {path}{hint if option == '--db' else f', which {option} names'}"
            ) from None
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB and path.is_file():
            raise LinkdbError(f"cannot read {path}: {error}") from None
        application = version = 0
    if application != APPLICATION_ID:
        raise LinkdbError(f"{path} is not a linkdb crawl file: name another with {option}")
    if version > FORMAT_VERSION:
        raise LinkdbError(
            f"{path} has format version {version}, and this linkdb reads up to {FORMAT_VERSION}:"
            " upgrade linkdb"
        )
