"""The start of a crawl: finds out where its targets lead, and refuses one that gives no page."""

from collections.abc import Sequence

import trio

from linkdb import urls
from linkdb.client.client import Client
from linkdb.client.query import Query, Take
from linkdb.client.redirects import Hop
from linkdb.crawler.explain import why_unread
from linkdb.crawler.scope import Scope, section_of
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings
from linkdb.store.records import Answer

Chain = list[Hop]

_RULED_OUT = {
    "scheme": "--scheme rules it out",
    "excluded": "--exclude rules it out",
    "url-too-long": "it is longer than servers accept",
    "action": "it looks like an action, which a signed-in crawl never requests; use --allow if it is none",
}


async def reach(
    targets: Sequence[str], settings: Settings, scope: Scope, client: Client, *, read: bool
) -> list[Chain]:
    """Follow each target to its page, and keep the cookies that are set on the way."""
    found: dict[str, Chain] = {}

    def refusal(url: str) -> str | None:
        return scope.exclusion(url) if url.partition(":")[0] in settings.scheme else "scheme"

    async def follow(url: str, take: Take) -> None:
        def next_hop(hop: str, _: Answer) -> Take | str:
            return refusal(hop) or take

        if reason := refusal(url):
            raise LinkdbError(f"cannot crawl {url}: {_RULED_OUT[reason]}")
        hops = found[url] = await client.follow(Query(url, take), next_hop, to_the_end=True)
        if read:
            found[url] = _ending_in_a_page(url, hops, scope)

    async with trio.open_nursery() as nursery:
        for place, url in enumerate(sorted(targets)):
            is_read = read and place < (settings.max_pages or len(targets))
            nursery.start_soon(follow, url, Take.PAGE if is_read else Take.TYPE)
    chains = [found[url] for url in targets]
    if settings.cookies:
        for url, result, _ in (hop for hops in chains for hop in hops):
            scope.credentials.start_cookies.take(url, result.cookies)
    return chains


def _ending_in_a_page(url: str, hops: Chain, scope: Scope) -> Chain:
    if not (cause := why_unread(hops, scope)) and hops[-1].result.answer.is_html:
        return hops
    # A page that refreshes to a dead address has been read, and its broken link is a finding.
    if stubs := [at for at, hop in enumerate(hops) if hop.result.content and hop.result.answer.leads_to]:
        return hops[: stubs[-1] + 1]
    kind = hops[-1].result.answer.content_type or "of no known type"
    raise LinkdbError(
        f"cannot crawl {url}: {cause or f'it is {kind}, not an HTML page (give a sitemap with --sitemap)'}"
    )


def root_of(chains: Sequence[Chain]) -> str | None:
    """What a lone target stands for, when two crawls are compared by path."""
    if len(chains) != 1:
        return None
    typed, landing = chains[0][0].url, chains[0][-1].url
    section = section_of(typed, landing)
    return urls.origin(landing) + (
        section if (urls.path(landing) + "/").startswith(section) else section_of(landing)
    )
