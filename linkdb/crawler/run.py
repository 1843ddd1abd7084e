"""One run of a crawl, from its start to its seal."""

import logging
import signal
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import trio

from linkdb.client.credentials import Credentials
from linkdb.client.outage import Outage, SignedOut
from linkdb.crawler import seeds
from linkdb.crawler.crawler import Crawler, open_crawler
from linkdb.crawler.earlier import open_earlier
from linkdb.crawler.explain import explained
from linkdb.crawler.plan import Plan
from linkdb.crawler.progress import Progress
from linkdb.crawler.scope import Scope
from linkdb.errors import LinkdbError
from linkdb.settings.options import stored
from linkdb.store import lookups, reader, requeue
from linkdb.store.writer import Writer
from linkdb.transport.local import LocalSite
from linkdb.version import __version__

log = logging.getLogger("linkdb")

_COMMIT_SECONDS = 0.75
_PROGRESS_SECONDS = 0.25


@contextmanager
def one_error() -> Iterator[None]:
    """Tasks fail in groups. The user gets the first cause."""
    try:
        yield
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__


class Run:
    def __init__(
        self,
        plan: Plan,
        local: LocalSite | None,
        writer: Writer,
        on_progress: Callable[[Progress], object] | None,
    ) -> None:
        self._plan = plan
        self._settings = settings = plan.settings
        self._local = local
        self._writer = writer
        self._on_progress = on_progress
        self._crawler: Crawler | None = None
        """Set once the crawl has started, and there is something to keep."""
        self._started = trio.current_time()
        self._crawling = trio.CancelScope()
        self._interrupted = self._is_sealing = False
        self._fixtures = []
        if settings.fixtures:
            from linkdb.settings.fixtures import load_fixtures

            self._fixtures = load_fixtures(settings.fixtures)

    async def to_its_end(self, *, signals: bool) -> None:
        """With `signals`, SIGINT or SIGTERM stops the crawl in order, and another stops the sealing."""
        with one_error():
            async with trio.open_nursery() as nursery:
                if signals:
                    await nursery.start(self._watch_signals)
                await self._crawl_and_end()
                nursery.cancel_scope.cancel()

    async def _watch_signals(self, task_status: trio.TaskStatus[None]) -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as received:
            task_status.started()
            async for _ in received:
                self._interrupted = True
                self._crawling.cancel()
                if self._is_sealing:
                    self._writer.db.interrupt()

    async def _crawl_and_end(self) -> None:
        if self._settings.max_time is not None:
            self._crawling.relative_deadline = self._settings.max_time
        try:
            with one_error(), self._crawling, ExitStack() as stack:
                await self._crawl(stack)
        except Outage as outage:
            await self._end(outage.stop_reason)
            raise
        except trio.Cancelled:
            await self._end("interrupted")
            raise
        except (LinkdbError, KeyboardInterrupt) as error:
            # It may have come in the middle of a page's rows.
            await self._end("error" if isinstance(error, LinkdbError) else "interrupted", whole=False)
            raise
        stopped = self._crawling.cancelled_caught
        await self._end("interrupted" if self._interrupted else "max-time" if stopped else "finished")
        if self._interrupted:
            raise KeyboardInterrupt
        if self._writer.is_draft:
            nothing = "no URL was checked" if self._settings.urls else "no page was read"
            if stopped:
                raise LinkdbError(f"{nothing} within --max-time: raise it")
            reason, url = lookups.commonest_obstacle(self._writer.db) or ("not-html", "the start pages")
            raise LinkdbError(f"{nothing}; for {url}, {explained(reason)}")

    async def _crawl(self, stack: ExitStack) -> None:
        settings, writer, fresh = self._settings, self._writer, self._plan.fresh
        baseline = None
        if settings.baseline:
            baseline = stack.enter_context(closing(reader.connect(Path(settings.baseline), "--baseline")))
        is_known = partial(lookups.is_linked, baseline) if baseline and settings.new_external else None
        scope = Scope(settings, Credentials(settings), self._local, is_known)
        writer.begin_run(stored(settings), __version__, settings.accept)
        if not fresh:
            scope.restore(writer.scope())
        earlier = open_earlier(self._plan, writer, scope.credentials, stack)
        selectors = (*settings.exists, *settings.absent)
        async with (
            open_crawler(settings, scope, writer, selectors, earlier) as crawler,
            trio.open_nursery() as nursery,
        ):
            if self._on_progress:
                nursery.start_soon(self._show_progress, crawler, self._on_progress)
            if fresh:
                await seeds.start_afresh(crawler)
            else:
                from linkdb.crawler.resume import go_on

                await go_on(crawler, self._plan)
            self._crawler = crawler
            self._commit(crawler)
            nursery.start_soon(self._commit_often, crawler)
            await crawler.run(lambda: seeds.add_baseline(crawler, baseline) if baseline else None)
            if not fresh:
                await self._bring_old_pages_up_to_date(crawler, selectors)
            if self._on_progress:
                self._on_progress(
                    crawler.progress(trio.current_time() - self._started, "the file to be sealed")
                )
            nursery.cancel_scope.cancel()

    async def _bring_old_pages_up_to_date(self, crawler: Crawler, selectors: tuple[str, ...]) -> None:
        from linkdb.crawler.reread import record_selectors
        from linkdb.store.prune import prune

        with crawler.frontier.in_file() as db:
            prune(db)
        if selectors:
            await record_selectors(crawler, selectors)

    async def _show_progress(self, crawler: Crawler, on_progress: Callable[[Progress], object]) -> None:
        while True:
            done = crawler.recorder.done
            await trio.sleep(_PROGRESS_SECONDS)
            waiting = crawler.waiting_for(is_stalled=crawler.recorder.done == done)
            on_progress(crawler.progress(trio.current_time() - self._started, waiting))

    async def _commit_often(self, crawler: Crawler) -> None:
        while True:
            await trio.sleep(_COMMIT_SECONDS)
            self._commit(crawler)

    def _commit(self, crawler: Crawler) -> None:
        """A draft takes the file's place once it has read a page, or checked a URL of a list."""
        for note in crawler.traps.notes():
            self._writer.note(note)
        crawler.commit()
        if not self._writer.is_draft:
            return
        has_result = crawler.documents.pages or (
            self._settings.urls and lookups.has_checked_any(self._writer.db)
        )
        if has_result and (old := self._writer.publish(keep_old=not self._settings.overwrite)):
            log.info("the earlier crawl is now %s", old)

    async def _end(self, stop_reason: str, *, whole: bool = True) -> None:
        if (crawler := self._crawler) is None:
            return
        if whole:
            if stop_reason == SignedOut.stop_reason:
                with crawler.frontier.in_file() as db:
                    requeue.after_lost_session(db)
            for note in crawler.notes():
                self._writer.note(note)
            self._commit(crawler)
        else:
            self._writer.roll_back()
        if self._writer.is_draft:
            return
        self._is_sealing = True
        try:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(self._seal, stop_reason)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise
        finally:
            self._is_sealing = False

    def _seal(self, stop_reason: str) -> None:
        """This runs in a thread, so that a caller's other tasks go on."""
        writer, settings = self._writer, self._settings
        writer.seal(stop_reason)
        if stop_reason in ("finished", "max-time") and lookups.has_problems(writer.db):
            from linkdb.fix.annotate import annotate

            earlier = (
                Path(settings.baseline)
                if settings.baseline
                else next(iter(reader.history(writer.path)), None)
            )
            annotate(writer.db, settings, earlier)
        writer.end_run(stop_reason, self._fixtures)
