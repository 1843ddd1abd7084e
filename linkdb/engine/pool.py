"""Spreads jobs over workers, and finds the page that killed one."""

import os

import trio

from linkdb.engine.desk import Desk
from linkdb.engine.handles import LOST, Handle, ProcessHandle, Renumber
from linkdb.engine.job import Job, Recipe, Turn, Visit

MOST_WORKERS = 4
"""By default. The one writer cannot keep more than this busy."""

_PLENTY = 48
"""Jobs in hand, with which a worker will not run dry."""


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS) if cores > 1 and os.name == "posix" else 0


class Pool:
    def __init__(self, recipe: Recipe, renumber: Renumber, nursery: trio.Nursery) -> None:
        self._recipe = recipe
        self._renumber = renumber
        self._nursery = nursery
        self._workers: list[Handle] = []
        self._loads: dict[str, list[int]] = {}
        self._last = "", 0
        self._spare: Handle | None = None
        self._alone = trio.Lock()

    def __len__(self) -> int:
        return len(self._workers)

    async def start(self, processes: int) -> None:
        """With no processes, jobs run in this one."""
        self._workers = [await self._spawn() for _ in range(processes)] or [
            await self._nursery.start(self._work_here)
        ]

    async def _spawn(self) -> Handle:
        worker = ProcessHandle(self._recipe, self._renumber)
        await self._nursery.start(worker.keep_alive)
        return worker

    async def _work_here(self, task_status: trio.TaskStatus[Handle]) -> None:
        from linkdb.engine.visit import Visitor

        visitor, worker = Visitor(self._recipe), Handle(self._renumber)
        try:
            async with trio.open_nursery() as nursery:
                worker.desk = Desk(visitor.visit, nursery, worker.deliver)
                worker.started.set()
                task_status.started(worker)
                await trio.sleep_forever()
        finally:
            with trio.move_on_after(10, shield=True):
                await visitor.aclose()

    async def started(self) -> None:
        """Wait until the workers can take a job at once."""
        for worker in self._workers:
            if not worker.started.is_set():
                await worker.started.wait()

    def hold(self, host: str, epoch: int) -> None:
        for worker in self._workers:
            worker.desk.hold(host, epoch)

    async def run(self, job: Job, turn: Turn, *, spread: bool) -> Visit | None:
        """None if the job came back unstarted. Without `spread`, one worker has the host to itself."""
        count = len(self._workers)
        if not spread or count == 1:
            visit = await self._workers[hash(turn.host) % count].run(job, turn)
        else:
            loads = self._loads.setdefault(turn.host, [0] * min(count, turn.slots))
            at = self._choose(loads, job.request.url)
            loads[at] += 1
            visit = await self._workers[at].run(
                job, Turn(turn.host, -((at - turn.slots) // count), turn.epoch)
            )
            loads[at] -= 1
        return await self._run_alone(job, turn) if visit is LOST else visit

    def _choose(self, loads: list[int], url: str) -> int:
        """A folder's pages share most links, so they stay with one worker while all have work."""
        folder, least = url.rpartition("/")[0], min(loads)
        last_folder, at = self._last
        if folder != last_folder or at >= len(loads) or least < _PLENTY:
            at = loads.index(least)  # the first have the odd slots, and are the first to get a job
        self._last = folder, at
        return at

    async def _run_alone(self, job: Job, turn: Turn) -> Visit | None:
        """Find out whether this job is the one that killed its worker."""
        async with self._alone:
            self._spare = self._spare or await self._spawn()
            visit = await self._spare.run(job, turn)
            if visit is not LOST or not job.read:
                return visit
            visit = await self._spare.run(job._replace(read=0), turn)
        if visit is None or not visit.answer.succeeded:
            return visit
        return Visit(visit.answer._replace(unread="unreadable", detail="it crashed or hung the parser"))
