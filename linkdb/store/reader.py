"""Opens a crawl file to read it, finished or not. Nothing here changes the file."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern
from linkdb.store import schema, sealing
from linkdb.store.accept import record_accepted


@dataclass(frozen=True)
class Facts:
    """What a file says of its own crawl."""

    settings: dict[str, Any]
    """As of its last run, with no secrets."""
    targets: list[str]
    """As URLs; a folder's is its base URL. Empty for a crawl of sitemaps alone."""
    sites: list[str]
    root: str | None
    """With one target, the prefix that paths are compared under. It ends in a slash."""
    folder: str | None
    credentialed: list[str]
    """The origins and hosts that it sent credentials to."""
    finished: bool
    notes: list[str]
    """What the crawl itself had to say."""
    landings: list[str]
    """Where each target led."""
    is_source: bool
    """Whether it checked source files. Their URLs, under `root`, stand for paths under `folder`."""
    explanation: str
    """Where a folder's base URL and hosting rules came from."""


@contextmanager
def translated(path: Path) -> Iterator[None]:
    """Turn SQLite's trouble with a file into one line that names it."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        raise LinkdbError(f"cannot use {path}: {error}") from None


def read_only_uri(path: Path) -> str:
    return f"{path.absolute().as_uri()}?mode=ro"


def connect(path: Path, option: str = "--db", *, copy: bool = False) -> sqlite3.Connection:
    """A connection to the crawl, sealed and in today's format. `option` is the one that named the file.

    Any other file is copied first, so no reader of ours holds on to a file that a crawl is writing.
    With `copy`, every file is.
    """
    with translated(path), as_stored(path, option) as db:
        return _open(read_only_uri(path)) if _is_ready(db) and not copy else _sealed_copy(db, "")


@contextmanager
def readable(path: Path, option: str = "--db") -> Iterator[Path]:
    """As `connect`, for a caller that needs a path. A copy has the same name, and ends with the block."""
    with ExitStack() as stack:
        with translated(path), as_stored(path, option) as db:
            if not _is_ready(db):
                path = Path(stack.enter_context(_temporary_folder()), path.name)
                _sealed_copy(db, str(path)).close()
        yield path


@contextmanager
def as_stored(path: Path, option: str = "--db") -> Iterator[sqlite3.Connection]:
    """A connection to the file as it is, in whatever format. Keep it briefly."""
    schema.check(path, option)
    with ExitStack() as stack:
        try:
            db = _open(read_only_uri(path))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise
            # A file in WAL mode can only be read where SQLite may write its index of the log.
            db = _open(_copied_with_log(path, stack.enter_context(_temporary_folder())).as_uri())
        yield stack.enter_context(closing(db))


def _temporary_folder() -> AbstractContextManager[str]:
    import tempfile

    return tempfile.TemporaryDirectory(prefix="linkdb-")


def _copied_with_log(path: Path, folder: str) -> Path:
    import shutil

    copy = Path(folder, "crawl.db")
    shutil.copyfile(path, copy)
    with suppress(FileNotFoundError):
        shutil.copyfile(f"{followed(path)}-wal", f"{copy}-wal")
    return copy


def _open(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        db.execute("pragma cache_size = -32000")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _is_ready(db: sqlite3.Connection) -> bool:
    in_wal_mode = db.execute("pragma journal_mode").fetchone()[0] == "wal"
    if in_wal_mode or not schema.is_current(db):
        return False
    # A finished crawl is sealed. One that is not may be resumed at any moment.
    return bool(db.execute("select finished from _crawl").fetchone()[0])


def _sealed_copy(source: sqlite3.Connection, name: str) -> sqlite3.Connection:
    """Copy one moment of `source` to the file `name` or, with none, to one that SQLite deletes on closing."""
    copy = sqlite3.connect(name, isolation_level=None, check_same_thread=False)
    try:
        copy.execute("pragma synchronous = off")
        source.backup(copy)
        source.close()
        copy.executescript("pragma journal_mode = off; pragma threads = 2; pragma cache_size = -32000")
        if not (schema.is_current(copy) and sealing.is_sealed(copy)):
            copy.execute("begin")
            schema.update(copy)
            sealing.seal(copy)
            copy.execute("commit")
    except BaseException:
        copy.close()
        raise
    return copy


def judge(db: sqlite3.Connection, accept: Iterable[tuple[Pattern | None, str]] | None = None) -> None:
    """Put `accept` in place of the stored rules, for this connection alone."""
    if accept is not None:
        db.execute("begin")
        sealing.empty_in_temp(db, "_accept")
        record_accepted(db, accept)
        sealing.judge_in_temp(db, ["_accepted"])
        db.execute("commit")


def facts(db: sqlite3.Connection, name: str = "main") -> Facts:
    """Of the file that is attached as `name`."""
    settings, scope, root, finished = db.execute(
        f"select settings, scope, root, finished from {name}._crawl"
    ).fetchone()
    known = json.loads(scope)
    notes = [text for (text,) in db.execute(f"select text from {name}._note")]
    places = known["targets"], known["sites"], root, known["folder"], known["credentialed"]
    about = (
        known.get("landings", known["targets"]),
        known.get("is_source", False),
        known.get("explanation", ""),
    )
    return Facts(json.loads(settings), *places, bool(finished), notes, *about)


def followed(path: Path) -> Path:
    """A symbolic link to a crawl file stays a link: the file that it names is what gets replaced."""
    return path.resolve() if path.is_symlink() else path


def history_folder(path: Path) -> Path:
    path = followed(path)
    return path.with_name(f"{path.stem}.history")


def history(path: Path) -> list[Path]:
    """The earlier crawls of a file, the newest first."""
    return sorted(history_folder(path).glob("*.db"), key=lambda earlier: earlier.stem, reverse=True)
