"""The page of one URL: what `linkdb why` tells of it."""

import asyncio
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

from datasette.utils.asgi import BadRequest

from linkdb.errors import LinkdbError
from linkdb.report.canned import sql
from linkdb.report.finding import address
from linkdb.report.lookup import look_up
from linkdb.report.running import first_record
from linkdb.report.why import HEADINGS, Line, story
from linkdb.web.database import crawl_named
from linkdb.web.snapshots import Snapshot
from linkdb.web.templating import render

_LINES_SHOWN = 100


class Topic(NamedTuple):
    name: str
    heading: str | None
    """None for a topic that is one sentence."""
    lines: list[Line]
    total: int


async def one_url(datasette: Any, request: Any) -> Any:
    crawl = crawl_named(datasette, request.args.get("crawl"))
    snapshot = await crawl.snapshot()
    typed = address(request.args.get("url", ""), request.args.get("fragment") or None)
    try:
        context = await asyncio.to_thread(_read, snapshot, typed)
    except LinkdbError as error:
        raise BadRequest(str(error)) from None
    response = await render(datasette, request, "url", crawl=crawl.name, snapshot=snapshot, **context)
    response.status = 200 if context["meant"].seen else 404
    return response


def _read(snapshot: Snapshot, typed: str) -> dict[str, Any]:
    with snapshot.connect() as db:
        meant = look_up(db, snapshot.facts, typed)
        topics = []
        for name, lines in groupby(story(db, snapshot.facts, meant), attrgetter("topic")):
            shown = list(islice(lines, _LINES_SHOWN))
            topics.append(Topic(name, HEADINGS.get(name), shown, len(shown) + sum(1 for _ in lines)))  # noqa: B031
        response = first_record(db, sql("web/response"), url=meant.url)
    return {"meant": meant, "topics": topics, **(response or {})}
