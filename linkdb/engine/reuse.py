"""--reuse: what an earlier crawl spares this one."""

import time
from collections.abc import Mapping
from typing import Any

from linkdb import urls
from linkdb.engine.asker import Asker
from linkdb.engine.job import Visit
from linkdb.store.codes import ANCHORS, PAGE, SHEET
from linkdb.store.earlier import Earlier, Known

_RECORDING = (
    *("remap", "ignore_selector", "exists", "absent", "keep_contacts", "parser", "render", "tasks"),
    *("header", "fetcher", "max_page_size", "robots", "allow_private"),
)


def recorded_differently(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The settings that would make a URL's rows differ, though it answers the same."""
    return [key for key in _RECORDING if old.get(key) != new[key]]


def _kept(known: Known, read: int) -> tuple[int, bool] | None:
    """The earlier document, if it holds what is to be read, and whether its links are wanted."""
    if known.document is None:
        return None
    if known.kind == "sheet":
        return (known.document, True) if read & SHEET else None
    if read & PAGE:
        return (known.document, True) if known.kind == "page" else None
    return (known.document, False) if read & ANCHORS else None


class Reuse:
    def __init__(self, earlier: Earlier, asker: Asker, max_age: float, *, conditional: bool) -> None:
        self._earlier = earlier
        self._asker = asker
        self._max_age = max_age
        self._conditional = conditional

    def young_success(self, url: str, read: int) -> Visit | None:
        """For a URL of another site: what stands in for any request, even for robots.txt."""
        known = self._earlier.known(url)
        if known is None or not known.sound or time.time() - known.answer.at >= self._max_age:
            return None
        kept = _kept(known, read)
        if read and known.answer.by_head:
            return None
        if read & ANCHORS and known.answer.is_html and known.answer.succeeded and not kept:
            return None
        self._earlier.copy_robots(urls.origin(url))
        return Visit(known.answer, kept=kept)

    async def ask(self, url: str, read: int) -> Visit:
        """Conditionally, where the earlier crawl has what a 304 would keep."""
        known = self._earlier.known(url) if self._conditional and read else None
        if known is None or (kept := _kept(known, read)) is None:
            return await self._asker.ask(url, read)
        old = known.answer
        fields = (("If-None-Match", old.etag), ("If-Modified-Since", old.last_modified))
        validators = tuple((name, value) for name, value in fields if value and value.isprintable())
        visit = await self._asker.ask(url, read, validators)
        if validators and visit.answer.status == 304:
            return Visit(old._replace(ms=visit.answer.ms, at=visit.answer.at), kept=kept)
        return visit
