"""Per-host slots and pacing. Each host waits on its own, so a slow one holds up no other."""

import itertools

import trio

from linkdb.engine.job import Turn

MOST_OUTSIDE_REQUESTS = 100
MOST_REFUSALS = 20
"""After another site has timed out or said to slow down this many times in a row, it is left alone."""

_MOST_IDLE_HOSTS = 4000
_AHEAD_MS, _MOST_AHEAD = 80, 384
"""A quick host's jobs are sent to workers this far ahead of its slots: enough to last through a commit."""


class Host:
    def __init__(self, name: str, slots: int, gap: float, outside: trio.Semaphore | None) -> None:
        self.name = name
        self.slots = self.window = slots
        """`slots` requests run at once; `window` are with the workers, running or next."""
        self.gap = gap
        self.outside = outside
        """Shared by all hosts but the site's own."""
        self.not_before = 0.0
        self.epoch = 0
        self.troubled = False
        """Whether any of its requests had to wait for another try."""
        self.refusals, self.refusal = 0, ""
        """How many there have been in a row, and the reason of the last."""
        self.active = 0
        self._typical_ms = 0.0
        self._parked = trio.lowlevel.ParkingLot()

    @property
    def is_left_alone(self) -> bool:
        return self.refusals >= MOST_REFUSALS and self.outside is not None

    def refused(self, reason: str) -> None:
        self.refusals += 1
        self.refusal = reason

    async def enter(self) -> Turn:
        while self.active >= self.window:
            await self._parked.park()
        self.active += 1
        while True:
            while trio.current_time() < self.not_before:
                await trio.sleep_until(self.not_before)
            if not self.outside:
                break
            try:
                self.outside.acquire_nowait()
            except trio.WouldBlock:
                await self.outside.acquire()
            if trio.current_time() >= self.not_before:
                break
            self.outside.release()
        if self.gap:
            self.not_before = trio.current_time() + self.gap
        return Turn(self.name, self.slots, self.epoch)

    def leave(self, ms: int | None) -> None:
        self.active -= 1
        if (
            self.gap and ms is not None
        ):  # it may have waited for its worker, so count from when it really left
            self.pause(self.gap - ms / 1000)
        if self.outside:
            self.outside.release()
        elif self.gap or ms is None:
            self.window = self.slots
        else:
            self._typical_ms += (ms - self._typical_ms) / 8
            ahead = min(_MOST_AHEAD, int(self.slots * _AHEAD_MS / max(self._typical_ms, 1)))
            self.window = min(self.window + 2, self.slots + ahead)
        if self._parked and self.active < self.window:
            self._parked.unpark(count=self.window - self.active)

    def pause(self, seconds: float) -> None:
        self.not_before = max(self.not_before, trio.current_time() + seconds)


class Hosts:
    def __init__(self, inside_slots: int, outside_slots: int, gap: float) -> None:
        self._slots = {True: inside_slots, False: outside_slots}
        self._gap = gap
        self._outside = trio.Semaphore(MOST_OUTSIDE_REQUESTS)
        self._hosts: dict[str, Host] = {}
        self._sweep_at = _MOST_IDLE_HOSTS
        self.next_epoch = itertools.count().__next__
        """Epochs are shared, so that a host which was swept and comes back is not taken for paused."""

    def get(self, site: str, *, internal: bool) -> Host:
        old = self._hosts.get(site)
        if old and not (internal and old.outside):
            return old
        if len(self._hosts) > self._sweep_at:
            now = trio.current_time()
            self._hosts = {
                name: host for name, host in self._hosts.items() if host.active or host.not_before > now
            }
            self._sweep_at = len(self._hosts) + _MOST_IDLE_HOSTS
        host = self._hosts[site] = Host(
            site, self._slots[internal], self._gap, None if internal else self._outside
        )
        host.epoch = self.next_epoch()
        if old:  # it has just joined the site
            host.gap, host.not_before = old.gap, old.not_before
        return host

    def longest_pause(self) -> tuple[str, float] | None:
        now = trio.current_time()
        waits = [(host.not_before - now, name) for name, host in self._hosts.items() if host.active]
        seconds, name = max(waits, default=(0.0, ""))
        return (name, seconds) if seconds > 0.5 else None
