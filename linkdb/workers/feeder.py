"""Keeps one worker supplied with bodies, from a thread, so that it never waits for the crawl's own loop."""

import logging
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

import trio

from linkdb.errors import LinkdbError
from linkdb.extract.content import Body, Content, Unread
from linkdb.workers.process import Lost, Process

log = logging.getLogger("linkdb")

_BATCH_BODIES, _BATCH_BYTES = 32, 1 << 20
_LINGER_SECONDS = 0.003
"""While many URLs are still to come, a small batch waits this long for more. Each batch has a fixed cost."""
_START_SECONDS = 60
_WATCH_SECONDS = 0.5
_FAILED_STARTS = 3
_CRASHED = Unread("unreadable", "it crashed or hung the parser")


@dataclass(slots=True)
class Job:
    body: Body
    size: int
    """Roughly, once decompressed."""
    done: trio.Event = field(default_factory=trio.Event)
    result: Content | Unread = _CRASHED


class Feeder:
    def __init__(
        self, jobs: "SimpleQueue[Job | None]", greeting: object, seconds: float, backlog: Callable[[], int]
    ) -> None:
        """All feeders share `jobs`, where None tells one to stop. `seconds` is how long a batch may take."""
        self._jobs = jobs
        self._greeting = greeting
        self._seconds = seconds
        self._backlog = backlog
        self._token = trio.lowlevel.current_trio_token()
        self._suspects: list[Job] = []
        """The batch that a worker died on. Its bodies are tried one at a time."""
        self._failed_starts = 0

    async def keep_alive(self) -> None:
        """Run a worker until cancelled, and replace it if it dies or hangs."""
        try:
            while self._failed_starts < _FAILED_STARTS:
                with closing(Process()) as process:
                    async with trio.open_nursery() as nursery:
                        nursery.start_soon(self._kill_if_hung, process)
                        # Its own limiter, as the thread lasts and must not use up those for name look-ups.
                        own = trio.CapacityLimiter(1)
                        await trio.to_thread.run_sync(
                            self._feed, process, abandon_on_cancel=True, limiter=own
                        )
                        nursery.cancel_scope.cancel()
                log.info("a worker died or overran, and is being replaced")
        finally:
            self._jobs.put(None)
        raise LinkdbError("a worker ended as it started: try --workers 0")

    async def _kill_if_hung(self, process: Process) -> None:
        while not process.is_overdue:
            await trio.sleep(_WATCH_SECONDS)
        process.close()

    def _feed(self, process: Process) -> None:
        """Runs in a thread, until the worker is lost or the crawl ends."""
        with suppress(Lost, trio.RunFinishedError):
            self._failed_starts += 1
            process.exchange(self._greeting, _START_SECONDS)
            self._failed_starts = 0
            while self._suspects:
                suspect = [self._suspects.pop()]
                try:
                    self._extract(process, suspect)
                finally:
                    self._token.run_sync_soon(_finish, suspect)
            while batch := self._next_batch():
                self._suspects = batch
                self._extract(process, batch)
                self._suspects = []
                self._token.run_sync_soon(_finish, batch)

    def _extract(self, process: Process, batch: list[Job]) -> None:
        results = process.exchange([job.body for job in batch], self._seconds)
        for job, result in zip(batch, results, strict=True):
            job.result = result

    def _next_batch(self) -> list[Job]:
        """Neighbouring bodies, which tend to share their links. Empty when the crawl has ended."""
        batch: list[Job] = []
        job, size = self._jobs.get(), 0
        if self._jobs.qsize() < _BATCH_BODIES < self._backlog() // 4:
            time.sleep(_LINGER_SECONDS)
        # Towards the end, some are left for the other workers.
        most = min(_BATCH_BODIES, max(1, self._backlog() // 4))
        with suppress(Empty):
            while job is not None:
                batch.append(job)
                size += job.size
                if len(batch) >= most or size >= _BATCH_BYTES:
                    break
                job = self._jobs.get_nowait()
        return [] if job is None else batch


def _finish(batch: list[Job]) -> None:
    for job in batch:
        job.done.set()
