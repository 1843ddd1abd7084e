"""Tells a site that is down from a run of broken links."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import trio

from linkdb.engine import retry
from linkdb.engine.asker import Asker
from linkdb.engine.hosts import Host
from linkdb.errors import LinkdbError
from linkdb.store.records import Answer

log = logging.getLogger("linkdb")

FAILURES_IN_A_ROW = 20
SHORTLY_BEFORE = 30
"""Seconds. A site seldom fails all at once."""


class Outage(LinkdbError):
    pass


@dataclass
class _Health:
    failures: int = 0
    since: float = 0
    proven: bool = False
    """Whether it has answered in this run."""
    probing: trio.Event | None = None
    was_down: bool = False


class OutageWatch:
    def __init__(
        self,
        asker: Asker,
        retries: int,
        front_page: Callable[[str], str],
        take_back: Callable[[str, float], None],
        *,
        resumed: bool,
    ) -> None:
        """`front_page` gives a page that a host should serve; `take_back` makes its failures pending."""
        self._asker = asker
        self._retries = retries
        self._front_page = front_page
        self._take_back = take_back
        self._health: defaultdict[str, _Health] = defaultdict(lambda: _Health(proven=not resumed))
        self.down: str | None = None

    async def clear(self, host: Host) -> None:
        while (probing := self._health[host.name].probing) is not None:
            await probing.wait()

    async def voids(self, host: Host, answer: Answer) -> bool:
        health = self._health[host.name]
        if not retry.suggests_outage(answer):
            health.failures, health.proven = 0, True
            return False
        if health.probing is not None:
            await health.probing.wait()
            return health.was_down
        if not health.failures:
            health.since = time.time() - SHORTLY_BEFORE
        health.failures += 1
        # A crawl may well be resumed while its site is still down, with few URLs left to fail.
        if health.proven and health.failures < FAILURES_IN_A_ROW:
            return False
        health.probing = trio.Event()
        self._asker.recall(host)
        health.was_down = await self._sit_out(host, health.since)
        health.probing.set()
        health.failures, health.proven, health.probing = 0, True, None
        return health.was_down

    async def _sit_out(self, host: Host, since: float) -> bool:
        """Whether the host was down. If it stays down, the crawl stops."""
        page = self._front_page(host.name)
        if not retry.suggests_outage(answer := await self._asker.probe(page)):
            return False
        self._take_back(host.name, since)
        self.down = host.name
        for tries in range(self._retries):
            seconds = min(3 * 3**tries, 60)
            log.info("%s seems to be down; asking again in %d s", host.name, seconds)
            await trio.sleep(seconds)
            if not retry.suggests_outage(answer := await self._asker.probe(page)):
                self.down = None
                return True
        cause = f"HTTP {answer.status}" if answer.status else answer.detail
        advice = {401: "renew --header, then run", 429: "add --delay, then run"}.get(
            answer.status or 0, "run"
        )
        raise Outage(
            f"the site went down ({page}: {cause}); {advice} the crawl again to go on,"
            " or raise --retries to wait longer"
        )
