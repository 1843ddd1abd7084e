"""Drains the frontier: opens rounds, and keeps each host's lane as busy as its limits allow."""

from collections import deque
from collections.abc import Callable

import trio

from linkdb.engine.asker import Asker
from linkdb.engine.chains import Chains
from linkdb.engine.job import TYPE
from linkdb.engine.recorder import Recorder
from linkdb.engine.scope import Scope
from linkdb.settings.options import Settings
from linkdb.store.codes import ANCHORS, AS_START, PAGE, SHEET
from linkdb.store.frontier import Entry, Lane

_MOST_LANES = 500
_LISTED_AHEAD = 256
_FOLDER_AHEAD = 384
_SPARE_RUNNERS = 4
"""For each slot of a host that fails now and then: those who wait to try again hold no slot."""


class _Lane:
    def __init__(self, key: Lane) -> None:
        self.key = key
        self.listed: deque[int] = deque()
        self.after = (0, "")
        self.stale = False
        """Whether entries may have been queued before `after`."""
        self.runners = 0


class Coordinator:
    def __init__(
        self, settings: Settings, scope: Scope, asker: Asker, chains: Chains, recorder: Recorder
    ) -> None:
        self._settings = settings
        self._scope = scope
        self._asker = asker
        self._chains = chains
        self._recorder = recorder
        self._frontier = recorder.frontier
        self._lanes: dict[Lane, _Lane] = {}
        self._next_lanes: dict[Lane, None] = {}
        self.busy: dict[int, str] = {}
        self._changed = trio.Event()

    async def run(self, last: Callable[[], None]) -> None:
        """Until nothing is needed. `last` adds what should only be asked for if no link has led to it."""
        frontier, afterthoughts = self._frontier, [last]
        async with trio.open_nursery() as self._nursery:
            while True:
                if not frontier.in_round:
                    self._recorder.end_round()
                    if frontier.open_round(self._cap_at, self._pages_left()):
                        for lane in self._lanes.values():  # its entries go ahead of any checks
                            lane.listed.clear()
                            lane.after = (0, "")
                self.wake()
                if self._lanes:
                    self._changed = trio.Event()
                    await self._changed.wait()
                elif not self._recorder.tie_up():
                    if not afterthoughts:
                        return
                    afterthoughts.pop()()

    def _pages_left(self) -> int | None:
        most = self._settings.max_pages
        return None if most is None else max(0, most - self._recorder.documents.pages)

    def _cap_at(self, depth: int) -> str | None:
        return (
            "max-depth"
            if depth > self._settings.max_depth
            else "max-pages"
            if self._pages_left() == 0
            else None
        )

    def wake(self) -> None:
        """Set a runner on each lane that has new work."""
        while self._frontier.woken:
            key = self._frontier.woken.pop()
            if lane := self._lanes.get(key):
                lane.stale = True
                self._staff(lane)
            elif key[1]:
                self._open(key)
            else:
                self._next_lanes[key] = None
        while self._next_lanes and len(self._lanes) < _MOST_LANES:
            key = next(iter(self._next_lanes))
            del self._next_lanes[key]
            self._open(key)

    def _open(self, key: Lane) -> None:
        self._lanes[key] = _Lane(key)
        self._staff(self._lanes[key])

    def _room(self, lane: _Lane) -> int:
        """How many more runners a lane can use."""
        site, internal = lane.key
        if internal and self._scope.folder is not None:
            return _FOLDER_AHEAD - lane.runners
        host = self._asker.hosts.get(site, internal=bool(internal))
        return host.window + host.troubled * _SPARE_RUNNERS * host.slots - lane.runners

    def _staff(self, lane: _Lane, most: int = 1) -> None:
        for _ in range(min(most, self._room(lane))):
            lane.runners += 1
            self._nursery.start_soon(self._run_lane, lane)

    async def _run_lane(self, lane: _Lane) -> None:
        while (room := self._room(lane)) >= 0 and (entry := self._take(lane)):
            self.busy[entry.id] = entry.url
            if room and lane.listed:
                self._staff(lane, len(lane.listed))
            await self._settle(entry)
            del self.busy[entry.id]
            if self._frontier.woken:
                self.wake()
            if entry.in_round and not self._frontier.in_round:
                self._changed.set()
        lane.runners -= 1
        if not lane.runners:
            del self._lanes[lane.key]
            self._changed.set()

    def _take(self, lane: _Lane) -> Entry | None:
        while True:
            while lane.listed:
                number = lane.listed.popleft()
                if number not in self.busy and (entry := self._frontier.entry(number)):
                    return entry
            if rows := self._frontier.queued_after(lane.key, lane.after, _LISTED_AHEAD):
                lane.listed.extend(row[0] for row in rows)
                lane.after = rows[-1][1:]
            elif lane.stale:
                lane.after, lane.stale = (0, ""), False
            else:
                return None

    async def _settle(self, entry: Entry) -> None:
        scope = self._scope

        def reading(url: str) -> int:
            read = entry.need & ANCHORS
            if entry.need & SHEET and scope.is_internal(url):
                read |= SHEET
            if entry.need & PAGE and scope.reads(url, as_start=bool(entry.need & AS_START)):
                read |= SHEET | (TYPE if entry.cap else PAGE)
            return read

        if entry.location and not (entry.by_head and reading(entry.url)):
            self._recorder.pass_on(entry, entry.location)
        elif twin := scope.twin(entry.url):
            self._recorder.twin(entry, twin)
        else:
            hops = await self._chains.follow(entry.url, reading, lambda url: scope.place(url).refusal)
            self._recorder.answer(entry, hops)
        # Most turns wait for a worker. A long run of those that need none must not starve the other tasks.
        if not self._recorder.done % 256:
            await trio.lowlevel.checkpoint()
