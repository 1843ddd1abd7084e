"""linkdb's own pages in Datasette: the overview, one URL, and the diff of two crawls."""

import asyncio
import sqlite3
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from datasette.utils.asgi import NotFound, Response

from linkdb.report.canned import canned, sql
from linkdb.report.diff import Diff, compare
from linkdb.store import reader
from linkdb.web.database import CrawlFile
from linkdb.web.names import NAMES

_CHANGES_OF_EACH_KIND, _CHANGES_OF_ONE_KIND = 20, 500


def address(path: str, **query: object) -> str:
    """A path with those values that are not None as its query."""
    return f"{path}?{urlencode({key: value for key, value in query.items() if value is not None})}"


async def overview(datasette: Any, request: Any) -> Any:
    crawl = _crawl(datasette, request.args.get("crawl"))

    def read(db: sqlite3.Connection) -> dict[str, Any]:
        lists = {name: db.execute(sql(f"web/{name}")).fetchall() for name in ("charts", "worst", "gaps")}
        totals = db.execute("select * from totals").fetchone()
        run = db.execute("select * from runs order by id desc").fetchone()
        return {"facts": reader.facts(db), "totals": totals, "run": run, **lists}

    context = await crawl.execute_fn(read)
    return await _page(
        datasette, request, "overview", crawl=crawl.name, queries=canned(), names=NAMES, **context
    )


async def one_url(datasette: Any, request: Any) -> Any:
    crawl = _crawl(datasette, request.args.get("crawl"))
    wanted = {"url": request.args.get("url", ""), "fragment": request.args.get("fragment") or None}

    def read(db: sqlite3.Connection) -> dict[str, Any]:
        found = {name: db.execute(sql(f"web/{name}"), wanted).fetchall() for name in ("url", "places")}
        if not found["url"]:
            raise NotFound("The crawl has no link to this URL")
        hops = db.execute("select * from hops where url = :url order by step", wanted).fetchall()
        return {"about": found["url"][0], "places": found["places"], "hops": hops}

    return await _page(datasette, request, "url", crawl=crawl.name, **wanted, **await crawl.execute_fn(read))


async def diff(datasette: Any, request: Any) -> Any:
    old = _crawl(datasette, request.args.get("old"))
    new = _crawl(datasette, request.args.get("new") or list(_crawls(datasette))[-1])
    kind, start = request.args.get("change"), request.args.get("start", "0")
    start = int(start) if start.isdecimal() and len(start) < 10 else 0
    size = _CHANGES_OF_ONE_KIND if kind else _CHANGES_OF_EACH_KIND
    links = bool(request.args.get("links"))

    def read() -> dict[str, Any]:
        found = _compared(old.file, new.file, links, old.version(), new.version())
        kinds = [each for each, count in found.totals.items() if count and kind in (None, each)]
        return {
            "diff": found,
            "shown": {each: list(islice(found.changes(each), start, start + size)) for each in kinds},
        }

    context = await asyncio.to_thread(read)
    choice = {"old": old.name, "new": new.name, "links": "on" if links else None}
    return await _page(datasette, request, "diff", choice=choice, kind=kind, start=start, **context)


@lru_cache(maxsize=2)
def _compared(old: Path, new: Path, links: bool, *versions: object) -> Diff:
    """Kept until either file changes."""
    return compare(old, new, links)


def _crawls(datasette: Any) -> dict[str, CrawlFile]:
    return {name: each for name, each in datasette.databases.items() if isinstance(each, CrawlFile)}


def _crawl(datasette: Any, name: str | None) -> CrawlFile:
    """With no name, the first."""
    crawls = _crawls(datasette)
    if name and name not in crawls:
        raise NotFound("No crawl of that name is being served")
    return crawls[name or next(iter(crawls))]


async def _page(datasette: Any, request: Any, name: str, /, **context: Any) -> Any:
    context["crawls"] = list(_crawls(datasette))
    return Response.html(await datasette.render_template(f"linkdb_{name}.html", context, request=request))
