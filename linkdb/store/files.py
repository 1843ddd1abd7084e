"""The files around a crawl file: its lock, its draft and its history."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from linkdb.errors import LinkdbError
from linkdb.store.reader import followed, history_folder, read_only_uri


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}-{suffix}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Be the one writer of `path`. The lock is SQLite's own, so it is portable and dies with its process."""
    lock = beside(path, "linkdb-lock")
    if not path.parent.is_dir():
        raise LinkdbError(f"cannot write {path}: there is no folder {path.parent}")
    # `is_running` takes the lock for a moment, which is worth waiting for.
    with closing(sqlite3.connect(lock, timeout=0.2, isolation_level=None)) as holder:
        if not _can_lock(holder, "pragma journal_mode = off", "begin exclusive"):
            raise LinkdbError(f"another crawl is writing {path}: wait, or name another file with --db")
        try:
            yield
        finally:
            holder.close()
            with suppress(OSError):  # on Windows, someone who is looking at it keeps it
                lock.unlink()


def is_running(path: Path) -> bool:
    """Whether a crawl is writing this file now."""
    lock = beside(followed(path), "linkdb-lock")
    with suppress(sqlite3.Error), closing(sqlite3.connect(read_only_uri(lock), uri=True, timeout=0)) as db:
        return not _can_lock(db, "pragma schema_version")
    return False


def _can_lock(db: sqlite3.Connection, *statements: str) -> bool:
    try:
        for statement in statements:
            db.execute(statement)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def remove(path: Path) -> None:
    """A database and its journals. One left behind would be replayed into the next file of that name."""
    for each in (path, beside(path, "wal"), beside(path, "shm"), beside(path, "journal")):
        each.unlink(missing_ok=True)


def make_whole(db: sqlite3.Connection) -> bool:
    """Fold the write-ahead log into the file, so that it can be copied. False if a reader prevents that."""
    _, logged, folded = db.execute("pragma main.wal_checkpoint(truncate)").fetchone()
    if folded < logged:
        return False
    # This needs a moment with no reader, and SQLite does not wait for one. Failing that the log stays, empty.
    db.execute("pragma busy_timeout = 0")
    for _ in range(200):
        with suppress(sqlite3.OperationalError):
            db.execute("pragma main.journal_mode = delete")
            break
        time.sleep(0.005)
    return True


def retire(path: Path, *, keep: bool) -> Path:
    """Move a crawl out of the way: into its history, or else to a name that the caller removes."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        make_whole(db)
        (started,) = db.execute("select min(started_at) from runs").fetchone()
    new = beside(path, "linkdb-retired")
    if keep:
        history_folder(path).mkdir(exist_ok=True)
        stem = datetime.fromisoformat(started).astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
        new = history_folder(path) / f"{stem}.db"
        twins = 0
        while new.exists():
            twins += 1
            new = new.with_stem(f"{stem}_{twins:03}")
    with suppress(FileNotFoundError):
        if beside(path, "wal").stat().st_size:  # a reader kept the checkpoint from finishing
            os.replace(beside(path, "wal"), beside(new, "wal"))
    os.replace(path, new)
    return new
