"""A crawl file as a Datasette database, whether the crawl has finished or is still being written."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from datasette.database import Database

from linkdb.report.snapshot import snapshot
from linkdb.store import reader, schema

T = TypeVar("T")

_COUNT_LIMIT_MS = 300
_LEAST_AGE = 1.0
_AGE_PER_COST = 5
"""A copy is kept this many times as long as it took to make, so that browsing hardly slows the crawl."""


class CrawlFile(Database):  # type: ignore[misc]
    """Each query has its own connection. One left open would keep a crawl from folding its log into the
    file at the end, and would go on showing a file that a fresh crawl has moved to the history.
    """

    def __init__(self, datasette: Any, file: Path) -> None:
        super().__init__(datasette, path=str(file))
        self.file = file
        self._copy: sqlite3.Connection | None = None
        self._copy_expires = 0.0
        self._copy_lock = threading.Lock()

    def version(self) -> tuple[int, ...]:
        """A value that changes when the crawl does."""
        parts = (self.file, self.file.with_name(f"{self.file.name}-wal"))
        return tuple(part.stat().st_mtime_ns for part in parts if part.exists())

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, self._run, fn)

    async def execute(self, sql: str, *args: Any, **options: Any) -> Any:
        # Datasette counts the rows above each table, and does without if that takes too long.
        if sql.startswith("select count(*) from ") and not options:
            options["custom_time_limit"] = _COUNT_LIMIT_MS
        return await super().execute(sql, *args, **options)

    async def table_names(self) -> list[str]:
        """Internal tables stay out of the lists. SQL still reaches them."""
        return [name for name in await super().table_names() if not name.startswith(("_", "sqlite_"))]

    def _run(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        with closing(reader.connect(self.file)) as db:
            if schema.is_sealed(db):
                self.ds._prepare_connection(db, self.name)
                return fn(db)
        with self._copy_lock:
            return fn(self._recent_copy())

    def _recent_copy(self) -> sqlite3.Connection:
        began = time.monotonic()
        if self._copy is None or began > self._copy_expires:
            with closing(reader.connect(self.file)) as db:
                copy = snapshot(db)
            copy.execute("pragma query_only = on")
            self.ds._prepare_connection(copy, self.name)
            if self._copy is not None:
                self._copy.close()
            self._copy, ended = copy, time.monotonic()
            self._copy_expires = ended + max(_LEAST_AGE, _AGE_PER_COST * (ended - began))
        return self._copy
