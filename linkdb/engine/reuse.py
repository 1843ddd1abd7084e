"""--reuse: what an earlier crawl spares this one."""

import time
from collections.abc import Mapping
from typing import Any

from linkdb.engine.access import Headers
from linkdb.engine.asker import Asker
from linkdb.engine.job import Visit
from linkdb.store.codes import ANCHORS, PAGE, SHEET
from linkdb.store.earlier import Earlier

_RECORDING = (
    *("remap", "ignore_selector", "exists", "absent", "keep_contacts", "parser", "render", "tasks", "header"),
    *("fetcher", "max_page_size"),
)


def recorded_differently(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The settings that would make a page's rows differ, though the page is the same."""
    return [key for key in _RECORDING if old.get(key) != new[key]]


class Reuse:
    def __init__(self, earlier: Earlier, asker: Asker, max_age: float, *, conditional: bool) -> None:
        self.earlier = earlier
        self._asker = asker
        self._max_age = max_age
        self._conditional = conditional

    async def ask(self, url: str, read: int, *, internal: bool) -> Visit:
        known = self.earlier.known(url)
        if known is None:
            return await self._asker.ask(url, read)
        old = known.answer
        if old.is_html:
            links, wanted = bool(read & PAGE), read & (PAGE | ANCHORS)
        else:
            links = wanted = bool(read & SHEET and known.kind == "sheet")
        kept = (
            (known.document, links)
            if wanted and known.document and not (links and known.kind == "anchors")
            else None
        )
        young = time.time() - old.at < self._max_age
        if not internal and known.sound and young and (kept or not wanted or old.location):
            return Visit(old, kept=kept)
        validators: Headers = tuple(
            (name, value)
            for name, value in (("If-None-Match", old.etag), ("If-Modified-Since", old.last_modified))
            if value and value.isprintable() and kept and self._conditional
        )
        visit = await self._asker.ask(url, read, validators)
        if validators and visit.answer.status == 304:
            return Visit(old._replace(ms=visit.answer.ms, at=visit.answer.at), kept=kept)
        return visit
