"""Fetches each origin's robots.txt before anything else there, and judges URLs by it (RFC 9309)."""

import time
from dataclasses import dataclass
from datetime import datetime

import trio

from linkdb import urls
from linkdb.engine.access import Access
from linkdb.engine.asker import Asker
from linkdb.engine.cookies import cookie_header, with_cookies
from linkdb.engine.job import BYTES, Visit
from linkdb.engine.scope import Scope
from linkdb.extract.robots import MAX_SIZE, Rules
from linkdb.settings.options import Settings
from linkdb.store.records import Answer
from linkdb.store.writer import RobotsRow, Writer, now

LONGEST_CRAWL_DELAY = 30

_MOST_REDIRECTS = 5  # section 2.3.1.2
_LIFE, _LIFE_OF_FAILURE = 86400, 600  # section 2.4 for the first
_CACHED = 500
_USABLE = ("found", "missing")


@dataclass(frozen=True)
class _Policy:
    row: RobotsRow
    rules: Rules | None
    expires: float


class Robots:
    def __init__(
        self, settings: Settings, scope: Scope, access: Access, asker: Asker, writer: Writer
    ) -> None:
        self._settings = settings
        self._scope = scope
        self._access = access
        self._asker = asker
        self._writer = writer
        self._started = now()
        self._policies: dict[str, _Policy] = {}
        self._fetching: dict[str, trio.Event] = {}

    async def judge(self, url: str) -> Answer:
        """An answer with a fault if `url` is not to be requested. `allowed` is what the rules say."""
        origin = urls.origin(url)
        policy = self._policies.get(origin)
        if policy is None or policy.expires < time.time():
            policy = await self._policy(origin)
        row = policy.row
        if row.outcome == "ignored":
            return _UNJUDGED
        if row.outcome not in _USABLE:
            return Answer(fault=row.outcome, detail=row.detail, at=int(time.time()))
        if row.crawl_delay and (host := self._asker.host(url)).gap < row.crawl_delay:
            host.gap = row.crawl_delay
            host.pause(row.crawl_delay)
        return _ALLOWED if policy.rules is None or policy.rules.allows(url) else _FORBIDDEN

    async def sitemaps(self, origin: str) -> list[str]:
        policy = await self._policy(origin)
        rules = (
            self._read(await self._fetch(origin)).rules if policy.row.outcome == "ignored" else policy.rules
        )
        return rules.sitemaps if rules else []

    async def _policy(self, origin: str) -> _Policy:
        while origin in self._fetching:
            await self._fetching[origin].wait()
        if (policy := self._policies.get(origin)) and policy.expires >= time.time():
            return policy
        row = self._writer.robots(origin)
        policy = self._read(row) if row else None
        # A failure of an earlier run says nothing of this one.
        if (
            not policy
            or policy.expires < time.time()
            or (policy.row.outcome not in _USABLE and policy.row.checked_at < self._started)
        ):
            self._fetching[origin] = trio.Event()
            if self._access.ignores_robots(origin):
                row = RobotsRow(origin, None, "ignored", None, None, None, now())
            else:
                row = await self._fetch(origin)
            if policy and policy.row.outcome in _USABLE and row.outcome not in (*_USABLE, "crawl-delay"):
                row = policy.row._replace(checked_at=now())  # section 2.4: the old rules serve meanwhile
            self._writer.save_robots(row)
            policy = self._read(row)
            self._fetching.pop(origin).set()
        if len(self._policies) >= _CACHED:
            del self._policies[next(iter(self._policies))]
        self._policies[origin] = policy
        return policy

    def _read(self, row: RobotsRow) -> _Policy:
        rules = Rules(row.body.encode(), self._settings.user_agent) if row.body else None
        life = _LIFE if row.outcome in (*_USABLE, "ignored", "crawl-delay") else _LIFE_OF_FAILURE
        return _Policy(row, rules, datetime.fromisoformat(row.checked_at).timestamp() + life)

    async def _fetch(self, origin: str) -> RobotsRow:
        url, hops, jar = f"{origin}/robots.txt", 0, None
        while True:
            visit = await self._asker.ask(url, BYTES, cookie_header(jar, url), MAX_SIZE + 1)
            jar = with_cookies(jar, url, visit) if self._settings.cookies else None
            target = visit.answer.leads_to
            followed = target and target.startswith(urls.WEB) and not self._scope.excludes(target)
            if hops == _MOST_REDIRECTS or not target or not followed:
                return self._row(origin, visit, redirected=hops > 0)
            url, hops = target, hops + 1

    def _row(self, origin: str, visit: Visit, *, redirected: bool) -> RobotsRow:
        answer = visit.answer
        status, outcome, detail, delay, body = answer.status, "missing", None, None, None
        if status is None:
            unreachable = not redirected and answer.fault != "rate-limited"
            outcome, detail = (
                answer.fault if unreachable and answer.fault else "robots-unavailable",
                answer.detail,
            )
        elif status == 429 or status >= 500 or (status in (401, 403) and self._settings.robots == "strict"):
            outcome, detail = "robots-unavailable", f"robots.txt answered {status}"
        elif answer.unread in ("truncated", "unreadable"):
            outcome, detail = "robots-unavailable", f"robots.txt: {answer.detail}"
        elif answer.succeeded:
            rules = Rules(visit.body, self._settings.user_agent)
            # Many sites answer every path with a page, and page bodies are not stored.
            if not answer.is_html or any(word in rules.text.lower() for word in ("user-agent:", "sitemap:")):
                outcome, delay, body = "found", rules.crawl_delay, urls.without_passwords(rules.text)
            if delay and delay > LONGEST_CRAWL_DELAY:
                outcome, detail = "crawl-delay", f"robots.txt asks for {delay:g} s between requests"
        return RobotsRow(origin, status, outcome, detail, delay, body, now())


_UNJUDGED, _ALLOWED, _FORBIDDEN = Answer(), Answer(allowed=True), Answer(fault="robots", allowed=False)
