"""Reads a crawl's pages again, to record selectors that it was not given."""

from collections.abc import Sequence

import trio

from linkdb.client.query import Query, Take
from linkdb.crawler.crawler import Crawler
from linkdb.crawler.explain import why_unread
from linkdb.errors import LinkdbError
from linkdb.store import lookups

_PAGES_AT_ONCE = 256
_TAKE = Take.ANCHORS | Take.TEXT  # no text is stored, so --reuse cannot stand in for the page


async def record_selectors(crawler: Crawler, selectors: Sequence[str]) -> None:
    """A page that cannot be read now gets no row, and so fails any assertion."""
    scope = crawler.scope
    recorded, failure = 0, None

    async def read(number: int, url: str) -> None:
        nonlocal recorded, failure
        hops = await crawler.client.follow(Query(url, _TAKE), lambda hop, _: scope.refusal(hop) or _TAKE)
        if hops[-1].url == url and (content := hops[-1].result.content):
            crawler.documents.save_assertions(number, content.assertions)
            recorded += 1
        else:
            failure = failure or f"{url}: {why_unread(hops, scope) or 'it is no longer that page'}"

    after = 0
    while pages := lookups.pages_lacking(crawler.writer.db, sorted(set(selectors)), after, _PAGES_AT_ONCE):
        async with trio.open_nursery() as nursery:
            for after, url in pages:
                nursery.start_soon(read, after, url)
        if failure and not recorded:
            raise LinkdbError(f"cannot read the pages again; {failure}")
        crawler.commit()
