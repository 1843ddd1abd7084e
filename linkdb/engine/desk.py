"""A worker's queues. Jobs for a quick host wait here, so that its slots never idle for the coordinator."""

import time
from collections import deque
from collections.abc import Awaitable, Callable

import trio

from linkdb.engine.job import Job, Turn, Visit

_SLICE = 0.003
"""Seconds that jobs which never wait, as in a folder, may run before other tasks get a turn."""


class _Queue:
    def __init__(self) -> None:
        self.jobs: deque[tuple[int, Job, int]] = deque()
        self.runners = 0


class Desk:
    """Runs jobs and delivers each one's ticket with its visit, or with None if it was sent back unstarted."""

    def __init__(
        self,
        visit: Callable[[Job, Callable[[], Awaitable[None]]], Awaitable[Visit]],
        nursery: trio.Nursery,
        deliver: Callable[[int, Visit | None], None],
    ) -> None:
        self._visit = visit
        self._nursery = nursery
        self._deliver = deliver
        self._queues: dict[str, _Queue] = {}
        self._held: dict[str, int] = {}
        self._parsing = trio.Lock()
        self.backlog = 0

    def submit(self, ticket: int, job: Job, turn: Turn) -> None:
        if turn.epoch <= self._held.get(turn.host, -1):
            self._deliver(ticket, None)
            return
        queue = self._queues.get(turn.host) or self._queues.setdefault(turn.host, _Queue())
        queue.jobs.append((ticket, job, turn.epoch))
        self.backlog += 1
        if queue.runners < turn.slots:
            queue.runners += 1
            self._nursery.start_soon(self._run, turn.host, queue)

    def hold(self, host: str, epoch: int) -> None:
        """Send back a host's jobs of this epoch and before, also those still on their way here."""
        self._held[host] = max(epoch, self._held.get(host, epoch))
        jobs = self._queues[host].jobs if host in self._queues else deque()
        while jobs and jobs[0][2] <= epoch:
            self.backlog -= 1
            self._deliver(jobs.popleft()[0], None)

    async def _run(self, host: str, queue: _Queue) -> None:
        yielded = time.perf_counter()
        has_slot = True

        async def stand_aside() -> None:
            """Hand the slot on, and parse in turn: one page, then whatever the network has ready."""
            nonlocal has_slot
            has_slot = False
            self._nursery.start_soon(self._run, host, queue)
            async with self._parsing:
                pass

        while queue.jobs:
            ticket, job, epoch = queue.jobs.popleft()
            self.backlog -= 1
            visit = await self._visit(job, stand_aside)
            self._deliver(ticket, visit)
            if not has_slot:
                return
            if visit.pushes_back:
                self.hold(host, epoch)
            if time.perf_counter() - yielded > _SLICE:
                await trio.lowlevel.checkpoint()
                yielded = time.perf_counter()
        queue.runners -= 1
        if not queue.runners:
            del self._queues[host]
