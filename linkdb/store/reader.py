"""Opens a crawl file to read it, finished or not. Nothing here changes the file."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern
from linkdb.store import schema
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
    """The URI to connect or attach by, once the file is known to be a crawl."""
    schema.check(path)
    return f"{path.absolute().as_uri()}?mode=ro"


def connect(path: Path) -> sqlite3.Connection:
    """A connection on which the public names are as stored: slow views, until the crawl has stopped."""
    with translated(path):
        db = sqlite3.connect(read_only_uri(path), uri=True, isolation_level=None, check_same_thread=False)
        try:
            db.execute("pragma cache_size = -32000")
        except sqlite3.Error:
            db.close()
            raise
    return db


def judge(db: sqlite3.Connection, accept: Iterable[tuple[Pattern | None, str]] | None = None) -> None:
    """Make the public names quick on this connection, and put `accept` in place of the stored rules.

    A crawl that is still running is judged once, and the connection keeps to that moment.
    """
    db.execute("begin")
    if accept is not None:
        schema.empty_in_temp(db, "_accept")
        record_accepted(db, accept)
    if not schema.is_sealed(db):
        schema.judge_in_temp(db)
        return
    if accept is not None:
        schema.judge_in_temp(db, ["_accepted"])
    db.execute("commit")


def facts(db: sqlite3.Connection, name: str = "main") -> Facts:
    """Of the file that is attached as `name`."""
    settings, scope, root, finished = db.execute(
        f"select settings, scope, root, finished from {name}._crawl"
    ).fetchone()
    known = json.loads(scope)
    notes = [text for (text,) in db.execute(f"select text from {name}._note")]
    places = known["targets"], known["sites"], root, known["folder"], known["credentialed"]
    return Facts(json.loads(settings), *places, bool(finished), notes)


def followed(path: Path) -> Path:
    """A symbolic link to a crawl file stays a link: the file that it names is what gets replaced."""
    return path.resolve() if path.is_symlink() else path


def history_folder(path: Path) -> Path:
    path = followed(path)
    return path.with_name(f"{path.stem}.history")


def history(path: Path) -> list[Path]:
    """The earlier crawls of a file, the newest first."""
    return sorted(history_folder(path).glob("*.db"), key=lambda earlier: earlier.stem, reverse=True)


def answer_counts(db: sqlite3.Connection) -> tuple[int, int]:
    """How many requests have been settled, and how many of those failed."""
    query = """
        select count(*), count(*) filter (where status >= 400 or fault != 'private-address')
        from _answer where at > 0
    """
    settled, failed = db.execute(query).fetchone()
    return settled, failed


def commonest_obstacle(db: sqlite3.Connection) -> tuple[str, str] | None:
    """The reason that most URLs were given, and one of those URLs."""
    query = """
        select reason, min(url)
        from (select url, reason from skips union all select url, reason from findings)
        group by reason order by count(*) desc
    """
    row: tuple[str, str] | None = db.execute(query).fetchone()
    return row
