"""Tells `on_progress` how far a crawl has come, and what it is waiting for."""

from collections.abc import Callable

import trio

from linkdb.engine.coordinator import Coordinator
from linkdb.engine.outage import OutageWatch
from linkdb.engine.parts import Parts
from linkdb.engine.progress import Progress

_SECONDS = 0.25


class Meter:
    def __init__(
        self,
        parts: Parts,
        coordinator: Coordinator,
        watch: OutageWatch,
        on_progress: Callable[[Progress], object] | None,
    ) -> None:
        self._parts = parts
        self._coordinator = coordinator
        self._watch = watch
        self._on_progress = on_progress
        self._started = trio.current_time()
        self._done = 0

    async def keep_telling(self) -> None:
        while self._on_progress:
            await trio.sleep(_SECONDS)
            self.tell(self._waiting_for())

    def tell(self, waiting: str | None) -> None:
        recorder, seconds = self._parts.recorder, trio.current_time() - self._started
        self._done, documents = recorder.done, recorder.documents
        counts = recorder.done, recorder.frontier.queued, recorder.failed, documents.pages, documents.links
        if self._on_progress:
            self._on_progress(Progress(*counts, seconds, waiting))

    def _waiting_for(self) -> str | None:
        if self._watch.down:
            return f"{self._watch.down} to come back"
        if pause := self._parts.asker.hosts.longest_pause():
            host, seconds = pause
            return f"{seconds:.0f} s more, as {host} asks"
        if self._parts.recorder.done == self._done:
            return next(iter(self._coordinator.busy.values()), None if self._done else "the start pages")
        return None
