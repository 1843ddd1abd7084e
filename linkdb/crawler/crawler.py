"""Builds the objects of one run, and drives them until nothing more is needed."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import trio

from linkdb import urls
from linkdb.client import failures
from linkdb.client.client import Client
from linkdb.client.sender import Sender
from linkdb.crawler.frontier import Frontier
from linkdb.crawler.limits import Limits
from linkdb.crawler.outage_record import OutageRecord
from linkdb.crawler.progress import Progress
from linkdb.crawler.recorder import Recorder
from linkdb.crawler.scheduler import Scheduler
from linkdb.crawler.scope import Scope
from linkdb.crawler.traps import Traps
from linkdb.crawler.visitor import Visitor
from linkdb.errors import LinkdbError
from linkdb.extract.content import Recipe
from linkdb.extract.extracts import parse_extract
from linkdb.settings.options import Settings
from linkdb.store import requeue
from linkdb.store.documents import Documents
from linkdb.store.earlier import Earlier
from linkdb.store.writer import Writer
from linkdb.workers.pool import Pool

RESTART_SECONDS = 8
"""A host that refuses connections may be restarting, so its last try is this long after its first."""
_CLOSE_SECONDS = 10


@dataclass(frozen=True)
class Crawler:
    settings: Settings
    scope: Scope
    writer: Writer
    documents: Documents
    limits: Limits
    traps: Traps
    frontier: Frontier
    recorder: Recorder
    client: Client
    visitor: Visitor
    scheduler: Scheduler

    async def run(self, last_seeds: Callable[[], None]) -> None:
        """`last_seeds` adds what should only be asked for if no link has led to it."""
        await self._run_until_settled()
        last_seeds()
        await self._run_until_settled()
        with self.frontier.in_file() as db:
            self.visitor.session.check_that_it_ever_worked(db)

    async def _run_until_settled(self) -> None:
        while self.frontier.woken or await self._queue_what_idleness_shows():
            await self.scheduler.drain()

    async def _queue_what_idleness_shows(self) -> bool:
        """With nothing queued, do the first thing that gives more work. Whether anything did."""
        with self.frontier.in_file() as db:
            if self.limits.let_in(db, self.documents.pages):
                return True
        await self.visitor.session.check()
        await self.client.outages.check_all()
        if self.frontier.woken or (self.settings.retries and await self._queue_last_tries()):
            return True
        with self.frontier.in_file() as db:
            return self.limits.cut_off(db) or requeue.confirm_redirects(db)

    async def _queue_last_tries(self) -> bool:
        """Whatever failed in a way that may pass gets one more try. Whether there was anything."""
        failed = requeue.failures(
            self.writer.db, lambda each: not each.last_try and failures.deserves_last_try(each.answer)
        )
        if not failed:
            return False
        answers = (each.answer for each in failed)
        if refused_at := [a.at for a in answers if a.error == "connection" and not a.inconclusive]:
            retrying = sum(map(failures.back_off_seconds, range(self.settings.retries)))
            await trio.sleep(max(0, RESTART_SECONDS - retrying - (time.time() - max(refused_at))))
        with self.frontier.in_file() as db:
            requeue.retry(db, failed, last_try=True)
        self.client.allow_last_tries()
        return True

    def commit(self) -> None:
        requests, sites = self.client.sender.requests, self.scope.sites
        self.writer.count_requests(
            (origin, urls.site(origin) in sites, count) for origin, count in requests.items()
        )
        requests.clear()
        self.frontier.flush()
        self.writer.commit()

    def notes(self) -> list[str]:
        local = self.scope.local
        return [*self.client.notes(), *self.traps.notes(), *(local.notes() if local else ())]

    def progress(self, seconds: float, waiting: str | None) -> Progress:
        counts = self.recorder.done, self.frontier.waiting, self.recorder.failed
        return Progress(
            *counts, self.documents.pages, self.documents.links, seconds, waiting, self.traps.runaway()
        )

    def waiting_for(self, *, is_stalled: bool) -> str | None:
        if down := self.client.outages.down:
            return f"{down} to come back"
        if pause := self.client.hosts.longest_pause():
            return f"{pause[1]:.0f} s more, as {pause[0]} asks"
        if not is_stalled:
            return None
        return next(
            iter(self.scheduler.visiting.values()),
            "one more try" if self.recorder.done else "the start pages",
        )


@asynccontextmanager
async def open_crawler(
    settings: Settings, scope: Scope, writer: Writer, selectors: Sequence[str], earlier: Earlier | None = None
) -> AsyncIterator[Crawler]:
    """The workers, the connections and the browser live for as long as the block."""
    documents, limits, traps = Documents(writer), Limits(settings), Traps(settings.max_variants)
    frontier = Frontier(settings, scope, limits, writer, documents, traps.queued)
    recorder = Recorder(scope, writer, documents, frontier)
    async with trio.open_nursery() as nursery:
        recipe = _recipe(settings, scope, selectors)
        pool = Pool(recipe, settings.tasks, _workers(settings), lambda: frontier.waiting, nursery)
        sender, render = Sender(settings, scope, scope.credentials, pool), None
        try:
            if settings.render:
                from linkdb.browser.renderer import start_browser

                render = await start_browser(settings, scope, sender, writer.note, nursery)
            record = OutageRecord(scope, frontier)
            client = Client(
                settings, scope, scope.credentials, sender, writer, record, earlier=earlier, render=render
            )
            visitor = Visitor(settings, scope, limits, client, recorder, traps)
            scheduler = Scheduler(settings, frontier, visitor.visit)
            yield Crawler(
                settings,
                scope,
                writer,
                documents,
                limits,
                traps,
                frontier,
                recorder,
                client,
                visitor,
                scheduler,
            )
        finally:
            nursery.cancel_scope.cancel()
            with trio.move_on_after(_CLOSE_SECONDS, shield=True):
                await sender.aclose()


def _recipe(settings: Settings, scope: Scope, selectors: Sequence[str]) -> Recipe:
    return Recipe(
        max_size=settings.max_page_size,
        parser=settings.parser,
        ignore=settings.ignore_selector,
        selectors=tuple(dict.fromkeys(selectors)),
        extract=[parse_extract(text) for text in settings.extract],
        keep_contacts=settings.keep_contacts,
        is_source=bool(scope.local and scope.local.is_source),
        secrets=scope.credentials.secrets if scope.credentials.places else None,
    )


def _workers(settings: Settings) -> int | None:
    """None leaves it to the pool."""
    if not all(isinstance(task, str) for task in settings.tasks):
        if settings.workers:
            raise LinkdbError("a task that is an object cannot go to workers: name it as module:attribute")
        return 0
    # The browser needs the cores more. A fetcher that is an object may be running on a test's clock.
    if settings.workers is None and (settings.render or not isinstance(settings.fetcher, str | None)):
        return 0
    return settings.workers
