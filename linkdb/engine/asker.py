"""Asks for one URL until there is an answer worth keeping: in its host's turn, confirmed and retried."""

import logging
import time
from collections import Counter
from typing import Protocol

import trio

from linkdb import urls
from linkdb.engine import retry
from linkdb.engine.access import Access, Headers
from linkdb.engine.hosts import MOST_REFUSALS, Host, Hosts
from linkdb.engine.job import TYPE, Job, Turn, Visit
from linkdb.engine.pool import Pool
from linkdb.engine.scope import Scope
from linkdb.settings.options import Settings
from linkdb.store.codes import PAGE
from linkdb.store.records import Answer
from linkdb.transport.base import Request

log = logging.getLogger("linkdb")


class Watch(Protocol):
    """Told of each answer from one of the site's hosts."""

    async def clear(self, host: Host) -> None:
        """Wait while the host is down."""

    async def voids(self, host: Host, answer: Answer) -> bool:
        """Whether the answer came during an outage, and counts for nothing."""


class Asker:
    def __init__(self, settings: Settings, scope: Scope, access: Access, pool: Pool) -> None:
        self._retries = settings.retries
        self._scope = scope
        self._access = access
        self.pool = pool
        self.hosts = Hosts(settings.concurrency, settings.external_concurrency, settings.delay)
        self.watch: Watch | None = None
        self.requests: Counter[str] = Counter()
        """By origin, since the caller last emptied it."""

    def host(self, url: str) -> Host:
        site = urls.site(url)
        inside = site in self._scope.sites or (not self._scope.targets and self._access.typed(url))
        return self.hosts.get(site, internal=inside)

    async def ask(self, url: str, read: int, extra: Headers = (), limit: int = 0) -> Visit:
        """With nothing to read, HEAD goes first."""
        method = "GET" if read else "HEAD"
        if self._scope.is_local(url):
            job = Job(Request(url, method), read, limit, local=True)
            visit = await self.pool.run(job, Turn("", len(self.pool), 0), spread=True)
            assert visit
            return visit
        host = self.host(url)
        watch = self.watch if host.name in self._scope.sites else None
        tries = 0
        while True:
            request = self._access.request(url, method, extra, page=bool(read & PAGE))
            visit = await self.once(host, Job(request, read, limit), tries, watch)
            answer = visit.answer
            if host.is_left_alone and answer.status is None:
                return visit
            if method == "HEAD" and answer.fault != "rate-limited" and retry.needs_confirming(answer):
                method, tries = "GET", tries + (answer.fault == "timeout")
            elif watch and await watch.voids(host, answer):
                tries = 0
            elif tries < self._retries and retry.is_transient(answer):
                host.troubled = True
                if visit.retry_after is None:
                    await trio.sleep(retry.back_off(tries))
                tries += 1
            else:
                return visit

    async def probe(self, url: str) -> Answer:
        """One GET, whether or not its host is thought to be down."""
        return (await self.once(self.host(url), Job(self._access.request(url, "GET"), TYPE), 0, None)).answer

    async def once(self, host: Host, job: Job, tries: int, watch: Watch | None) -> Visit:
        visit = None
        while visit is None:
            if watch:
                await watch.clear(host)
            if host.is_left_alone:
                detail = f"not asked, after {MOST_REFUSALS} such answers in a row from its host"
                return Visit(Answer(fault=host.refusal, detail=detail, at=int(time.time())))
            if host.gap:
                await self.pool.started()
            turn = await host.enter()
            visit = await self.pool.run(job, turn, spread=not host.outside)
            host.leave(visit.answer.ms if visit and not visit.pushes_back else None)
        answer = visit.answer
        self.requests[urls.origin(job.request.url)] += answer.fault != "private-address"
        log.debug("%s %s %s", job.request.method, job.request.url, answer.status or answer.fault)
        if not visit.pushes_back:
            if answer.fault == "timeout":
                host.refused("timeout")
            else:
                host.refusals = 0
            return visit
        if turn.epoch == host.epoch:
            self.recall(host)
        return self._heed(host, visit, tries)

    def recall(self, host: Host) -> None:
        """Take back the host's jobs that workers have not started."""
        self.pool.hold(host.name, host.epoch)
        host.epoch = self.hosts.next_epoch()

    def _heed(self, host: Host, visit: Visit, tries: int) -> Visit:
        """Pause the host for as long as it asks. `retry_after` stays set only if that was done."""
        answer = visit.answer
        wait = retry.retry_after(visit.retry_after, time.time()) if retry.is_transient(answer) else None
        if wait is None and answer.status != 429:
            return visit._replace(retry_after=None)
        host.refused("rate-limited")
        if wait is not None and wait > retry.LONGEST_RETRY_AFTER:
            detail = f"Retry-After asks for {wait:,.0f} s"
            return Visit(answer._replace(fault="rate-limited", detail=detail))
        wait = max(wait or 0, retry.back_off(tries))
        host.pause(wait)
        return visit._replace(retry_after=str(wait))
