"""Tells a site that is down, or a network that is, from a run of broken links.

When failures pile up, something that is known to work is asked for again. If that fails too, the failures
go back to the frontier, and the crawl waits or stops.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import trio

from linkdb import urls
from linkdb.client import failures
from linkdb.client.credentials import Credentials
from linkdb.client.hosts import Host, Hosts
from linkdb.client.query import Query, Take
from linkdb.client.sender import Sender
from linkdb.errors import LinkdbError
from linkdb.store.records import Answer

log = logging.getLogger("linkdb")

FAILURES_IN_A_ROW = 20
UNREACHABLE_HOSTS = 5
_MAX_RELAPSES = 5
OUTAGE_LOOKBACK_SECONDS = 30
"""Failures this long before an outage are retried too, since a site seldom fails all at once."""


class Outage(LinkdbError):
    """The crawl stops, and can be resumed."""

    stop_reason = "outage"


class SignedOut(Outage):
    stop_reason = "signed-out"

    def __init__(self, evidence: str) -> None:
        super().__init__(
            f"the site does not take the credentials ({evidence}): sign in again,"
            " then run the same command with the new ones to go on"
        )


class Record(Protocol):
    """What the crawl has seen so far."""

    def working_url(self, host: str) -> str | None: ...
    def answering_outside_origins(self) -> Sequence[str]: ...
    def take_back(self, host: str | None, since: float, failed: Callable[[Answer], bool]) -> None:
        """Requeue the failures of one of the site's hosts or, with None, of all other sites."""


@dataclass
class _Streak:
    """The failures of one of the site's hosts."""

    length: int = 0
    began: float = 0
    is_unchecked: bool = False
    """Whether any has come since the host was last seen to be up."""
    was_down: bool = False
    relapses: int = 0
    """How often it has come back and gone down again, with no good answer in between."""
    working_url: str | None = None
    """Kept, since finding one reads every answer."""


class Outages:
    def __init__(
        self, retries: int, hosts: Hosts, sender: Sender, credentials: Credentials, record: Record
    ) -> None:
        self._retries = retries
        self._hosts = hosts
        self._sender = sender
        self._credentials = credentials
        self._record = record
        self._streaks: defaultdict[Host, _Streak] = defaultdict(_Streak)
        self._unreachable: set[str] = set()
        """The other sites that have failed since any last answered."""
        self._unreachable_since = 0.0
        self._only_timeouts = True
        self._network_lock = trio.Lock()
        self.down: str | None = None
        """What the crawl is waiting for."""

    async def should_retry(self, host: Host, answer: Answer) -> bool:
        """Told of every answer. Whether it came during an outage that is now over."""
        if not host.is_own:
            return await self._observe_outside(host, answer)
        streak = self._streaks[host]
        if not failures.suggests_outage(answer):
            streak.length = streak.relapses = 0
            return False
        if host.outage is not None:
            await host.outage.wait()
            return streak.was_down
        if not streak.length:
            streak.began = time.time()
        streak.length += 1
        streak.is_unchecked = True
        asks_to_stay_away = answer.error == "rate-limited"
        return (streak.length >= FAILURES_IN_A_ROW or asks_to_stay_away) and await self._check_site(host)

    async def check_all(self) -> None:
        """For when nothing is left to ask, since an outage may have had only a few URLs to fail."""
        for host, streak in list(self._streaks.items()):
            if streak.is_unchecked:
                await self._check_site(host)
        if self._unreachable:
            await self._check_network(at_end=True)

    async def _check_site(self, host: Host) -> bool:
        streak = self._streaks[host]
        url = streak.working_url = streak.working_url or self._record.working_url(host.name)
        streak.was_down, host.outage = False, trio.Event()

        async def trouble() -> str | None:
            assert url
            answer = (await self._sender.send(host, Query(url, Take.ANCHORS), "GET", 0, probe=True)).answer
            if not failures.suggests_outage(answer):
                return None
            self._record.take_back(
                host.name, streak.began - OUTAGE_LOOKBACK_SECONDS, failures.suggests_outage
            )
            cause = f"{url}: {answer.detail or f'HTTP {answer.status}'}"
            if answer.status in (401, 403) and not answer.error and self._credentials.is_signed_in(url):
                raise SignedOut(cause)
            if answer.error == "rate-limited":
                raise Outage(
                    f"the site asks for a long pause ({cause}); run the crawl again then, with --delay"
                )
            if answer.status in (*failures.SHUT_OUT, 429) or answer.error == "challenge":
                advice = "add --delay or a --header that lets it in, then"
                return f"the site has shut the crawler out ({cause}); {advice}"
            return f"the site went down ({cause});"

        streak.was_down = url is not None and await self._sit_out(host.name, trouble)
        host.throttle.refuses_good_pages = streak.was_down
        if streak.was_down:
            host.throttle.confirm_load()  # it may have been refusing the crawler's pace
            streak.relapses += 1
            if streak.relapses > _MAX_RELAPSES:
                raise Outage(f"{host.name} fails again whenever the crawl goes on; run it again with --delay")
        host.outage.set()
        host.outage, streak.length, streak.is_unchecked = None, 0, False
        return streak.was_down

    async def _observe_outside(self, host: Host, answer: Answer) -> bool:
        if answer.status is not None:
            self._unreachable.clear()
        if not failures.is_unreachable(answer):
            return False
        if not self._unreachable:
            self._unreachable_since, self._only_timeouts = time.time(), True
        self._unreachable.add(host.name)
        self._only_timeouts &= answer.error == "timeout"
        # A host that has only timed out may be slow, and probing now would hold everything up once more.
        if len(self._unreachable) < UNREACHABLE_HOSTS or self._only_timeouts or self._network_lock.locked():
            return False
        async with self._network_lock:
            return await self._check_network(at_end=False)

    async def _check_network(self, *, at_end: bool) -> bool:
        # The record goes by robots.txt, so it lacks the hosts of --robots-ignore.
        heard = (origin for host in self._hosts if not host.is_own for origin in host.answering_origins)
        origins = list(dict.fromkeys([*self._record.answering_outside_origins(), *heard]))
        since = self._unreachable_since - OUTAGE_LOOKBACK_SECONDS
        if not origins:
            # Quick failures come before slow successes, so this can only be told at the end.
            if at_end and len(self._unreachable) >= UNREACHABLE_HOSTS and not self._only_timeouts:
                self._record.take_back(None, 0, failures.is_unreachable)
                raise Outage(
                    f"none of {len(self._unreachable)} other sites could be reached; check the network"
                    " or the proxy and run the crawl again to go on, or use --restart --no-external"
                )
            return False
        if len(self._unreachable.union(map(urls.site, origins))) < UNREACHABLE_HOSTS:
            return False

        async def trouble() -> str | None:
            if await self._any_answers(origins[:UNREACHABLE_HOSTS]):
                return None
            self._record.take_back(None, since, failures.is_unreachable)
            return "the other sites stopped answering together, so this machine's network seems to be down;"

        was_down = await self._sit_out("the network", trouble)
        self._unreachable.clear()
        return was_down

    async def _any_answers(self, origins: Sequence[str]) -> bool:
        async def ask(url: str) -> None:
            host = self._hosts.of(url)
            host.allow_last_tries()
            if (await self._sender.send(host, Query(url), "GET", 0, probe=True)).answer.status is not None:
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            for origin in origins:
                nursery.start_soon(ask, f"{origin}/robots.txt")
        return nursery.cancel_scope.cancel_called

    async def _sit_out(self, name: str, trouble: Callable[[], Awaitable[str | None]]) -> bool:
        """Whether there was an outage. If it lasts, the crawl stops."""
        if not (cause := await trouble()):
            return False
        self.down = name
        for tries in range(self._retries):
            seconds = min(3 * 3**tries, 60)
            log.info("%s seems to be down; asking again in %d s", name, seconds)
            await trio.sleep(seconds)
            if not (cause := await trouble()):
                self.down = None
                return True
        raise Outage(f"{cause} run the crawl again to go on, or raise --retries to wait longer")
