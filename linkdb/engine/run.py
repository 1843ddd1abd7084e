"""One run of a crawl, from its lock to its seal."""

import signal
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path

import trio

from linkdb.engine import reread, start
from linkdb.engine.access import Access, is_folder
from linkdb.engine.coordinator import Coordinator
from linkdb.engine.outage import Outage, OutageWatch
from linkdb.engine.parts import Parts, assembled
from linkdb.engine.plan import Plan, plan, require_credentials
from linkdb.engine.progress import Progress
from linkdb.engine.scope import Scope
from linkdb.engine.targets import base_url_of, explained
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings, overlay, stored
from linkdb.store import again, files, reader, schema
from linkdb.store.writer import Writer, write_errors
from linkdb.version import __version__

_TICK = 0.25
_TICKS_A_COMMIT = 3


@contextmanager
def _one_error() -> Iterator[None]:
    """Tasks fail in groups. The user gets the first cause."""
    try:
        yield
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from error.__cause__


@asynccontextmanager
async def _sole_writer(db: str) -> AsyncIterator[Path]:
    path = Path(db).resolve() if Path(db).is_symlink() else Path(db)
    if path.exists():
        schema.check(path)
    try:
        with write_errors(path), files.locked(path), _one_error():
            yield path
    except OSError as error:
        raise LinkdbError(f"cannot use {error.filename or path}: {error.strerror}") from error


async def run(
    settings: Settings, on_progress: Callable[[Progress], object] | None, *, signals: bool
) -> Settings:
    """Gives the settings that held, stored ones included. With `signals`, it takes SIGINT and SIGTERM."""
    async with _sole_writer(settings.db) as path:
        chosen = plan(settings, path)
        for other in filter(None, (chosen.settings.baseline, chosen.settings.reuse)):
            if not Path(other).exists():
                raise LinkdbError(f"there is no crawl file {other}, which --baseline or --reuse names")
            schema.check(Path(other))
        with closing(Writer(path, fresh=chosen.fresh)) as writer:
            await _Run(chosen, writer, on_progress).to_its_end(signals=signals)
    return chosen.settings


async def record_selectors(settings: Settings, selectors: Sequence[str]) -> None:
    async with _sole_writer(settings.db) as path:
        with closing(reader.connect(path)) as db:
            old = reader.facts(db)
        settings = overlay(old.settings, settings)
        require_credentials(old, settings, path)
        with closing(Writer(path, fresh=False)) as writer:
            access = Access(settings)
            scope = Scope(settings, access.credentialed())
            scope.restore(writer.scope())
            async with assembled(settings, writer, scope, access, selectors) as parts:
                await reread.record_selectors(parts, selectors)


class _Run:
    def __init__(self, plan: Plan, writer: Writer, on_progress: Callable[[Progress], object] | None) -> None:
        self._plan = plan
        self._settings = settings = plan.settings
        self._writer = writer
        self._on_progress = on_progress
        self._started = trio.current_time()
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
            with _one_error(), trio.move_on_after(float("inf") if most is None else most) as clock:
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
        if self._parts is None:
            raise LinkdbError("no page was read within --max-time: raise it")
        self._end("max-time" if clock.cancelled_caught else "finished")
        if not self._parts.recorder.documents.pages:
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
            if settings.reuse and (fresh or not Path(settings.reuse).samefile(writer.path)):
                start.attach_reuse(parts, Path(settings.reuse))
            coordinator = Coordinator(settings, scope, parts.asker, parts.chains, parts.recorder)

            def take_back(site: str, since: float) -> None:
                again.after_outage(writer.db, site, since)
                frontier.load()
                coordinator.wake()

            watch = OutageWatch(
                parts.asker, settings.retries, documents.first_page_on, take_back, resumed=not fresh
            )
            nursery.start_soon(self._tick, parts, coordinator, watch)
            if fresh:
                await start.start_afresh(parts)
            else:
                start.go_on(parts, self._plan)
            self._parts, parts.asker.watch = parts, watch
            baseline = settings.baseline
            await coordinator.run(
                lambda: start.add_baseline_pages(parts, Path(baseline)) if baseline else None
            )
            if selectors and not fresh:
                await reread.record_selectors(parts, selectors)
            self._report(parts, "sealing the file")
            nursery.cancel_scope.cancel()

    async def _tick(self, parts: Parts, coordinator: Coordinator, watch: OutageWatch) -> None:
        ticks = done = 0
        while True:
            await trio.sleep(_TICK)
            ticks += 1
            if self._parts and not ticks % _TICKS_A_COMMIT:
                parts.commit()
            if not self._on_progress:
                continue
            waiting = None
            if watch.down:
                waiting = f"{watch.down} to come back"
            elif pause := parts.asker.hosts.longest_pause():
                waiting = f"{pause[1]:.0f} s more, as {pause[0]} asks"
            elif not self._parts:
                waiting = "the start pages"
            elif done == parts.recorder.done:
                waiting = next(iter(coordinator.busy.values()), None)
            done = parts.recorder.done
            self._report(parts, waiting)

    def _report(self, parts: Parts, waiting: str | None) -> None:
        if self._on_progress:
            recorder, seconds = parts.recorder, trio.current_time() - self._started
            counts = recorder.done, recorder.frontier.queued, recorder.failed
            self._on_progress(
                Progress(*counts, recorder.documents.pages, recorder.documents.links, seconds, waiting)
            )

    def _end(self, stop_reason: str, *, whole: bool = True) -> None:
        if self._parts is None:
            return
        if whole:
            self._parts.commit()
        else:
            self._writer.roll_back()
        self._writer.end_run(stop_reason, self._fixtures)
