"""Answers the requests of rendered pages, under the rules that hold for the crawl's own."""

import trio
from cachetools import LRUCache

from linkdb import urls
from linkdb.browser.fetcher import Load
from linkdb.client import failures
from linkdb.client.cookies import Jar
from linkdb.client.query import Query, Result, Site, Step, Take
from linkdb.settings.options import Settings
from linkdb.transport.base import FetchError, Response

_CACHE_BYTES, _ENTRY_BYTES = 64 << 20, 4096
_NOT_PASSED_ON = ("user-agent", "accept-encoding", "host", "connection", "sec-", "if-", "proxy-")

_Key = tuple[str, str | None]
"""A URL and the Origin that asked, which a CORS answer depends on."""


def response_of(result: Result) -> Response:
    assert result.answer.status and result.headers is not None
    fields = [(name, value) for name, values in result.headers.items() for value in values]
    return Response(result.answer.status, fields, result.body)


class Loads:
    def __init__(self, settings: Settings, site: Site, ask: Step, nursery: trio.Nursery) -> None:
        self._site = site
        self._ask = ask
        self._nursery = nursery
        self._max_bytes = settings.max_page_size
        self._withheld = _NOT_PASSED_ON if settings.cookies else (*_NOT_PASSED_ON, "cookie")
        self._cache: LRUCache[_Key, Result] = LRUCache(
            _CACHE_BYTES, lambda result: _ENTRY_BYTES + len(result.body)
        )
        self._fetching: dict[_Key, trio.Event] = {}

    async def load(self, load: Load, jar: Jar | None) -> Response:
        """One hop: the browser follows a redirect by asking again. Raises FetchError."""
        url = self._permitted(load)
        sent = {name.lower(): value for name, value in load.request.headers}
        headers = tuple(field for field in sent.items() if not field[0].startswith(self._withheld))
        key = (url, sent.get("origin")) if load.static else None
        if key and key in self._fetching:
            await self._fetching[key].wait()
        result = self._cache.get(key) if key else None
        if result is None:
            result = await self._fetched(
                Query(url, Take.BYTES | Take.RAW, headers, jar, self._max_bytes), key
            )
        if reason := result.answer.error or result.answer.body_error:
            raise FetchError(reason, reason)
        return response_of(result)

    def _permitted(self, load: Load) -> str:
        if load.request.method not in ("GET", "HEAD"):
            raise FetchError("excluded", f"{load.request.method} is never sent")
        url = urls.normalise(urls.without_credentials(load.request.url))
        if url is None or not url.startswith(urls.WEB):
            raise FetchError("invalid-url", "invalid-url")
        url = self._site.stored_form(url)
        if refusal := self._site.refusal(url):
            raise FetchError(refusal, refusal)
        return url

    async def _fetched(self, query: Query, key: _Key | None) -> Result:
        """The request outlives a page that stops waiting for it, as other pages may want its answer."""
        done, results = trio.Event(), []
        if key:
            self._fetching[key] = done

        async def fetch() -> None:
            results.append(result := await self._ask(query))
            if key:
                self._fetching.pop(key, None)
                if _is_for_all(result) and len(result.body) < _CACHE_BYTES // 2:
                    self._cache[key] = result
            done.set()

        self._nursery.start_soon(fetch)
        await done.wait()
        return results[0]


def _is_for_all(result: Result) -> bool:
    """Whether the next page would get the same answer, whatever its cookies."""
    headers = result.headers or {}
    return not (
        failures.is_transient(result.answer)
        or "set-cookie" in headers
        or any("cookie" in value.lower() for value in headers.get("vary", ()))
    )
