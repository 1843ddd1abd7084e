"""Drains the frontier. Each host's queue has its own tasks, so nothing waits for what it does not need."""

from collections import Counter
from collections.abc import Awaitable, Callable

import trio

from linkdb.crawler.frontier import Frontier
from linkdb.settings.options import Settings
from linkdb.store.records import Entry
from linkdb.store.url_table import QueueKey

MAX_OUTSIDE_HOSTS = 500
_TASKS_PER_SLOT = 4
"""A task that waits to try again holds no slot, so there are more tasks than slots."""
_TASKS_FOR_WORKERS = 128
"""For the site's pages, which wait for a worker after they have given their slot back."""


class Scheduler:
    def __init__(
        self, settings: Settings, frontier: Frontier, visit: Callable[[Entry], Awaitable[None]]
    ) -> None:
        self._frontier = frontier
        self._visit = visit
        self._max_tasks = {
            True: settings.concurrency * _TASKS_PER_SLOT + _TASKS_FOR_WORKERS,
            False: settings.external_concurrency * _TASKS_PER_SLOT,
        }
        self._tasks: Counter[QueueKey] = Counter()
        self._next_hosts: dict[QueueKey, None] = {}
        """Outside hosts that wait for others to finish, in order."""
        self.visiting: dict[int, str] = {}

    async def drain(self) -> None:
        """Until nothing is queued."""
        async with trio.open_nursery() as nursery:
            self._wake(nursery)

    def _wake(self, nursery: trio.Nursery) -> None:
        woken = self._frontier.woken
        while woken:
            key = woken.pop()
            if key[1] or key in self._tasks:
                self._add_tasks(key, nursery)
            else:
                self._next_hosts[key] = None
        while self._next_hosts and len(self._tasks) < MAX_OUTSIDE_HOSTS:
            del self._next_hosts[key := next(iter(self._next_hosts))]
            self._add_tasks(key, nursery)

    def _add_tasks(self, key: QueueKey, nursery: trio.Nursery) -> None:
        for _ in range(min(self._frontier.size(key), self._max_tasks[key[1]] - self._tasks[key])):
            self._tasks[key] += 1
            nursery.start_soon(self._work_on, key, nursery)

    async def _work_on(self, key: QueueKey, nursery: trio.Nursery) -> None:
        frontier = self._frontier
        while entry := frontier.take(key):
            self._wake(nursery)
            self.visiting[entry.id] = entry.url
            await self._visit(entry)
            del self.visiting[entry.id]
            frontier.release(entry)
            await trio.lowlevel.checkpoint()  # a visit to a file may never have waited
        self._tasks[key] -= 1
        if not self._tasks[key]:
            del self._tasks[key]
        self._wake(nursery)
