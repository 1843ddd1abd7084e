"""Every row of a table or a query as CSV. Datasette's own download stops at 1,000 rows, with no sign."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl, quote, urlencode

from datasette.utils import sqlite_timelimit, tilde_decode
from datasette.utils.asgi import Response

from linkdb.report import formats
from linkdb.report.table import Table
from linkdb.web.database import crawl_named
from linkdb.web.snapshots import Snapshot

_TIME_LIMIT_SECONDS = 300
_SECONDS_FOR_EARLY_ERRORS = 2
_POLL_SECONDS = 0.1
_CHUNK_BYTES = 1 << 20
_PAGING = ("_size", "_next", "_shape", "_nofacet", "_nocount")


async def download(datasette: Any, request: Any, send: Any) -> Any:
    crawl = crawl_named(datasette, tilde_decode(request.url_vars["database"]))
    described = await _describe(datasette, request)
    if "query" not in described or described.get("error"):
        return Response.text(described.get("error") or "Name a table or a query.", status=400)
    statement = described["query"]["sql"]
    if "table" in described:
        statement = re.sub(r" limit \d+$", "", statement)
    parameters = await crawl.parameters(statement, described["query"]["params"])
    snapshot = await crawl.snapshot()
    name = tilde_decode(request.url_vars["table"] or "") or crawl.name
    if snapshot.state.name != "finished":
        name += "-unfinished"
    # The rows go by way of a file, so that a slow download holds no lock on the crawl.
    with _spool() as file:
        write = partial(_write, snapshot, statement, parameters, Path(file.name))
        writing = asyncio.create_task(asyncio.to_thread(write))
        await asyncio.wait([writing], timeout=_SECONDS_FOR_EARLY_ERRORS)
        if writing.done() and writing.exception():
            return Response.text(str(writing.exception()), status=400)
        await _send(_chunks(file, writing), name, send, header=request.args.get("_header") != "off")
        # After an error the response stays unfinished, which tells the client that the download failed.
        if not writing.exception():
            await send({"type": "http.response.body"})
    return None


async def _describe(datasette: Any, request: Any) -> Any:
    """The same address as JSON, which has the SQL that Datasette makes of its filters and sort order."""
    query = [
        pair for pair in parse_qsl(request.query_string, keep_blank_values=True) if pair[0] not in _PAGING
    ]
    query += [("_size", "0"), ("_nofacet", "1"), ("_nocount", "1")]
    path = f"{request.path.removesuffix('.csv')}.json?{urlencode(query)}"
    return (await datasette.client.get(path, follow_redirects=True)).json()


@contextmanager
def _spool() -> Iterator[IO[bytes]]:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "rows.csv").open("w+b", buffering=0) as file:
        yield file


def _write(snapshot: Snapshot, statement: str, parameters: Any, path: Path) -> None:
    with (
        path.open("w", encoding="utf-8", errors="replace", newline="") as out,
        snapshot.connect() as db,
        sqlite_timelimit(db, _TIME_LIMIT_SECONDS * 1000),
    ):
        cursor = db.execute(statement, parameters)
        table = Table([column[0] for column in cursor.description], cursor)
        formats.write_table(table, "csv", out, snapshot.facts)


async def _chunks(file: IO[bytes], writing: asyncio.Task[None]) -> AsyncIterator[bytes]:
    """The bytes of a file, as they are written."""
    while True:
        is_whole = writing.done()
        if chunk := file.read(_CHUNK_BYTES):
            yield chunk
        elif is_whole:
            return
        else:
            await asyncio.wait([writing], timeout=_POLL_SECONDS)


async def _send(chunks: AsyncIterator[bytes], name: str, send: Any, *, header: bool) -> None:
    headers = [
        (b"content-type", b"text/csv; charset=utf-8"),
        (b"content-disposition", f"attachment; filename*=UTF-8''{quote(name)}.csv".encode()),
    ]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    skips_line = not header
    async for chunk in chunks:
        body, skips_line = chunk.partition(b"\n")[2] if skips_line else chunk, False
        await send({"type": "http.response.body", "body": body, "more_body": True})
