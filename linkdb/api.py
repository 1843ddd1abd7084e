"""The Python API. The command line is a thin layer over it."""

import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from linkdb.crawler.progress import Progress
from linkdb.errors import LinkdbError
from linkdb.settings import plugins
from linkdb.settings.options import Settings, make_settings

if TYPE_CHECKING:
    from linkdb.report.results import Crawl

Target = str | os.PathLike[str]
OnProgress = Callable[[Progress], object]
OnDone = Callable[["Crawl"], object]
T = TypeVar("T")


def crawl(
    *targets: Target,
    on_progress: OnProgress | str | None = None,
    on_done: OnDone | str | None = None,
    **options: Any,
) -> "Crawl":
    """Crawl URLs or a folder, or go on with the unfinished crawl in `db`.

    Options are those of `linkdb crawl`, and it raises `LinkdbError` where that would exit 2.
    On Ctrl-C it stops in order, then raises KeyboardInterrupt.
    """
    from linkdb.crawler import entry

    settings, tell, done = _settings(targets, options), _callback(on_progress), _callback(on_done)
    return _finish(_block_on(lambda signals: entry.crawl(settings, tell, signals=signals)), done)


async def acrawl(
    *targets: Target,
    on_progress: OnProgress | str | None = None,
    on_done: OnDone | str | None = None,
    **options: Any,
) -> "Crawl":
    """`crawl`, for trio. Cancelling it stops the crawl in order, so that it can be resumed."""
    from linkdb.crawler import entry

    _require_trio("crawl")
    settings, tell, done = _settings(targets, options), _callback(on_progress), _callback(on_done)
    return _finish(await entry.crawl(settings, tell, signals=False), done)


def check(
    *inputs: Target,
    stdin: bytes | None = None,
    on_progress: OnProgress | str | None = None,
    on_done: OnDone | str | None = None,
    **options: Any,
) -> "Crawl":
    """Check source files, folders or globs; with none, the current folder's documents. `-` is `stdin`.

    Options are those of `linkdb check`. It leaves no file behind unless `db` is given.
    """
    tell, done = _callback(on_progress), _callback(on_done)
    return _tell(_block_on(lambda signals: _check(inputs, stdin, options, tell, signals=signals)), done)


async def acheck(
    *inputs: Target,
    stdin: bytes | None = None,
    on_progress: OnProgress | str | None = None,
    on_done: OnDone | str | None = None,
    **options: Any,
) -> "Crawl":
    """`check`, for trio."""
    _require_trio("check")
    tell, done = _callback(on_progress), _callback(on_done)
    return _tell(await _check(inputs, stdin, options, tell, signals=False), done)


async def _check(
    inputs: Sequence[Target],
    stdin: bytes | None,
    options: dict[str, Any],
    tell: OnProgress | None,
    *,
    signals: bool,
) -> "Crawl":
    import tempfile

    from linkdb.crawler import entry
    from linkdb.report.results import Crawl
    from linkdb.transport.sources import open_sources

    with ExitStack() as scratch:
        settings = make_settings(options)
        sources = open_sources([os.fspath(each) for each in inputs], stdin)
        if "db" not in settings.given:
            folder = scratch.enter_context(
                tempfile.TemporaryDirectory(prefix="linkdb-", ignore_cleanup_errors=True)
            )
            settings = replace(settings, db=os.path.join(folder, "crawl.db"))
        await entry.crawl(settings, tell, signals=signals, sources=sources)
        result = Crawl(Path(settings.db), settings)
        result.on_close(scratch.pop_all().close)
        return result


def open(path: Target = "crawl.db", **options: Any) -> "Crawl":
    """A stored crawl, finished or not. Judging options replace those that it was made with."""
    return _finish(make_settings({**options, "db": path}), None)


def record_selectors(path: Target, selectors: Sequence[str], **options: Any) -> None:
    """Read a crawl's pages again, and record in its file whether each of these selectors matches."""
    from linkdb.crawler import entry

    settings = make_settings({**options, "db": path, "exists": selectors})
    _block_on(lambda _: entry.record_selectors(settings, settings.exists))


def _settings(targets: Sequence[Target], options: dict[str, Any]) -> Settings:
    return make_settings({**options, "targets": list(targets)} if targets else options)


def _callback(given: object) -> Callable[[Any], object] | None:
    found = plugins.load(given) if isinstance(given, str) else given
    if found is None or callable(found):
        return found
    raise LinkdbError(f"on_progress and on_done take a function or module:attribute, not {given!r}")


def _finish(settings: Settings, on_done: OnDone | None) -> "Crawl":
    from linkdb.report.results import Crawl

    return _tell(Crawl(Path(settings.db), settings), on_done)


def _tell(result: "Crawl", on_done: OnDone | None) -> "Crawl":
    if on_done:
        on_done(result)
    return result


def _require_trio(name: str) -> None:
    import trio

    if not trio.lowlevel.in_trio_task():
        raise LinkdbError(
            f"a{name} runs under trio; under asyncio, use `await asyncio.to_thread(linkdb.{name}, ...)`"
        )


def _block_on(work: Callable[[bool], Awaitable[T]]) -> T:
    """Run trio here or, where a loop is running already as in a notebook, in a thread.

    `work` is told whether it may take over signals.
    """
    import trio

    asyncio = sys.modules.get("asyncio")
    if not (trio.lowlevel.in_trio_run() or (asyncio and asyncio._get_running_loop())):
        return trio.run(work, threading.current_thread() is threading.main_thread())
    from concurrent.futures import ThreadPoolExecutor

    abandoned = threading.Event()

    async def unless_abandoned() -> T:
        async def watch(scope: trio.CancelScope) -> None:
            while not abandoned.is_set():
                await trio.sleep(0.1)
            scope.cancel()

        with trio.CancelScope() as scope:
            trio.lowlevel.spawn_system_task(watch, scope)
            return await work(False)
        raise KeyboardInterrupt

    with _plain_interrupts(), ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(partial(trio.run, unless_abandoned)).result()
        finally:
            abandoned.set()


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """A running loop defers the first Ctrl-C to its next turn, which would not come until the crawl ends."""
    if threading.current_thread() is not threading.main_thread() or not callable(
        signal.getsignal(signal.SIGINT)
    ):
        yield
        return
    loops_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, loops_handler)
