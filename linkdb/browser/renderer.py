"""The client's step under --render: fetch a page, render it outside its host's slot, then read it."""

import logging
from collections import Counter
from collections.abc import Callable

import orjson
import trio

from linkdb import tokens, urls
from linkdb.browser.fetcher import BrowserFetcher, Load, Rendered
from linkdb.browser.loads import Loads, response_of
from linkdb.browser.process import TABS, Browser, find_chromium
from linkdb.client.client import Render
from linkdb.client.hosts import Hosts
from linkdb.client.query import Query, Result, Site, Step, Take
from linkdb.client.sender import Sender
from linkdb.extract.content import Body, Content
from linkdb.extract.media import media_type
from linkdb.settings.options import Settings
from linkdb.transport.base import FetchError, Request, Response

log = logging.getLogger("linkdb")

_MAX_NOTES = 5


async def start_browser(
    settings: Settings, site: Site, sender: Sender, note: Callable[[str], None], nursery: trio.Nursery
) -> Render:
    """Starts the browser in `nursery`, or raises LinkdbError."""
    browser = Browser(
        find_chromium(settings.browser),
        user_agent=settings.user_agent,
        timeout=settings.timeout,
        max_size=settings.max_page_size,
        sandbox=settings.browser_sandbox,
    )
    await nursery.start(browser.keep_alive)

    def render(ask: Step, ask_for_load: Step, hosts: Hosts) -> Step:
        loads = Loads(settings, site, ask_for_load, nursery)
        return _Renderer(settings, site, ask, sender, browser, loads, hosts, note).ask

    return render


class _Page:
    """The fetcher of a page that is at hand, and the record of how its own requests fared."""

    def __init__(self, query: Query, result: Result, loads: Loads, hosts: Hosts) -> None:
        self._query = query
        self._result = result
        self._loads = loads
        self._hosts = hosts
        self._loading: Counter[str] = Counter()
        self.missed: str | None = None
        """The first thing that it asked for and did not get."""

    async def fetch(self, request: Request) -> Response:
        response = response_of(self._result)
        if self._result.answer.sniffed:
            _, charset = media_type(response.headers.get("content-type", ()))
            response.headers["content-type"] = ["text/html" + (f"; charset={charset}" if charset else "")]
        return response

    async def aclose(self) -> None:
        """It holds nothing open."""

    async def load(self, load: Load) -> Response:
        url = urls.without_credentials(load.request.url)
        self._loading[url] += 1
        try:
            response = await self._loads.load(load, self._query.jar)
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
        return any(self._hosts.of(url).not_before > trio.current_time() for url in self._loading)

    def _miss(self, url: str, why: str) -> None:
        url = url.partition("?")[0]  # a script may have put a token in the query
        log.debug("%s did not get %s: %s", self._query.url, url, why)
        self.missed = self.missed or f"it did not get {url} ({why})"


class _Renderer:
    def __init__(
        self,
        settings: Settings,
        site: Site,
        ask: Step,
        sender: Sender,
        browser: Browser,
        loads: Loads,
        hosts: Hosts,
        note: Callable[[str], None],
    ) -> None:
        self._site = site
        self._ask = ask
        self._sender = sender
        self._browser = browser
        self._loads = loads
        self._hosts = hosts
        self._note = note
        self._notes = 0
        self._in_hand = trio.Semaphore(TABS + settings.concurrency)
        """Bounds the bodies that wait for a tab."""

    async def ask(self, query: Query) -> Result:
        url, take = query.url, query.take
        if not (take & Take.PAGE or (take & Take.ANCHORS and self._site.is_internal(url))):
            return await self._ask(query)
        async with self._in_hand:
            plain = await self._ask(query._replace(take=take | Take.RAW))
            answer = plain.answer
            if not (answer.succeeded and answer.is_html) or answer.body_error or plain.content:
                return plain
            if not self._site.is_internal(url):  # where a target led, before the scope is known
                self._site.join(url)
            page = _Page(query, plain, self._loads, self._hosts)
            try:
                fetcher = BrowserFetcher(page, self._browser, page.load, page.held_up)
                response = await fetcher.fetch(Request(url, page=True))
            except FetchError as error:
                return Result(answer._replace(body_error=error.reason, detail=error.detail))
            result = await self._sender.extracted(plain, await self._body(query, response))
        if result.content and isinstance(response, Rendered):
            return result._replace(content=self._as_rendered(url, result.content, response, page.missed))
        return result

    async def _body(self, query: Query, response: Response) -> Body:
        kind, charset = media_type(response.headers.get("content-type", ()))
        wants, data = (Take.PAGE in query.take, Take.TEXT in query.take), await response.read()
        is_local = self._site.is_local(query.url)
        return Body(
            query.url, kind or "text/html", charset, response.headers, *wants, is_local, len(data), data
        )

    def _as_rendered(self, url: str, content: Content, response: Rendered, missed: str | None) -> Content:
        """A page with little in it is a shell only if it shows nothing, or its scripts were hindered."""
        late = None if response.settled else "it was still loading at --timeout"
        cause = missed or late or (response.error and "one of its scripts threw an error")
        shell = content.shell and bool(cause or response.blank)
        cause = cause or "its scripts showed nothing"
        if missed and not shell:
            self._note("some rendered pages did not get all that they asked for; -v lists those requests")
        if response.error:
            log.debug("%s threw %r", url, tokens.hide(response.error))
        if (shell or late) and self._notes < _MAX_NOTES:
            self._notes += 1
            self._note(
                f"{url} stayed empty in the browser: {cause}" if shell else f"{url} may lack links: {late}"
            )
        # Places in the rendered markup would point at nothing that can be edited.
        links = [rows._replace(places=list(map(_without_positions, rows.places))) for rows in content.links]
        assertions = [(selector, found, None) for selector, found, _ in content.assertions]
        return content._replace(shell=shell, links=links, assertions=assertions)


def _without_positions(places: str) -> str:
    return orjson.dumps([[None, None, *place[2:]] for place in orjson.loads(places)]).decode()
