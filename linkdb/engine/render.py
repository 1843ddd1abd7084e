"""Asking under --render: a page is fetched as usual, rendered outside its host's slot, then parsed."""

import logging
from collections import Counter
from collections.abc import Callable

import trio

from linkdb import urls
from linkdb.browser.fetcher import BrowserFetcher, Load, Rendered
from linkdb.browser.process import TABS, Browser, find_chromium
from linkdb.engine.access import Access, Headers
from linkdb.engine.asker import Asker
from linkdb.engine.job import RAW, Job, Turn, Visit
from linkdb.engine.loads import Loads, response_of
from linkdb.engine.pool import Pool
from linkdb.engine.robots import Robots
from linkdb.engine.scope import Scope
from linkdb.extract.media import media_type
from linkdb.settings.options import Settings
from linkdb.store.codes import ANCHORS, PAGE
from linkdb.store.records import Content
from linkdb.store.writer import Writer
from linkdb.transport.base import FetchError, Request, Response

log = logging.getLogger("linkdb")

_MOST_NOTES = 5


async def with_browser(
    settings: Settings, scope: Scope, access: Access, pool: Pool, writer: Writer, nursery: trio.Nursery
) -> tuple[Asker, Robots]:
    """Starts the browser in `nursery`, or raises LinkdbError."""
    browser = Browser(
        find_chromium(settings.browser),
        user_agent=settings.user_agent,
        timeout=settings.timeout,
        max_size=settings.max_page_size,
    )
    await nursery.start(browser.keep_alive)
    asker = _RenderingAsker(settings, scope, access, pool, browser, writer.note)
    robots = Robots(settings, scope, access, asker, writer)
    asker.loads = Loads(settings, scope, asker, robots, nursery)
    return asker, robots


class _Page:
    """The fetcher of a page that is at hand, and the record of how its own requests fared."""

    def __init__(self, url: str, visit: Visit, cookies: Headers, loads: Loads, asker: Asker) -> None:
        self._url = url
        self._visit = visit
        self._cookies = cookies
        self._loads = loads
        self._asker = asker
        self._loading: Counter[str] = Counter()
        self.missed: str | None = None
        """The first thing that it asked for and did not get."""

    async def fetch(self, request: Request) -> Response:
        response = response_of(self._visit)
        if self._visit.answer.sniffed:
            _, charset = media_type(response.headers.get("content-type", ()))
            response.headers["content-type"] = ["text/html" + (f"; charset={charset}" if charset else "")]
        return response

    async def aclose(self) -> None:
        """It holds nothing open."""

    async def load(self, load: Load) -> Response:
        url = urls.without_credentials(load.request.url)
        self._loading[url] += 1
        try:
            response = await self._loads.load(load, self._cookies if self._is_home(url) else ())
        except FetchError as error:
            self._miss(url, error.detail)
            raise
        finally:
            self._loading -= Counter([url])
        if response.status >= 400:
            self._miss(url, str(response.status))
        return response

    def held_up(self) -> bool:
        """Whether it waits for --delay, a Crawl-delay or a Retry-After."""
        return any(self._asker.host(url).not_before > trio.current_time() for url in self._loading)

    def _is_home(self, url: str) -> bool:
        return urls.origin(url) == urls.origin(self._url)

    def _miss(self, url: str, why: str) -> None:
        log.debug("%s did not get %s: %s", self._url, url, why)
        # A script may have put a token in the query, and notes are stored.
        self.missed = self.missed or f"it did not get {url.partition('?')[0]} ({why})"


class _RenderingAsker(Asker):
    loads: Loads
    """Set once it is made, for which it needs this asker."""

    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        access: Access,
        pool: Pool,
        browser: Browser,
        note: Callable[[str], None],
    ) -> None:
        super().__init__(settings, scope, access, pool)
        self._browser = browser
        self._note = note
        self._notes = 0
        self._in_hand = trio.Semaphore(TABS + settings.concurrency)
        """Bounds the bodies that wait for a tab."""

    async def ask(self, url: str, read: int, extra: Headers = (), limit: int = 0) -> Visit:
        if not (read & PAGE or (read & ANCHORS and self._scope.is_internal(url))):
            return await super().ask(url, read, extra, limit)
        async with self._in_hand:
            visit = await super().ask(url, read | RAW, extra, limit)
            answer = visit.answer
            if not (answer.succeeded and answer.is_html) or answer.unread:
                return visit._replace(headers=None)
            if not self._scope.is_internal(url):  # where a target led, before the scope is known
                self._scope.join(url)
            page, request = _Page(url, visit, extra, self.loads, self), Request(url, page=True)
            try:
                response = await BrowserFetcher(page, self._browser, page.load, page.held_up).fetch(request)
            except FetchError as error:
                return Visit(answer._replace(unread=error.reason, detail=error.detail))
            job = Job(request, read, local=self._scope.is_local(url), given=response)
            parsed = await self.pool.run(job, Turn("", len(self.pool), 0), spread=True)
        assert parsed
        content = parsed.content
        if content and isinstance(response, Rendered):
            content = self._as_rendered(url, content, response, page.missed)
        return Visit(answer._replace(unread=parsed.answer.unread, detail=parsed.answer.detail), content)

    def _as_rendered(self, url: str, content: Content, response: Rendered, missed: str | None) -> Content:
        """A page with little in it is a shell only if it shows nothing, or its scripts were hindered."""
        late = None if response.settled else "it was still loading at --timeout"
        cause = missed or late or (response.error and "one of its scripts threw an error")
        shell = content.shell and bool(cause or response.blank)
        cause = cause or "its scripts showed nothing"
        if missed and not shell:
            self._note("some rendered pages did not get all that they asked for; -v lists those requests")
        if response.error:
            log.debug("%s threw %r", url, response.error)
        if (shell or late) and self._notes < _MOST_NOTES:
            self._notes += 1
            self._note(
                f"{url} stayed empty in the browser: {cause}" if shell else f"{url} may lack links: {late}"
            )
        if links := content.links:  # places in the rendered markup would point at nothing that can be edited
            nowhere: list[int | None] = [None] * len(links.lines)
            links = links._replace(lines=nowhere, columns=nowhere)
        return content._replace(shell=shell, links=links)
