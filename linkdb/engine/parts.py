"""Puts the engine together for one run on one file."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from linkdb import urls
from linkdb.engine.access import Access
from linkdb.engine.asker import Asker
from linkdb.engine.chains import Chains
from linkdb.engine.job import Recipe
from linkdb.engine.pool import Pool, default_workers
from linkdb.engine.recorder import Recorder
from linkdb.engine.robots import Robots
from linkdb.engine.scope import Scope
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings
from linkdb.store.documents import Documents
from linkdb.store.writer import Writer


@dataclass(frozen=True)
class Parts:
    settings: Settings
    writer: Writer
    scope: Scope
    access: Access
    asker: Asker
    robots: Robots
    chains: Chains
    recorder: Recorder

    def commit(self) -> None:
        requests, sites = self.asker.requests, self.scope.sites
        self.writer.count_requests(
            (origin, urls.site(origin) in sites, count) for origin, count in requests.items()
        )
        requests.clear()
        self.recorder.commit()


@asynccontextmanager
async def assembled(
    settings: Settings, writer: Writer, scope: Scope, access: Access, selectors: Sequence[str]
) -> AsyncIterator[Parts]:
    """The workers and the browser live for as long as the block."""
    recipe = Recipe(
        timeout=settings.timeout,
        max_page_size=settings.max_page_size,
        parser=settings.parser,
        ignore=settings.ignore_selector,
        selectors=tuple(dict.fromkeys(selectors)),
        keep_contacts=settings.keep_contacts,
        tasks=settings.tasks,
        fetcher=settings.fetcher,
        ca_file=settings.ca_file,
        folder=scope.folder,
        base_url=scope.base_url,
        clean_urls=settings.clean_urls,
    )
    documents = Documents(writer)
    async with trio.open_nursery() as nursery:
        pool = Pool(recipe, documents.renumber, nursery)
        await pool.start(_processes(settings))
        if settings.render:
            from linkdb.engine.render import with_browser

            asker, robots = await with_browser(settings, scope, access, pool, writer, nursery)
        else:
            asker = Asker(settings, scope, access, pool)
            robots = Robots(settings, scope, access, asker, writer)
        chains = Chains(settings, scope, asker, robots, documents.has_links_of)
        yield Parts(
            settings,
            writer,
            scope,
            access,
            asker,
            robots,
            chains,
            Recorder(settings, scope, writer, documents),
        )
        nursery.cancel_scope.cancel()


def _processes(settings: Settings) -> int:
    if all(isinstance(seam, str | None) for seam in (settings.fetcher, *settings.tasks)):
        if settings.workers is not None:
            return settings.workers
        return 0 if settings.render else default_workers()  # the browser needs the cores more
    if settings.workers:
        raise LinkdbError(
            "a fetcher or task that is an object cannot go to workers: name it as module:attribute"
        )
    return 0
