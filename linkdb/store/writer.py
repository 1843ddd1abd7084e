"""The one connection that writes a crawl file, from its draft to its seal."""

import json
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern
from linkdb.store import files, schema, sealing
from linkdb.store.accept import record_accepted
from linkdb.store.records import RobotsRow

if TYPE_CHECKING:
    from linkdb.settings.fixtures import Fixture

log = logging.getLogger("linkdb")

_MAKE_ROOM = "; if the disk is full, make room and run the same command to go on"
_ADVICE = {
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: _MAKE_ROOM,
    sqlite3.SQLITE_BUSY: "; close the program that is reading it",
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """A full disk, and its like, as one line."""
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        advice = _ADVICE.get(error.sqlite_errorcode & 0xFF, "")
        raise LinkdbError(f"cannot write {path}: {error}{advice}") from None


class Writer:
    """A transaction is always open, so whatever is written between two commits stands or falls together.

    A fresh crawl is a draft beside `path` until `publish`: one that fails at its start changes nothing.
    """

    def __init__(self, path: Path, *, fresh: bool) -> None:
        self.path = path
        self._draft = files.beside(path, "linkdb-draft") if fresh else None
        self._accept: list[tuple[Pattern | None, str]] = []
        self._accepted_to = 0
        if self._draft:
            files.remove(self._draft)
        self._connect(self._draft or path)

    def _connect(self, path: Path) -> None:
        # Sealing runs in another thread, while nothing else uses the connection.
        self.db = sqlite3.connect(path, isolation_level=None, cached_statements=256, check_same_thread=False)
        journal, synchronous = ("memory", "off") if self._draft else ("wal", "normal")
        try:
            self.db.executescript(
                "pragma page_size = 16384; pragma cache_size = -12000; pragma threads = 2;"
                f" pragma journal_mode = {journal}; pragma synchronous = {synchronous}"
            )
            self.db.execute("begin")
        except sqlite3.Error:
            self.db.close()
            raise

    @property
    def is_draft(self) -> bool:
        return self._draft is not None

    def publish(self, *, keep_old: bool) -> Path | None:
        """Put the draft in its place. Gives the name that the old crawl now has in the history."""
        assert self._draft
        self.commit()
        self.db.close()
        old = files.retire(self.path, keep=keep_old) if self.path.exists() else None
        files.remove(self.path)
        os.replace(self._draft, self.path)
        self._draft = None
        self._connect(self.path)
        if old and not keep_old:
            files.remove(old)
        return old if keep_old else None

    def begin_run(
        self, settings: Mapping[str, Any], version: str, accept: Iterable[tuple[Pattern | None, str]]
    ) -> None:
        schema.update(self.db)
        text = json.dumps(settings)
        self.db.execute(
            "insert into runs (started_at, version, settings) values (?, ?, ?)", (now(), version, text)
        )
        self.db.execute(
            "update _crawl set settings = ?, max_redirects = ?, fragments = ?, dead_after = ?, finished = 0",
            (text, settings["max_redirects"], settings["fragments"], settings["dead_after"]),
        )
        for table in ("_accept", "_source", "_suggestion"):
            self.db.execute(f"delete from {table}")
        self._accept = list(accept)

    def save_scope(self, scope: Mapping[str, Any], root: str | None) -> None:
        values = json.dumps(scope), root, bool(scope["credentialed"])
        self.db.execute("update _crawl set scope = ?, root = ?, signed_in = ?", values)

    def scope(self) -> dict[str, Any]:
        return dict(json.loads(self.db.execute("select scope from _crawl").fetchone()[0]))

    def note(self, text: str) -> None:
        self.db.execute("insert or ignore into _note values (?)", (text,))

    def save_robots(self, row: RobotsRow) -> None:
        self.db.execute("insert or replace into robots values (?, ?, ?, ?, ?, ?, ?)", row)

    def robots(self, origin: str) -> RobotsRow | None:
        row = self.db.execute("select * from robots where origin = ?", (origin,)).fetchone()
        return RobotsRow(*row) if row else None

    def count_requests(self, counts: Iterable[tuple[str, bool, int]]) -> None:
        self.db.executemany(
            "insert into _requests values (?, ?, ?)"
            " on conflict do update set requests = requests + excluded.requests",
            counts,
        )

    def commit(self) -> None:
        self._record_accepted()
        self.db.execute("commit")
        self.db.execute("begin")

    def roll_back(self) -> None:
        if self.db.in_transaction:
            self.db.execute("rollback")
        self.db.execute("begin")

    def seal(self, stop_reason: str) -> None:
        """The first half of ending a run. It may take a while, and `db.interrupt` stops it."""
        self.db.execute(
            "update runs set stop_reason = ? where id = (select max(id) from runs)",
            ("interrupted" if stop_reason == "finished" else stop_reason,),
        )
        self.commit()
        sealing.seal(self.db)

    def end_run(self, stop_reason: str, fixtures: Sequence["Fixture"]) -> None:
        """`finished` commits with the seal, so a crawl that could not be sealed is resumed."""
        self.db.execute("update _crawl set finished = ?", (stop_reason == "finished",))
        self.db.execute("delete from fixtures")
        if fixtures:
            from linkdb.store.meta import check_meta

            self.db.executemany("insert into fixtures values (?, ?, ?, ?)", check_meta(self.db, fixtures))
        self.db.execute(
            "update runs set stop_reason = :reason, ended_at = :now,"
            " seconds = round((julianday(:now) - julianday(started_at)) * 86400, 3)"
            " where id = (select max(id) from runs)",
            {"reason": stop_reason, "now": now()},
        )
        self.db.execute("commit")

    def close(self) -> None:
        """Whatever was not committed is dropped, and so is a draft."""
        try:
            if self.db.in_transaction:
                self.db.execute("rollback")
            if not self._draft and not files.make_whole(self.db):
                log.warning(
                    "another program is reading %s, so the last results are still in %s-wal:"
                    " close that program before you copy the file, or copy both",
                    *(self.path, self.path),
                )
        except sqlite3.Error:
            pass  # with the disk full the log stays, and the next run goes on from it
        finally:
            self.db.close()
            if self._draft:
                files.remove(self._draft)

    def _record_accepted(self) -> None:
        if self._accept:
            record_accepted(self.db, self._accept, self._accepted_to)
            (self._accepted_to,) = self.db.execute("select coalesce(max(id), 0) from _url").fetchone()
