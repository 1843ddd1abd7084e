"""The moment of a crawl file that pages are made from, and when to take a newer one."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from linkdb.report.display import Display
from linkdb.report.state import read_state
from linkdb.store import files, reader

T = TypeVar("T")

_MIN_AGE_SECONDS = 1.0
_AGE_PER_COST = 5
"""A copy is kept this many times as long as it took to make, so that browsing hardly slows the crawl."""


class _Version(NamedTuple):
    is_running: bool
    stamps: list[tuple[int, int, int]]
    """The inode, size and time of the file and of its log."""


class Snapshot:
    """The file itself, or a private, indexed copy if the crawl is unfinished or in an older format.

    It holds no connection. One left open would keep a crawl from folding its log into the file at the end.
    A copy is deleted when the last request that uses it has ended.
    """

    def __init__(self, file: Path, *, was_running: bool) -> None:
        self.file = file
        cleanup = ExitStack()
        weakref.finalize(self, cleanup.close)
        self.path = cleanup.enter_context(reader.readable(file))
        with self.connect() as db, reader.translated(file):
            self.facts = reader.facts(db)
            self.state = read_state(db, file, was_running=was_running)
        self.display = Display(self.facts)
        self._results: dict[object, Any] = {}

    def connect(self) -> closing[sqlite3.Connection]:
        return closing(reader.connect(self.path))

    def cached(self, compute: Callable[[Self], T]) -> T:
        """What `compute` makes of this snapshot, worked out once."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result


class _Taken(NamedTuple):
    snapshot: Snapshot
    version: _Version
    expires: float


class Snapshots:
    """Follows one crawl file as it is written, resumed or replaced."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._latest: _Taken | None = None

    def current(self) -> Snapshot:
        with self._lock:
            if self._latest is None or not self._is_recent(self._latest):
                self._latest = self._take()
            return self._latest.snapshot

    def _is_recent(self, taken: _Taken) -> bool:
        version = self._version()
        is_copy_of_running = version.is_running and taken.snapshot.state.name == "running"
        return version == taken.version or (is_copy_of_running and time.monotonic() < taken.expires)

    def _take(self) -> _Taken:
        began, version = time.monotonic(), self._version()
        snapshot, ended = Snapshot(self._file, was_running=version.is_running), time.monotonic()
        return _Taken(snapshot, version, ended + max(_MIN_AGE_SECONDS, _AGE_PER_COST * (ended - began)))

    def _version(self) -> _Version:
        """A value that changes when the crawl does."""
        stamps = []
        for part in (self._file, files.beside(reader.followed(self._file), "wal")):
            try:
                stat = part.stat()
            except FileNotFoundError:
                continue
            stamps.append((stat.st_ino, stat.st_size, stat.st_mtime_ns))
        return _Version(files.is_running(self._file), stamps)
