"""Reads a crawl's pages again, to record selectors that it was not given."""

from collections.abc import Sequence

import trio

from linkdb.engine.parts import Parts
from linkdb.store.codes import ANCHORS

_PAGES_AT_ONCE = 256


async def record_selectors(parts: Parts, selectors: Sequence[str]) -> None:
    """A page that cannot be read now gets no row, and so fails any assertion."""
    documents, scope = parts.recorder.documents, parts.scope
    parts.chains.reuse = None

    async def read(number: int, url: str) -> None:
        hops = await parts.chains.follow(url, lambda _: ANCHORS, lambda hop: scope.place(hop).refusal)
        if hops[-1].url == url and (content := hops[-1].visit.content):
            documents.save_assertions(number, content.found)

    after = 0
    while pages := documents.lacking(sorted(set(selectors)), after, _PAGES_AT_ONCE):
        async with trio.open_nursery() as nursery:
            for after, url in pages:
                nursery.start_soon(read, after, url)
        parts.commit()
