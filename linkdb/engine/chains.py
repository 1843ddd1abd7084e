"""Follows redirects for as long as cookies make them one URL's own. The frontier shares the others."""

from collections.abc import Callable
from typing import NamedTuple

import trio

from linkdb.engine.access import Headers
from linkdb.engine.asker import Asker
from linkdb.engine.cookies import cookie_header, with_cookies
from linkdb.engine.job import TYPE, Visit
from linkdb.engine.reuse import Reuse
from linkdb.engine.robots import Robots
from linkdb.engine.scope import Scope
from linkdb.settings.options import Settings
from linkdb.store.codes import ANCHORS, LINKS, PAGE
from linkdb.store.records import Answer


class Hop(NamedTuple):
    url: str
    visit: Visit
    private: bool = False
    """Whether it was asked for with the cookies of this chain."""


class Chains:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        asker: Asker,
        robots: Robots,
        has_links_of: Callable[[str], bool],
    ) -> None:
        self._settings = settings
        self._scope = scope
        self._asker = asker
        self._robots = robots
        self._has_links_of = has_links_of
        self._reading: dict[str, list[trio.Event]] = {}
        self.reuse: Reuse | None = None

    async def follow(
        self,
        url: str,
        reading: Callable[[str], int],
        refusal: Callable[[str], str | None],
        *,
        to_the_end: bool = False,
        limit: int = 0,
    ) -> list[Hop]:
        """`reading` says what to take from a hop's body, and `refusal` why a hop is not to be requested.

        Record the result before the next checkpoint: that is what keeps a page from being read twice.
        """
        hops = [Hop(url, await self._step(url, reading(url), (), limit))]
        jar, private, anchors = None, False, 0
        asked: set[tuple[str, Headers]] = {(url, ())}
        while target := hops[-1].visit.answer.leads_to:
            last, visit, _ = hops[-1]
            url = self._scope.remap(target)
            jar = with_cookies(jar, last, visit) if self._settings.cookies else None
            # A twin's own answer would only point back here.
            private = private or jar is not None or self._scope.twin(url) is not None
            if not (private or to_the_end):
                break
            cookie = cookie_header(jar, url)
            if (url, cookie) in asked or len(hops) > self._settings.max_redirects:
                fault = "redirect-loop" if (url, cookie) in asked else "too-many-redirects"
                hops[-1] = hops[-1]._replace(visit=Visit(visit.answer._replace(fault=fault)))
                break
            asked.add((url, cookie))
            if visit.answer.fragment and self._settings.fragments:
                anchors = ANCHORS
            skip = refusal(url)
            visit = (
                Visit(Answer(fault=skip))
                if skip
                else await self._step(url, reading(url) | anchors, cookie, limit)
            )
            hops.append(Hop(url, visit, private))
        return hops

    async def _step(self, url: str, read: int, cookie: Headers, limit: int) -> Visit:
        if not read & LINKS:
            return await self._request(url, read, cookie, limit)
        # Several chains can arrive at one page. The first reads it.
        while url in self._reading:
            self._reading[url].append(done := trio.Event())
            await done.wait()
        self._reading[url] = []
        visit = await self._request(url, TYPE if self._has_links_of(url) else read, cookie, limit)
        for waiting in self._reading.pop(url):
            waiting.set()
        return visit

    async def _request(self, url: str, read: int, cookie: Headers, limit: int) -> Visit:
        if self._scope.is_local(url):
            return await self._asker.ask(url, read, limit=limit)
        reuse = None if cookie or limit else self.reuse
        # A target is not yet known to be part of the site, but only the site's URLs are read as pages.
        outside = reuse and not read & (PAGE | TYPE) and not self._scope.is_internal(url)
        if reuse and outside and (young := reuse.young_success(url, read)):
            return young
        verdict = await self._robots.judge(url)
        if verdict.fault:
            return Visit(verdict)
        visit = await (reuse.ask(url, read) if reuse else self._asker.ask(url, read, cookie, limit))
        return Visit(visit.answer._replace(allowed=verdict.allowed), *visit[1:])
