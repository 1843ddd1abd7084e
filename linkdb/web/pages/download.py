"""Every row of a table or a query as CSV. Datasette's own download stops at 1,000 rows, with no sign."""

import asyncio
import io
import re
import sqlite3
import tempfile
from typing import IO, Any
from urllib.parse import parse_qsl, quote, urlencode

from datasette.utils import sqlite_timelimit, tilde_decode
from datasette.utils.asgi import AsgiStream, BadRequest, Response

from linkdb.report import formats
from linkdb.report.table import Table
from linkdb.web.database import crawl_named
from linkdb.web.snapshots import Snapshot

_TIME_LIMIT_SECONDS = 300
_CHUNK_CHARACTERS = 1 << 16
_PAGING = ("_size", "_next", "_shape", "_nofacet", "_nocount")


async def download(datasette: Any, request: Any) -> Any:
    crawl = crawl_named(datasette, tilde_decode(request.url_vars["database"]))
    described = await _describe(datasette, request)
    if "query" not in described or described.get("error"):
        return Response.text(described.get("error") or "Name a table or a query.", status=400)
    statement = described["query"]["sql"]
    if "table" in described:
        statement = re.sub(r" limit \d+$", "", statement)
    parameters = await crawl.parameters(statement, described["query"]["params"])
    # Written out first: a slow download then holds no lock on the crawl, and an error cuts no file short.
    file = await asyncio.to_thread(_write, await crawl.snapshot(), statement, parameters)
    if request.args.get("_header") == "off":
        file.readline()

    async def send(response: Any) -> None:
        with file:
            while chunk := file.read(_CHUNK_CHARACTERS):
                await response.write(chunk)

    name = quote(f"{tilde_decode(request.url_vars['table'] or '') or crawl.name}.csv")
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
    return AsgiStream(send, headers=headers, content_type="text/csv; charset=utf-8")


async def _describe(datasette: Any, request: Any) -> Any:
    """The same address as JSON, which has the SQL that Datasette makes of its filters and sort order."""
    query = [
        pair for pair in parse_qsl(request.query_string, keep_blank_values=True) if pair[0] not in _PAGING
    ]
    query += [("_size", "0"), ("_nofacet", "1"), ("_nocount", "1")]
    path = f"{request.path.removesuffix('.csv')}.json?{urlencode(query)}"
    return (await datasette.client.get(path, follow_redirects=True)).json()


def _write(snapshot: Snapshot, statement: str, parameters: Any) -> IO[str]:
    file = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8", "replace", newline="")  # noqa: SIM115
    try:
        with snapshot.connect() as db, sqlite_timelimit(db, _TIME_LIMIT_SECONDS * 1000):
            cursor = db.execute(statement, parameters)
            formats.write_table(Table([column[0] for column in cursor.description], cursor), "csv", file)
    except sqlite3.Error as error:
        file.close()
        is_late = error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT
        late = f"The query took over {_TIME_LIMIT_SECONDS} s. `linkdb query` has no time limit."
        raise BadRequest(late if is_late else str(error)) from None
    file.seek(0)
    return file
