"""One page in a context of its own: hands its requests to the crawl, lets it settle, and reads it."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error

Message = dict[str, Any]

MOST_REQUESTS = 2000

_WATCHER = Path(__file__).with_name("watch.js").read_text()
_LOOK_SECONDS = 0.05
_QUIET_LOOKS = 2
_RESTLESS_SECONDS = 3
"""How long in all a page may go on changing while it loads nothing."""
_POLLS = 5
"""After this many answers from one path, a page that asks it again is polling, and is not waited for."""
_LAST_LOOK_SECONDS = 5

_STATIC = ("Script", "Stylesheet")
_LOADED = (*_STATIC, "XHR", "Fetch", "Other")
_STAY = {"responseCode": 204}
# Not a failure, which an `onerror` handler would answer by swapping the image's address for another.
_PIXEL = {
    "responseCode": 200,
    "responseHeaders": [{"name": "content-type", "value": "image/gif"}],
    "body": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
}


class Tab:
    def __init__(self, number: int, send: Callable[[Message], None], user_agent: str, max_size: int) -> None:
        self._tell: Callable[[Message], None] = lambda message: send({"tab": number} | message)
        self._user_agent = user_agent
        self._max_size = max_size
        self._page: Message | None = None
        self._answers: dict[str, asyncio.Future[Message | None]] = {}
        self._answered: Counter[str] = Counter()
        self._requests = self._awaited = self._moves = 0
        self._error: str | None = None
        self._overdue = False
        self._limit = asyncio.timeout(None)
        self._devtools: CDPSession

    def answer(self, request_id: str, response: Message | None) -> None:
        if waiting := self._answers.pop(request_id, None):
            waiting.set_result(response)

    def finish(self) -> None:
        """The deadline has come: take the page as it is."""
        self._overdue = True
        self._give_up_in(_LAST_LOOK_SECONDS)

    def _give_up_in(self, seconds: float) -> None:
        with suppress(RuntimeError):  # it has just ended
            self._limit.reschedule(asyncio.get_running_loop().time() + seconds)

    async def render(self, browser: Browser, url: str, response: Message) -> None:
        """A failure with no reason is worth another try."""
        self._page, context = response, None
        result: Message = {"is": "failed", "reason": None}
        try:
            async with self._limit:
                context = await browser.new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
                await self._open(context, url)
                result = await self._read(url, settled=await self._settle())
        except TimeoutError:
            if self._overdue:
                result |= {"reason": "unreadable", "detail": "its scripts were still running at --timeout"}
        except Error:
            pass
        for request_id in list(self._answers):
            self.answer(request_id, None)
        if context:
            with suppress(Error):
                await context.close()
        if browser.is_connected():  # otherwise the crawl would try again before it knew
            self._tell(result)

    async def _open(self, context: BrowserContext, url: str) -> None:
        """With no listener for dialogs, playwright dismisses them."""
        page = await context.new_page()
        page.on("crash", lambda _: self._give_up_in(0))
        page.on("pageerror", self._note_error)
        # Playwright's own routing never sees the hops of a redirect.
        self._devtools = await context.new_cdp_session(page)
        self._devtools.on("Fetch.requestPaused", self._intercept)
        await asyncio.gather(page.add_init_script(_WATCHER), self._devtools.send("Fetch.enable"))
        self._tell({"is": "opened"})
        await page.goto(url, wait_until="commit", timeout=0)

    def _note_error(self, error: Error) -> None:
        self._error = self._error or error.message.partition("\n")[0][:200]

    async def _intercept(self, event: Message) -> None:
        kind, request, which = event["resourceType"], event["request"], {"requestId": event["requestId"]}
        response = None
        if kind == "Document":  # after the page itself, a frame or a navigation
            response, self._page = self._page or _STAY, None
        elif kind == "Image" or request["headers"].get("Accept", "").startswith("image/"):  # the tab's icon
            response = _PIXEL
        elif request["method"] == "OPTIONS":
            response = _preflight(request["headers"])
        elif kind in _LOADED and self._requests < MOST_REQUESTS and not _is_needless(request["headers"]):
            response = await self._load(event["requestId"], request, static=kind in _STATIC)
        with suppress(Error):  # the page has gone, or a header is not valid
            if response:
                await self._devtools.send("Fetch.fulfillRequest", which | response)
                return
        with suppress(Error):
            await self._devtools.send("Fetch.failRequest", which | {"errorReason": "BlockedByClient"})

    async def _load(self, request_id: str, request: Message, *, static: bool) -> Message | None:
        path = request["url"].partition("?")[0]
        matters = self._answered[path] < _POLLS
        self._requests += 1
        self._awaited += matters
        waiting = self._answers[request_id] = asyncio.Future[Message | None]()
        asked = {key: request[key] for key in ("url", "method", "headers")}
        self._tell({"is": "load", "id": request_id, "static": static} | asked)
        response = await waiting
        self._answered[path] += 1
        self._awaited -= matters
        self._moves += matters
        return response

    async def _settle(self) -> bool:
        """Wait for no requests, no short timers and a still page. False if it was loading at the deadline."""
        quiet, restless, before = 0, 0.0, None
        while quiet < _QUIET_LOOKS and restless < _RESTLESS_SECONDS:
            if self._overdue:
                return not self._awaited
            started = time.monotonic()
            await asyncio.sleep(_LOOK_SECONDS)
            if self._awaited:
                continue
            loaded, waiting, changes = await self._evaluate("__linkdb.state()")
            now = changes, self._moves
            quiet = quiet + 1 if loaded and not waiting and not self._awaited and now == before else 0
            # A slow look is a busy machine or a long script, neither of which is the page idling.
            restless += min(time.monotonic() - started, 4 * _LOOK_SECONDS) if loaded else 0
            before = now
        return True

    async def _read(self, url: str, *, settled: bool) -> Message:
        found = await self._evaluate(f"__linkdb.conclude({json.dumps(url)})")
        if found["size"] <= self._max_size:
            root = (await self._devtools.send("DOM.getDocument", {"depth": 0}))["root"]["nodeId"]
            whole = await self._devtools.send("DOM.getOuterHTML", {"nodeId": root, "includeShadowDOM": True})
            if len(markup := whole["outerHTML"]) <= self._max_size:
                return {"is": "done", "markup": markup, "settled": settled, "error": self._error, **found}
        return {
            "is": "failed",
            "reason": "too-large",
            "detail": f"over {self._max_size:,} bytes, as rendered",
        }

    async def _evaluate(self, expression: str) -> Any:
        reply = await self._devtools.send(
            "Runtime.evaluate", {"expression": expression, "returnByValue": True}
        )
        if "exceptionDetails" in reply:
            raise Error(reply["exceptionDetails"]["text"])
        return reply["result"]["value"]


def _is_needless(headers: dict[str, str]) -> bool:
    """A prefetch is for another page, and server-sent events never end."""
    return "Sec-Purpose" in headers or headers.get("Accept") == "text/event-stream"


def _preflight(headers: dict[str, str]) -> Message:
    """Let the real request come, to be judged as any other. Its answer still has to pass CORS."""
    allowed = {
        "origin": headers.get("Origin", "*"),
        "methods": headers.get("Access-Control-Request-Method", "GET"),
        "headers": headers.get("Access-Control-Request-Headers", "*"),
        "credentials": "true",
    }
    fields = [{"name": f"access-control-allow-{name}", "value": value} for name, value in allowed.items()]
    return {"responseCode": 204, "responseHeaders": fields}
