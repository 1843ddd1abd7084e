"""The fetcher that gives a page as its scripts leave it. It wraps the fetcher of the plain page."""

import base64
import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from linkdb.browser.process import Browser, Message
from linkdb.extract.media import media_type
from linkdb.transport.base import Fetcher, FetchError, Request, Response

_XHTML = "application/xhtml+xml"
_MAY_RUN = re.compile(rb"<(?:\w{1,20}:)?script|[\s\"'/]on[a-z]{3,30}\s{0,20}=|\x00", re.IGNORECASE)
"""A script, an event handler, or UTF-16, in which neither can be told from the bytes."""

_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding")
_NOT_FOR_THE_TAB = (*_OF_THE_WIRE, "content-disposition", "refresh")


class Load(NamedTuple):
    """A request that a page makes."""

    request: Request
    static: bool
    """Whether it is for a script or a style sheet, which other pages are likely to want too."""


class Rendered(Response):
    """The plain answer's status and headers, with the markup of the rendered page."""

    def __init__(self, plain: Response, kind: str, result: Message) -> None:
        body = result["markup"].encode(errors="replace")
        super().__init__(plain.status, _fields(plain, _OF_THE_WIRE), body, file=plain.file)
        self.headers["content-type"] = [f"{kind}; charset=utf-8"]
        if result["leaves_for"]:
            self.headers["refresh"] = [f"0; url={result['leaves_for']}"]
        self.blank: bool = result["blank"]
        """Whether it shows nothing at all."""
        self.error: str | None = result["error"]
        """The first exception that its scripts did not catch."""
        self.settled: bool = result["settled"]
        """False if it was still loading at the deadline."""


class BrowserFetcher:
    def __init__(
        self,
        inner: Fetcher,
        browser: Browser,
        load: Callable[[Load], Awaitable[Response]],
        held_up: Callable[[], bool],
    ) -> None:
        """`load` answers or refuses what a page asks for. While `held_up`, the page's clock stands still."""
        self._inner = inner
        self._browser = browser
        self._load = load
        self._held_up = held_up

    async def fetch(self, request: Request) -> Response:
        plain = await self._inner.fetch(request)
        kind, _ = media_type(plain.headers.get("content-type", ()))
        if not (request.page and 200 <= plain.status < 300 and kind in ("text/html", _XHTML)):
            return plain
        body = await _body(plain)
        if not _MAY_RUN.search(body):
            return Response(plain.status, _fields(plain, _OF_THE_WIRE), body, file=plain.file)
        result = await self._browser.render(request.url, _for_tab(plain, body), self._answer, self._held_up)
        return Rendered(plain, kind, result)

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def _answer(self, asked: Message) -> Message | None:
        request = Request(asked["url"], asked["method"], tuple(asked["headers"].items()))
        try:
            response = await self._load(Load(request, asked["static"]))
            return _for_tab(response, await _body(response))
        except FetchError:
            return None


async def _body(response: Response) -> bytes:
    pieces = []
    try:
        while piece := await response.read():
            pieces.append(piece)
    finally:
        await response.aclose()
    return b"".join(pieces)


def _fields(response: Response, without: tuple[str, ...]) -> list[tuple[str, str]]:
    return [
        (name, value) for name, values in response.headers.items() if name not in without for value in values
    ]


def _for_tab(response: Response, body: bytes) -> Message:
    """In the terms of Fetch.fulfillRequest, of the DevTools protocol."""
    return {
        "responseCode": response.status,
        "responsePhrase": "Answered",  # without one, a status that Chromium has no name for is refused
        "responseHeaders": [
            {"name": name, "value": value} for name, value in _fields(response, _NOT_FOR_THE_TAB)
        ],
        "body": base64.b64encode(body).decode(),
    }
