"""The start of a crawl: finds out where its targets lead, and refuses one that gives no page."""

from collections.abc import Sequence
from pathlib import Path

import trio

from linkdb import urls
from linkdb.engine.chains import Chains, Hop
from linkdb.engine.job import TYPE
from linkdb.engine.recorder import Recorder
from linkdb.engine.scope import Scope, section_of
from linkdb.engine.trouble import trouble
from linkdb.errors import LinkdbError
from linkdb.extract.model import Unreadable
from linkdb.settings.options import Settings
from linkdb.store.codes import AS_START, PAGE, STATUS, TARGET
from linkdb.store.frontier import Entry

DEFAULT_BASE_URL = "https://site.invalid/"


def base_url_of(folder: str, settings: Settings) -> str:
    """Where a folder will be published: as given, or where its front page says."""
    if settings.base_url:
        return settings.base_url
    front = Path(folder, "index.html")
    if not front.is_file() or front.stat().st_size > settings.max_page_size:
        return DEFAULT_BASE_URL
    from linkdb.extract.html import read_page
    from linkdb.extract.tree import build_tree

    try:
        meta = dict(read_page(build_tree(front.read_bytes(), None)).meta)
    except Unreadable:
        return DEFAULT_BASE_URL
    canonical = urls.normalise(meta.get("canonical", ""))
    if not canonical or not canonical.startswith(urls.WEB):
        return DEFAULT_BASE_URL
    # With clean URLs a front page calls itself /docs or /docs/index.
    return urls.origin(canonical) + section_of(canonical.removesuffix("/index"))


async def reach(targets: Sequence[str], settings: Settings, scope: Scope, chains: Chains) -> list[list[Hop]]:
    """Follow each target to its page. Only then is the scope known that the pages' links are judged by."""
    found: dict[str, list[Hop]] = {}

    def refusal(url: str) -> str | None:
        if url.partition(":")[0] not in settings.scheme:
            return "scheme"
        return "excluded" if scope.excludes(url) else None

    async def follow(url: str, read: int) -> None:
        if reason := refusal(url):
            option = {"scheme": "--scheme", "excluded": "--exclude"}[reason]
            raise LinkdbError(f"cannot crawl {url}: {option} rules it out")
        hops = found[url] = await chains.follow(url, lambda _: read, refusal, to_the_end=True)
        answer = hops[-1].visit.answer
        if cause := trouble(hops, scope):
            raise LinkdbError(f"cannot crawl {url}: {cause}")
        if not answer.is_html:
            raise LinkdbError(
                f"cannot crawl {url}: it is {answer.content_type or 'of no known type'}, not an HTML page"
                " (give a sitemap with --sitemap)"
            )

    async with trio.open_nursery() as nursery:
        for place, url in enumerate(sorted(targets)):
            nursery.start_soon(follow, url, PAGE if place < (settings.max_pages or len(targets)) else TYPE)
    for url in targets:
        scope.add_target(url, found[url][-1].url)
    return [found[url] for url in targets]


def record(chains: Sequence[Sequence[Hop]], recorder: Recorder) -> None:
    """As if the frontier had asked: each hop is a URL's own answer, until the chain turns private."""
    numbers = [recorder.start(hops[0].url, TARGET) for hops in chains]
    for number, hops in zip(numbers, chains, strict=True):
        if not (hops[-1].visit.content or hops[-1].visit.kept):
            continue  # over --max-pages: it waits for a round, which will say so
        shared = sum(not hop.private for hop in hops)
        for step in range(shared):
            entry = Entry(number, hops[step].url, STATUS | PAGE | AS_START, False, None, True)
            number = recorder.answer(entry, hops[step : step + 1 if step + 1 < shared else None], asked=True)


def root_of(chains: Sequence[Sequence[Hop]]) -> str | None:
    """What a lone target stands for, when two crawls are compared by path."""
    if len(chains) != 1:
        return None
    typed, landing = chains[0][0].url, chains[0][-1].url
    section = section_of(typed)
    return urls.origin(landing) + (
        section if (urls.path(landing) + "/").startswith(section) else section_of(landing)
    )
