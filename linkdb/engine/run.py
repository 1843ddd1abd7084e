"""One run of a crawl, from its start to its seal."""

import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import trio

from linkdb.engine import reread, start
from linkdb.engine.access import Access, is_folder
from linkdb.engine.coordinator import Coordinator
from linkdb.engine.meter import Meter
from linkdb.engine.outage import Outage, OutageWatch
from linkdb.engine.parts import Parts, assembled
from linkdb.engine.plan import Plan
from linkdb.engine.progress import Progress
from linkdb.engine.scope import Scope
from linkdb.engine.targets import base_url_of
from linkdb.engine.trouble import explained
from linkdb.errors import LinkdbError
from linkdb.settings.options import stored
from linkdb.store import again, reader
from linkdb.store.writer import Writer
from linkdb.version import __version__

log = logging.getLogger("linkdb")

_COMMIT_SECONDS = 0.75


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
    def __init__(self, plan: Plan, writer: Writer, on_progress: Callable[[Progress], object] | None) -> None:
        self._plan = plan
        self._settings = settings = plan.settings
        self._writer = writer
        self._on_progress = on_progress
        self._parts: Parts | None = None
        """Set once the crawl has started, and there is something to keep."""
        self._interrupted = False
        self._fixtures = []
        if settings.fixtures:
            from linkdb.settings.fixtures import load_fixtures

            self._fixtures = load_fixtures(settings.fixtures)

    async def to_its_end(self, *, signals: bool) -> None:
        most = self._settings.max_time
        try:
            with one_error(), trio.move_on_after(float("inf") if most is None else most) as clock:
                async with trio.open_nursery() as nursery:
                    if signals:
                        await nursery.start(self._stop_on_signal, nursery.cancel_scope)
                    await self._crawl()
                    nursery.cancel_scope.cancel()
        except Outage:
            self._end("outage")
            raise
        except trio.Cancelled:
            self._end("interrupted")
            raise
        except (LinkdbError, KeyboardInterrupt) as error:
            # It may have come in the middle of a page's rows.
            self._end("error" if isinstance(error, LinkdbError) else "interrupted", whole=False)
            raise
        if self._interrupted:
            self._end("interrupted")
            raise KeyboardInterrupt
        self._end("max-time" if clock.cancelled_caught else "finished")
        if self._writer.is_draft:
            if clock.cancelled_caught:
                raise LinkdbError("no page was read within --max-time: raise it")
            reason, url = reader.commonest_obstacle(self._writer.db) or ("not-html", "the start pages")
            raise LinkdbError(f"no page was read; for {url}, {explained(reason)}")

    async def _stop_on_signal(self, scope: trio.CancelScope, task_status: trio.TaskStatus[None]) -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as received:
            task_status.started()
            await anext(received)
        self._interrupted = True
        scope.cancel()

    async def _crawl(self) -> None:
        settings, writer, fresh = self._settings, self._writer, self._plan.fresh
        access = Access(settings)
        scope = Scope(settings, access.credentialed())
        if not fresh:
            scope.restore(writer.scope())
        elif settings.targets and is_folder(folder := settings.targets[0]):
            scope.add_folder(folder, base_url_of(folder, settings))
        selectors = (*settings.exists, *settings.absent)
        async with (
            assembled(settings, writer, scope, access, selectors) as parts,
            trio.open_nursery() as nursery,
        ):
            writer.migrate()  # while the workers start
            writer.begin_run(stored(settings), __version__, settings.accept)
            documents, frontier = parts.recorder.documents, parts.recorder.frontier
            documents.load()
            if self._plan.reuse:
                start.attach_reuse(parts, self._plan.reuse)
            coordinator = Coordinator(settings, scope, parts.asker, parts.chains, parts.recorder)

            def take_back(site: str, since: float) -> None:
                again.after_outage(writer.db, site, since)
                frontier.load()
                coordinator.wake()

            def front_page(site: str) -> str:
                return documents.first_page_on(site) or f"{scope.sites[site]}://{site}/"

            watch = OutageWatch(parts.asker, settings.retries, front_page, take_back, resumed=not fresh)
            meter = Meter(parts, coordinator, watch, self._on_progress)
            nursery.start_soon(meter.keep_telling)
            if fresh:
                await start.start_afresh(parts)
            else:
                start.go_on(parts, self._plan)
            self._parts, parts.asker.watch = parts, watch
            self._commit()
            nursery.start_soon(self._commit_often)
            baseline = settings.baseline
            await coordinator.run(
                lambda: start.add_baseline_pages(parts, Path(baseline)) if baseline else None
            )
            if selectors and not fresh:
                await reread.record_selectors(parts, selectors)
            meter.tell("the file to be sealed")
            nursery.cancel_scope.cancel()

    async def _commit_often(self) -> None:
        while True:
            await trio.sleep(_COMMIT_SECONDS)
            self._commit()

    def _commit(self) -> None:
        """A draft takes the file's place once it has a page, so a crawl that reads none changes nothing."""
        assert self._parts
        self._parts.commit()
        if self._writer.is_draft and self._parts.recorder.documents.pages:
            earlier = self._writer.publish(keep_old=not self._settings.overwrite)
            if earlier:
                log.info("the earlier crawl is now %s", earlier)

    def _end(self, stop_reason: str, *, whole: bool = True) -> None:
        if self._parts is None:
            return
        if whole:
            self._commit()
        else:
            self._writer.roll_back()
        if not self._writer.is_draft:
            self._writer.end_run(stop_reason, self._fixtures)
