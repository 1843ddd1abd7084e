"""The last step of the client: one request in its host's turn, and the extraction of its body."""

import logging
import time
from collections import Counter

import trio

from linkdb import urls
from linkdb.client import failures
from linkdb.client.credentials import Credentials
from linkdb.client.hosts import Host
from linkdb.client.query import Query, Result, Site, Take
from linkdb.client.receive import Reception, redirect_fields
from linkdb.extract.content import Body, Unread
from linkdb.settings.options import Settings
from linkdb.store.records import Answer
from linkdb.transport.base import Fetcher, FetchError, Request, Response
from linkdb.transport.web import web_fetcher
from linkdb.workers.pool import Pool

log = logging.getLogger("linkdb")

KEPT_HEADERS = frozenset(
    {
        *("cache-control", "expires", "pragma", "vary", "content-encoding", "content-language"),
        *("x-robots-tag", "link"),
        *("content-security-policy", "content-security-policy-report-only", "strict-transport-security"),
        *("x-content-type-options", "x-frame-options", "referrer-policy", "permissions-policy"),
        *("cross-origin-embedder-policy", "cross-origin-opener-policy", "cross-origin-resource-policy"),
    }
)
"""The site's response headers that are stored, beside ETag and Last-Modified. None of them is a secret."""
_MAX_HEADER_LENGTH = 8192
_TOKEN_UNKNOWN = Answer(error="action", detail="its token is not stored, and this run has not seen it")


class Sender:
    def __init__(self, settings: Settings, site: Site, credentials: Credentials, pool: Pool) -> None:
        self._settings = settings
        self._site = site
        self._credentials = credentials
        self._pool = pool
        # A folder may have no use for the web, which is slow to import.
        self._web = web_fetcher(settings) if site.local is None or settings.fetcher else None
        self.requests: Counter[str] = Counter()
        """By origin, since the caller last emptied it."""

    async def aclose(self) -> None:
        for fetcher in (self._web, self._site.local):
            if fetcher:
                await fetcher.aclose()

    async def read_local(self, query: Query) -> Result:
        assert self._site.local
        request = Request(query.url, "GET" if query.take else "HEAD")
        return await self.extracted(*await self._exchange(self._site.local, request, query, is_local=True))

    async def send(
        self, host: Host, query: Query, method: str, retries_so_far: int, *, probe: bool = False
    ) -> Result:
        if (url := self._credentials.reveal(query.url)) is None:
            return Result(_TOKEN_UNKNOWN)
        web = self._web = self._web or web_fetcher(self._settings)
        async with host.slot(despite_outage=probe):
            if host.given_up:
                return Result(host.given_up)
            await self._pool.wait_for_room()
            method = "GET" if host.hangs_on_head else method
            request = self._credentials.request(
                query, url, method, own_host=host.is_own, page=Take.PAGE in query.take
            )
            sent_at = trio.current_time()
            result, body = await self._within_timeout(web, request, query)
            host.hangs_on_head |= method == "HEAD" and result.answer.error == "timeout"
            result = host.observe(query.url, result, sent_at, retries_so_far)
        answer = result.answer
        self.requests[urls.origin(query.url)] += answer.error != "private-address"
        log.debug("%s %s %s", method, query.url, answer.status or answer.error)
        return await self.extracted(result, body)

    async def extracted(self, result: Result, body: Body | None) -> Result:
        """The result with the content of its body, and with what that shows the answer to be."""
        if body is None:
            return result
        answer, content = result.answer, await self._pool.extract(body)
        if isinstance(content, Unread):
            return result._replace(answer=answer._replace(body_error=content.reason, detail=content.detail))
        if content.wall:
            return Result(answer._replace(error="challenge", detail=content.wall))
        if stub := content.stub:
            location = self._hidden(urls.without_credentials(stub.href))
            answer = answer._replace(permanent=stub.seconds == 0, **redirect_fields(location))
        return Result(answer, content, result.cookies)

    async def _within_timeout(
        self, web: Fetcher, request: Request, query: Query
    ) -> tuple[Result, Body | None]:
        seconds = self._settings.timeout
        while True:
            blocked_before = self._pool.seconds_here
            with trio.move_on_after(seconds):
                return await self._exchange(web, request, query, is_local=False)
            # If this process was busy extracting for much of that time, the server never had its chance.
            if self._pool.seconds_here - blocked_before < seconds / 2:
                detail = f"no whole answer within {seconds:g} s"
                return Result(Answer(error="timeout", detail=detail, at=int(time.time()))), None

    async def _exchange(
        self, fetcher: Fetcher, request: Request, query: Query, *, is_local: bool
    ) -> tuple[Result, Body | None]:
        started = time.perf_counter()
        try:
            response = await fetcher.fetch(request)
            try:
                reception = Reception(query, self._settings, response, is_local=is_local)
                answer = await reception.answer(request.method, started)
            finally:
                await response.aclose()
        except FetchError as error:
            reason = "protocol" if error.reason in ("truncated", "unreadable") else error.reason
            detail = self._credentials.hide_in_text(error.detail)
            return Result(Answer(None, reason, detail, error.inconclusive, at=int(time.time()))), None
        if answer.location and self._credentials.places:
            hidden = answer.detail and self._credentials.hide_in_text(answer.detail)
            answer = answer._replace(detail=hidden, **redirect_fields(self._hidden(answer.location)))
        if not is_local and self._site.is_own_host(query.url):
            answer = answer._replace(headers=self._kept_headers(response))
        retry_after = None
        if "retry-after" in response.headers and failures.is_transient(answer):
            retry_after = failures.retry_after_seconds(response.header("retry-after"), time.time())
        headers = response.headers if Take.RAW in query.take else None
        result = Result(
            answer, None, response.headers.get("set-cookie", ()), retry_after, reception.bytes, headers
        )
        return result, None if answer.error else reception.body

    def _hidden(self, location: str) -> str:
        url, mark, fragment = location.partition("#")
        return self._credentials.hide(url) + self._credentials.hide_in_text(mark + fragment)

    def _kept_headers(self, response: Response) -> tuple[tuple[str, str], ...]:
        return tuple(
            (name, self._credentials.hide_in_text(urls.without_passwords(value))[:_MAX_HEADER_LENGTH])
            for name in sorted(KEPT_HEADERS.intersection(response.headers))
            for value in response.headers[name]
        )
