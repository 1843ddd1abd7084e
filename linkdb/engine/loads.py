"""Answers the requests of rendered pages, under the rules that hold for the crawl's own."""

from collections import OrderedDict

import trio

from linkdb import urls
from linkdb.browser.fetcher import Load
from linkdb.engine import retry
from linkdb.engine.access import Headers
from linkdb.engine.asker import Asker
from linkdb.engine.job import BYTES, RAW, Visit
from linkdb.engine.robots import Robots
from linkdb.engine.scope import Scope, remapped
from linkdb.settings.options import Settings
from linkdb.transport.base import FetchError, Response

_CACHE_BYTES, _ENTRY_BYTES = 64 << 20, 4096
_NOT_PASSED_ON = ("user-agent", "accept-encoding", "host", "connection", "sec-", "if-", "proxy-")

_Key = tuple[str, str | None]
"""A URL and the Origin that asked, which a CORS answer depends on."""


def response_of(visit: Visit) -> Response:
    assert visit.answer.status and visit.headers is not None
    fields = [(name, value) for name, values in visit.headers.items() for value in values]
    return Response(visit.answer.status, fields, visit.body)


class Loads:
    def __init__(
        self, settings: Settings, scope: Scope, asker: Asker, robots: Robots, nursery: trio.Nursery
    ) -> None:
        self._settings = settings
        self._scope = scope
        self._asker = asker
        self._robots = robots
        self._nursery = nursery
        typed = [urls.normalise(target) for target in settings.targets]
        self._target_sites = {
            urls.site(remapped(urls.without_credentials(url), settings)) for url in typed if url
        }
        self._withheld = _NOT_PASSED_ON if settings.cookies else (*_NOT_PASSED_ON, "cookie")
        self._cache: OrderedDict[_Key, Visit] = OrderedDict()
        self._cached_bytes = 0
        self._fetching: dict[_Key, trio.Event] = {}

    async def load(self, load: Load, cookies: Headers) -> Response:
        """One hop: the browser follows a redirect by asking again. Raises FetchError."""
        url = self._permitted(load)
        sent = {name.lower(): value for name, value in load.request.headers}
        headers = (*cookies, *(field for field in sent.items() if not field[0].startswith(self._withheld)))
        key = (url, sent.get("origin")) if load.static else None
        if key and key in self._fetching:
            await self._fetching[key].wait()
        if key and key in self._cache:
            self._cache.move_to_end(key)
            visit = self._cache[key]
        else:
            visit = await self._fetched(url, headers, key)
        if fault := visit.answer.fault or visit.answer.unread:
            raise FetchError(fault, fault)
        return response_of(visit)

    def _permitted(self, load: Load) -> str:
        if load.request.method not in ("GET", "HEAD"):
            raise FetchError("excluded", f"{load.request.method} is never sent")
        url = urls.normalise(urls.without_credentials(load.request.url))
        if url is None or not url.startswith(urls.WEB):
            raise FetchError("invalid-url", "invalid-url")
        url = self._scope.remap(url.partition("#")[0])
        if not self._scope.targets and urls.site(url) in self._target_sites:
            self._scope.join(url)  # one target's page asks of another, which has not answered yet
        if refusal := self._scope.place(url).refusal:
            raise FetchError(refusal, refusal)
        return url

    async def _fetched(self, url: str, headers: Headers, key: _Key | None) -> Visit:
        """The request outlives a page that stops waiting for it, as it has a host's slot to give back."""
        done, visits = trio.Event(), []
        if key:
            self._fetching[key] = done

        async def fetch() -> None:
            visits.append(await self._ask(url, headers))
            if key:
                self._fetching.pop(key, None)
                self._keep(key, visits[0])
            done.set()

        self._nursery.start_soon(fetch)
        await done.wait()
        return visits[0]

    async def _ask(self, url: str, headers: Headers) -> Visit:
        if not self._scope.is_local(url) and (verdict := await self._robots.judge(url)).fault:
            return Visit(verdict)
        return await self._asker.ask(url, BYTES | RAW, headers, self._settings.max_page_size)

    def _keep(self, key: _Key, visit: Visit) -> None:
        if key in self._cache or not _is_for_all(visit):
            return
        self._cache[key] = visit
        self._cached_bytes += _ENTRY_BYTES + len(visit.body)
        while self._cached_bytes > _CACHE_BYTES:
            self._cached_bytes -= _ENTRY_BYTES + len(self._cache.popitem(last=False)[1].body)


def _is_for_all(visit: Visit) -> bool:
    """Whether the next page would get the same answer, whatever its cookies."""
    headers = visit.headers or {}
    return not (
        retry.is_transient(visit.answer)
        or "set-cookie" in headers
        or any("cookie" in value.lower() for value in headers.get("vary", ()))
    )
