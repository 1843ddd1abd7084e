"""Extracts bodies: in the main process at first, and in workers once there is a backlog."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from queue import SimpleQueue

import trio

from linkdb.extract.content import Body, Content, Recipe, Unread
from linkdb.workers.feeder import Feeder, Job
from linkdb.workers.job import GivenTask, extract, make_reader

MAX_DEFAULT_WORKERS = 4
"""The main process cannot keep more than this busy."""
MAX_WAITING_BYTES = 8 << 20
PARSE_SECONDS = {"fast": 30, "html5lib": 300}
"""How long a batch may take before its worker is taken for hung."""

_BACKLOG_SECONDS = 0.2
"""Workers start once the bodies still to come would take this long here: twice what a start takes."""
_LARGE_BODY_BYTES = 2 << 20
"""A larger body could hold up the requests in flight, or exhaust memory, so it always goes to a worker."""
_EXPANSION = 8
"""What a compressed body is taken to grow by."""


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_DEFAULT_WORKERS)


class Pool:
    def __init__(
        self,
        recipe: Recipe,
        tasks: Sequence[GivenTask],
        workers: int | None,
        backlog: Callable[[], int],
        nursery: trio.Nursery,
    ) -> None:
        """With `workers` None, they start when needed. `backlog` gives the number of URLs to come."""
        self._recipe = recipe
        self._tasks = tasks
        self._backlog = backlog
        self._nursery = nursery
        self._size = default_workers() if workers is None else workers
        # A task or html5lib may be slow on any page, and the requests in flight must not wait for that.
        only_in_workers = self._size > 0 and (workers is not None or bool(tasks) or recipe.parser != "fast")
        self._reader = make_reader(recipe, () if only_in_workers else tasks)
        self._started = 0
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._has_room = trio.Event()
        self._waiting_bytes = 0
        self._latest_seconds: deque[float] = deque(maxlen=9)
        self.seconds_here = 0.0
        """The time that extraction has kept the main process from all else."""
        if only_in_workers:
            self._start_workers(self._size)

    async def wait_for_room(self) -> None:
        """Call this before fetching a body, so that bodies do not pile up in memory."""
        while self._waiting_bytes > MAX_WAITING_BYTES:
            await self._has_room.wait()

    async def extract(self, body: Body) -> Content | Unread:
        size = body.size * (_EXPANSION if body.codings else 1)
        is_large = self._size > 0 and size > _LARGE_BODY_BYTES
        if not (is_large or 0 < self._size == self._started):
            return self._extract_here(body)
        self._start_workers(1)
        self._jobs.put(job := Job(body, size))
        self._waiting_bytes += len(body.data)
        try:
            await job.done.wait()
        finally:
            self._waiting_bytes -= len(body.data)
            if self._waiting_bytes <= MAX_WAITING_BYTES < self._waiting_bytes + len(body.data):
                self._has_room.set()
                self._has_room = trio.Event()
        return job.result

    def _extract_here(self, body: Body) -> Content | Unread:
        started = time.perf_counter()
        result = extract(self._reader, body, self._recipe.max_size)
        seconds = time.perf_counter() - started
        self.seconds_here += seconds
        self._latest_seconds.append(seconds)
        # The median, since the first body of each type also pays for importing its parser.
        typical = sorted(self._latest_seconds)[(len(self._latest_seconds) - 1) // 2]
        if self._size > 1 and len(self._latest_seconds) > 1 and self._backlog() * typical > _BACKLOG_SECONDS:
            self._start_workers(self._size)
        return result

    def _start_workers(self, count: int) -> None:
        while self._started < count:
            self._started += 1
            greeting, seconds = (self._recipe, self._tasks), PARSE_SECONDS[self._recipe.parser]
            self._nursery.start_soon(Feeder(self._jobs, greeting, seconds, self._backlog).keep_alive)
