"""A crawl file as a Datasette database, whether the crawl has finished or is still being written."""

import asyncio
import re
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from datasette.database import Database
from datasette.utils.asgi import NotFound
from datasette.views.base import DatasetteError

from linkdb.errors import LinkdbError
from linkdb.report.canned import Query, canned
from linkdb.report.listings import bind
from linkdb.report.lookup import look_up
from linkdb.store import reader
from linkdb.web.snapshots import Snapshot, Snapshots

T = TypeVar("T")

_COUNT_LIMIT_MS = 300
_URL_FILTER = re.compile(r'(?:url|page)"? !?= :(p\d+)')
"""What Datasette writes for a filter on a column such as `url`, `final_url` or `first_page`."""


class CrawlFile(Database):  # type: ignore[misc]
    """Each query has its own connection, to the latest snapshot."""

    def __init__(self, datasette: Any, file: Path) -> None:
        super().__init__(datasette, path=str(file))
        self._snapshots = Snapshots(file)
        self.last_snapshot: Snapshot | None = None
        """The one that the last query read. The cells of a page are too many to ask for the latest."""

    async def snapshot(self) -> Snapshot:
        return await asyncio.to_thread(self._current)

    def _current(self) -> Snapshot:
        try:
            return self._snapshots.current()
        except LinkdbError as error:  # The file was deleted or damaged since the start.
            raise DatasetteError(str(error), "Cannot read the crawl", status=503) from None

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            snapshot = self.last_snapshot = self._current()
            with snapshot.connect() as db:
                self.ds._prepare_connection(db, self.name)
                return fn(db)

        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, run)

    async def execute(self, sql: str, params: Any = None, **options: Any) -> Any:
        # Datasette counts the rows above each table, and does without if that takes too long.
        if sql.startswith("select count(*) from ") and not options:
            options["custom_time_limit"] = _COUNT_LIMIT_MS
        return await super().execute(sql, await self.parameters(sql, params), **options)

    async def parameters(self, sql: str, given: Mapping[str, str]) -> Mapping[str, str]:
        """What was typed into a form, as the SQL needs it. A URL may be typed in any way that `why` takes."""
        try:
            if query := next((query for query in canned().values() if query.sql == sql), None):
                return await self.execute_fn(partial(_for_canned_query, query, given))
            if names := [name for name in _URL_FILTER.findall(sql) if given and given.get(name)]:
                return await self.execute_fn(partial(_for_filters, names, given))
        except LinkdbError as error:
            raise sqlite3.OperationalError(str(error)) from None  # Datasette shows this kind to the user.
        return given

    async def table_names(self) -> list[str]:
        """Internal tables stay out of the lists. SQL still reaches them."""
        return [name for name in await super().table_names() if not name.startswith(("_", "sqlite_"))]


def _for_canned_query(query: Query, given: Mapping[str, str], db: sqlite3.Connection) -> dict[str, str]:
    values = {name: (given.get(name) or "").strip() for name in query.parameters}
    is_filled_in = all(values[name] for name, one in query.parameters.items() if one.default is None)
    return bind(db, query, values) if is_filled_in else values


def _for_filters(names: list[str], given: Mapping[str, str], db: sqlite3.Connection) -> dict[str, str]:
    """A cell may show a URL as a path or a file, so a filter must find it by that too."""
    values = dict(given)
    for name in names:
        with suppress(LinkdbError):  # What `why` refuses is compared as it was typed.
            if (meant := look_up(db, reader.facts(db), values[name])).seen:
                values[name] = meant.url
    return values


def crawls(datasette: Any) -> dict[str, CrawlFile]:
    return {name: each for name, each in datasette.databases.items() if isinstance(each, CrawlFile)}


def crawl_named(datasette: Any, name: str | None) -> CrawlFile:
    """With no name, the first."""
    served = crawls(datasette)
    if name and name not in served:
        raise NotFound("No crawl of that name is being served")
    return served[name or next(iter(served))]
