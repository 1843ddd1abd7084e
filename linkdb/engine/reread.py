"""Reads a crawl's pages again, to record selectors that it was not given."""

from collections.abc import Sequence

import trio

from linkdb.engine.parts import Parts
from linkdb.engine.trouble import trouble
from linkdb.errors import LinkdbError
from linkdb.store.codes import ANCHORS

_PAGES_AT_ONCE = 256


async def record_selectors(parts: Parts, selectors: Sequence[str]) -> None:
    """A page that cannot be read now gets no row, and so fails any assertion."""
    documents, scope = parts.recorder.documents, parts.scope
    parts.chains.reuse = None

    recorded, failure = 0, None

    async def read(number: int, url: str) -> None:
        nonlocal recorded, failure
        hops = await parts.chains.follow(url, lambda _: ANCHORS, lambda hop: scope.place(hop).refusal)
        if hops[-1].url == url and (content := hops[-1].visit.content):
            documents.save_assertions(number, content.found)
            recorded += 1
        else:
            failure = failure or f"{url}: {trouble(hops, scope) or 'it is no longer that page'}"

    after = 0
    while pages := documents.lacking(sorted(set(selectors)), after, _PAGES_AT_ONCE):
        async with trio.open_nursery() as nursery:
            for after, url in pages:
                nursery.start_soon(read, after, url)
        parts.commit()
        if failure and not recorded:
            raise LinkdbError(f"cannot read the pages again; {failure}")
