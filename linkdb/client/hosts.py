"""Each host's slots and pauses. Hosts wait on their own, so a slow one holds up no other."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, nullcontext

import trio

from linkdb import urls
from linkdb.client import failures
from linkdb.client.query import Result
from linkdb.client.shared_slots import SharedSlots
from linkdb.client.throttle import Throttle
from linkdb.settings.options import Settings
from linkdb.store.records import Answer

MAX_OUTSIDE_REQUESTS = 100
MAX_OWN_PAUSE_SECONDS, MAX_OUTSIDE_PAUSE_SECONDS = 300, 60
"""The longest Retry-After that is waited for."""

_MAX_IDLE_HOSTS = 4000


class Host:
    def __init__(self, name: str, settings: Settings, outside: SharedSlots | None) -> None:
        """`outside` is shared by all hosts but the site's own."""
        self.name = name
        self.is_own = outside is None
        self.throttle = Throttle(settings.concurrency if self.is_own else settings.external_concurrency)
        self.delay_seconds = settings.delay
        self.not_before = 0.0
        self.outage: trio.Event | None = None
        """While it is thought to be down, what its requests wait for."""
        self.answering_origins: set[str] = set()
        self.hangs_on_head = False
        self.given_up: Answer | None = None
        """The answer that its URLs get without being asked, once another site is left alone."""
        self._outside = outside or nullcontext()
        self._slots = trio.CapacityLimiter(self.throttle.slots)
        self._max_bad_rounds = max(2, settings.retries + 1)
        self._bad_rounds = 0
        """How often in a row everything in flight has timed out, or has been told to slow down."""
        self._round_ended = 0.0
        self._asked_to_stay_away = False

    @property
    def is_busy(self) -> bool:
        return self._slots.borrowed_tokens > 0

    @property
    def _is_paused(self) -> bool:
        return trio.current_time() < self.not_before and not self.given_up

    @asynccontextmanager
    async def slot(self, *, despite_outage: bool = False) -> AsyncIterator[None]:
        """Hold one of the host's slots, from when it is this request's turn."""
        while True:
            await _acquire(self._slots)
            try:
                while self._is_paused:
                    await trio.sleep_until(self.not_before)
                async with self._outside:
                    # The host may have lost slots or been paused while this request waited.
                    has_turn = self._slots.borrowed_tokens <= self._slots.total_tokens
                    if has_turn and not self._is_paused and (despite_outage or self.outage is None):
                        if gap := max(self.delay_seconds, self.throttle.gap_seconds):
                            self.pause(gap)
                        yield
                        return
            finally:
                self._slots.release()
            if self.outage is not None and not despite_outage:
                await self.outage.wait()

    def pause(self, seconds: float) -> None:
        self.not_before = max(self.not_before, trio.current_time() + seconds)

    def observe(self, url: str, result: Result, sent_at: float, retries_so_far: int) -> Result:
        """Learn from a result while its slot is still held. Gives it back, with what is known of the host."""
        answer, throttle = result.answer, self.throttle
        if answer.status is not None:
            self.answering_origins.add(urls.origin(url))
        elif answer.error in ("dns", "connection") and urls.origin(url) in self.answering_origins:
            result = result._replace(answer=answer._replace(inconclusive=True))
        if answer.status == 429:
            throttle.confirm_load()
        if not failures.is_overload(answer):
            throttle.succeeded()
        else:
            throttle.overloaded(self._slots.borrowed_tokens, is_retry=retries_so_far > 0)
        if self._slots.total_tokens != throttle.slots:
            self._slots.total_tokens = throttle.slots
        if answer.status == 429 or result.retry_after is not None:
            return self._apply_retry_after(result, sent_at, retries_so_far)
        if answer.error == "timeout":
            self._count_bad_round(sent_at, "timeout")
        else:
            self._bad_rounds, self._round_ended = 0, trio.current_time()
        return result

    def _apply_retry_after(self, result: Result, sent_at: float, retries_so_far: int) -> Result:
        seconds = max(result.retry_after or 0, failures.back_off_seconds(retries_so_far))
        if seconds <= (MAX_OWN_PAUSE_SECONDS if self.is_own else MAX_OUTSIDE_PAUSE_SECONDS):
            self.pause(seconds)
            self._count_bad_round(sent_at, "rate-limited")
            return result._replace(retry_after=seconds)
        detail = f"Retry-After asks for {seconds:,.0f} s"
        if not self.is_own:
            self._give_up("rate-limited", f"not asked, as its host's {detail}")
            self._asked_to_stay_away = True
        return Result(result.answer._replace(error="rate-limited", detail=detail))

    def _count_bad_round(self, sent_at: float, reason: str) -> None:
        """Requests in flight together count once, so a host that hangs costs a few timeouts in all."""
        if self.is_own or sent_at < self._round_ended:
            return
        self._bad_rounds, self._round_ended = self._bad_rounds + 1, trio.current_time()
        if self._bad_rounds >= self._max_bad_rounds:
            self._give_up(reason, f"not asked, after {self._bad_rounds} such answers in a row from its host")

    def _give_up(self, reason: str, detail: str) -> None:
        self.given_up = Answer(error=reason, detail=detail, at=int(time.time()))

    def allow_last_tries(self) -> None:
        if self.given_up and not self._asked_to_stay_away:
            self.given_up = None
            self._slots.total_tokens = self.throttle.slots = self.throttle.ceiling


async def _acquire(limiter: trio.CapacityLimiter) -> None:
    """With no trip through the scheduler if there is room."""
    try:
        limiter.acquire_nowait()
    except trio.WouldBlock:
        await limiter.acquire()


class Hosts:
    def __init__(self, settings: Settings, is_own: Callable[[str], bool]) -> None:
        self._settings = settings
        self._is_own = is_own
        self._outside = SharedSlots(MAX_OUTSIDE_REQUESTS)
        self._hosts: dict[str, Host] = {}
        self._sweep_at = _MAX_IDLE_HOSTS

    def of(self, url: str) -> Host:
        name = urls.site(url)
        known = self._hosts.get(name)
        if known and (known.is_own or not self._is_own(url)):
            return known
        if len(self._hosts) > self._sweep_at:
            self._forget_idle_hosts()
        host = self._hosts[name] = Host(name, self._settings, None if self._is_own(url) else self._outside)
        if known:  # it has just joined the site
            host.delay_seconds, host.not_before = known.delay_seconds, known.not_before
        return host

    def __iter__(self) -> Iterator[Host]:
        return iter(self._hosts.values())

    def longest_pause(self) -> tuple[str, float] | None:
        now = trio.current_time()
        seconds, name = max(
            ((host.not_before - now, host.name) for host in self if host.is_busy), default=(0.0, "")
        )
        return (name, seconds) if seconds > 0.5 else None

    def _forget_idle_hosts(self) -> None:
        now = trio.current_time()
        self._hosts = {
            host.name: host
            for host in self
            if host.is_own or host.is_busy or host.given_up or host.not_before > now
        }
        self._sweep_at = len(self._hosts) + _MAX_IDLE_HOSTS
