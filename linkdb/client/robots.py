"""Fetches each origin's robots.txt before anything else there, and judges URLs by it (RFC 9309)."""

import time
from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import trio
from cachetools import LRUCache

from linkdb import urls
from linkdb.client.credentials import Credentials
from linkdb.client.hosts import Hosts
from linkdb.client.query import Query, Result, Site, Step, Take
from linkdb.client.redirects import Redirects
from linkdb.settings.options import Settings
from linkdb.store import history
from linkdb.store.records import Answer, RobotsRow
from linkdb.store.writer import Writer, now

if TYPE_CHECKING:
    from linkdb.extract.robots import Rules

MAX_CRAWL_DELAY_SECONDS = 30

_MAX_REDIRECTS = 5  # section 2.3.1.2
_MAX_BYTES = 500 * 1024 + 1  # section 2.5, and a byte that shows whether there is more
_LIFE_SECONDS = 86400  # section 2.4
_FAILURE_LIFE_SECONDS = 5
_ORIGINS_KEPT = 500
_USABLE = ("found", "missing")
_LASTING = (*_USABLE, "ignored", "crawl-delay")


class _Policy(NamedTuple):
    row: RobotsRow
    rules: "Rules | None"
    expires: float
    """By trio's clock."""


class Robots:
    def __init__(
        self,
        settings: Settings,
        site: Site,
        credentials: Credentials,
        hosts: Hosts,
        ask: Step,
        writer: Writer,
    ) -> None:
        self._settings = settings
        self._site = site
        self._credentials = credentials
        self._hosts = hosts
        self._redirects = Redirects(ask, site, _MAX_REDIRECTS, use_cookies=settings.cookies)
        self._writer = writer
        self._policies: LRUCache[str, _Policy] = LRUCache(_ORIGINS_KEPT)
        self._locks: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)

    def guard(self, ask: Step) -> Step:
        """The step that asks only for what robots.txt allows."""

        async def guarded(query: Query) -> Result:
            if self._site.is_local(query.url):
                return await ask(query)
            row, rules, _ = await self._policy(urls.origin(query.url), query.last_try)
            if row.outcome == "ignored":
                return await ask(query)
            if row.outcome not in _USABLE:
                return Result(Answer(error=row.outcome, detail=row.detail, at=int(time.time())))
            if rules and not rules.allows(query.url):
                return Result(Answer(error="robots", allowed=False))
            if row.crawl_delay and (host := self._hosts.of(query.url)).delay_seconds < row.crawl_delay:
                host.delay_seconds = row.crawl_delay
                host.pause(row.crawl_delay)
            result = await ask(query)
            return Result(result.answer._replace(allowed=True), *result[1:])

        return guarded

    async def sitemaps(self, origin: str) -> list[str]:
        row, rules, _ = await self._policy(origin, False)
        if row.outcome == "ignored":
            rules = self._read(await self._fetch(origin, False)).rules
        return rules.sitemaps if rules else []

    def forget_failures(self) -> None:
        for origin in [
            origin for origin, policy in self._policies.items() if policy.row.outcome not in _LASTING
        ]:
            del self._policies[origin]

    async def _policy(self, origin: str, last_try: bool) -> _Policy:
        if (policy := self._policies.get(origin)) and trio.current_time() < policy.expires:
            return policy
        async with (lock := self._locks[origin]):
            if not (policy := self._policies.get(origin)) or trio.current_time() >= policy.expires:
                policy = self._policies[origin] = await self._load(origin, last_try)
        if not lock.locked():
            self._locks.pop(origin, None)
        return policy

    async def _load(self, origin: str, last_try: bool) -> _Policy:
        stored = self._writer.robots(origin)
        if (
            stored
            and stored.outcome in _LASTING
            and (policy := self._read(stored)).expires > trio.current_time()
        ):
            if stored.status is not None and stored.checked_at >= history.started_at(self._writer.db):
                self._hosts.of(origin).answering_origins.add(origin)
            return policy
        if self._is_ignored(origin):
            row = RobotsRow(origin, None, "ignored", None, None, None, now())
        else:
            row = await self._fetch(origin, last_try)
        if stored and stored.outcome in _USABLE and row.outcome not in _LASTING:
            row = stored._replace(checked_at=now())  # section 2.4: the old rules serve meanwhile
        self._writer.save_robots(row)
        return self._read(row)

    def _is_ignored(self, origin: str) -> bool:
        host = urls.site(origin)
        names = {name.removeprefix("www.") for name in self._settings.robots_ignore}
        if not names.isdisjoint(name.removeprefix("www.") for name in (host, host.rpartition(":")[0])):
            return True
        return self._settings.robots == "ignore" and self._credentials.is_typed_or_www(origin)

    def _read(self, row: RobotsRow) -> _Policy:
        rules = self._rules(row.body.encode()) if row.body else None
        age = time.time() - datetime.fromisoformat(row.checked_at).timestamp()
        life = _LIFE_SECONDS - age if row.outcome in _LASTING else _FAILURE_LIFE_SECONDS
        return _Policy(row, rules, trio.current_time() + life)

    def _rules(self, body: bytes) -> "Rules":
        from linkdb.extract.robots import Rules

        return Rules(body, self._settings.user_agent)

    async def _fetch(self, origin: str, last_try: bool) -> RobotsRow:
        def next_hop(url: str, _: Answer) -> Take | str:
            return (self._site.exclusion(url) or Take.BYTES) if url.startswith(urls.WEB) else "scheme"

        query = Query(f"{origin}/robots.txt", Take.BYTES, max_bytes=_MAX_BYTES, last_try=last_try)
        hops = await self._redirects.follow(query, next_hop, to_the_end=True)
        # A redirect that was not followed stands as the answer, which means that there are no rules.
        result = next(hop.result for hop in reversed(hops) if hop.result.answer.at)
        return self._row(origin, result, redirected=len(hops) > 1)

    def _row(self, origin: str, result: Result, *, redirected: bool) -> RobotsRow:
        answer = result.answer
        status, outcome, detail, delay, body = answer.status, "missing", None, None, None
        if status is None:
            outcome, detail = "robots-unavailable", f"robots.txt: {answer.detail}"
            if answer.error and not redirected and self._is_of_whole_host(origin, answer):
                outcome, detail = answer.error, answer.detail or ""
        elif status == 429 or status >= 500 or (status in (401, 403) and self._settings.robots == "strict"):
            outcome, detail = "robots-unavailable", f"robots.txt answered {status}"
        elif answer.body_error in ("truncated", "unreadable"):
            outcome, detail = "robots-unavailable", f"robots.txt: {answer.detail}"
        elif answer.succeeded:
            rules = self._rules(result.body)
            # Many sites answer every path with a page, and page bodies are not stored.
            if not answer.is_html or any(word in rules.text.lower() for word in ("user-agent:", "sitemap:")):
                outcome, delay = "found", rules.crawl_delay
                body = self._credentials.hide_in_text(urls.without_passwords(rules.text))
            if delay and delay > MAX_CRAWL_DELAY_SECONDS:
                outcome, detail = "crawl-delay", f"robots.txt asks for {delay:g} s between requests"
        return RobotsRow(origin, status, outcome, detail, delay, body, now())

    def _is_of_whole_host(self, origin: str, failure: Answer) -> bool:
        """Whether any URL there would fail so, as with an unknown name. A hang-up may be this file's."""
        if failure.error == "timeout":
            return not self._site.is_own_host(origin)  # on another site, that fails no link
        return not failure.inconclusive and failure.error not in ("protocol", "rate-limited")
