"""--reuse: what an earlier crawl spares this one."""

import time
from collections.abc import Mapping
from typing import Any

from linkdb import urls
from linkdb.client.query import Query, Result, Site, Step, Take
from linkdb.extract.content import Content
from linkdb.store.earlier import Earlier, Known
from linkdb.store.writer import Writer

_RECORDING = (
    *(
        "remap",
        "ignore_selector",
        "exists",
        "absent",
        "keep_contacts",
        "parser",
        "render",
        "tasks",
        "extract",
    ),
    *("header", "fetcher", "max_page_size", "robots", "allow_private", "strip_param"),
)
_NOT_STORED = Take.TEXT | Take.BYTES | Take.RAW


def recorded_differently(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The settings that would make a URL's rows differ, though it answers the same."""
    return [key for key in _RECORDING if old[key] != new[key]]


class Cache:
    def __init__(self, ask: Step, earlier: Earlier, site: Site, writer: Writer, max_age: float) -> None:
        self._ask = ask
        self._earlier = earlier
        self._site = site
        self._writer = writer
        self._max_age = max_age

    async def ask(self, query: Query) -> Result:
        usable = not (query.jar or query.take & _NOT_STORED or self._site.is_local(query.url))
        if not usable or (known := self._earlier.known(query.url)) is None:
            return await self._ask(query)
        if self._stands_in(known, query):
            origin = urls.origin(query.url)
            if (robots := self._earlier.robots(origin)) and not self._writer.robots(origin):
                self._writer.save_robots(robots)
            return Result(known.answer, self._content(known, query.take))
        old = known.answer
        fields = (("If-None-Match", old.etag), ("If-Modified-Since", old.last_modified))
        validators = tuple((name, value) for name, value in fields if value and value.isprintable())
        if not validators or self._links_wanted(known, query.take) is None:
            return await self._ask(query)
        result = await self._ask(query._replace(headers=(*query.headers, *validators)))
        if result.answer.status != 304:
            return result
        answer = old._replace(ms=result.answer.ms, at=result.answer.at, allowed=result.answer.allowed)
        return Result(answer, self._content(known, query.take), result.cookies)

    def _stands_in(self, known: Known, query: Query) -> bool:
        """Whether a young success on another site spares any request, even for robots.txt."""
        answer, take = known.answer, query.take
        # A target is not yet known to be part of the site, but only the site's URLs are read as pages.
        if take & (Take.PAGE | Take.TYPE) or self._site.is_internal(query.url):
            return False
        if not known.sound or time.time() - answer.at >= self._max_age or (take and answer.by_head):
            return False
        lacks_anchors = answer.is_html and answer.succeeded and self._links_wanted(known, take) is None
        return not (take & Take.ANCHORS and lacks_anchors)

    def _links_wanted(self, known: Known, take: Take) -> bool | None:
        """Whether the earlier document's links are to be taken. None if it lacks what is asked for."""
        if known.kind is None:
            return None
        if known.kind == "sheet":
            return True if take & Take.SHEET else None
        if take & Take.PAGE:
            return True if known.kind == "page" else None
        return False if take & Take.ANCHORS else None

    def _content(self, known: Known, take: Take) -> Content | None:
        links = self._links_wanted(known, take)
        return None if links is None else self._earlier.content(known.id, links=links)
