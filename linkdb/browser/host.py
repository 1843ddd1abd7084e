"""The process that drives Chromium, since playwright needs asyncio. It lives until its input ends."""

import asyncio
import json
import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, Error, Playwright, async_playwright

from linkdb.browser.tab import Tab

# Chromium has no network: no name or address resolves, not even that of the proxy which all must pass.
# So whatever a tab does not hand to the crawl, such as a WebSocket or a preconnect, goes nowhere.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://proxy.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--disable-gpu",
)
_LAST_WORDS = re.compile(r"\[err\] (?:\[[^\]]*\] )?(.*\w.*)")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="linkdb-tabs-", ignore_cleanup_errors=True) as folder:
        os.environ["TMPDIR"] = folder  # for the profile, and whatever else a killed Chromium leaves
        asyncio.run(_serve())


def _send(message: dict[str, Any]) -> None:
    unsent = memoryview(json.dumps(message).encode() + b"\n")
    with suppress(BrokenPipeError):
        while unsent:
            unsent = unsent[os.write(1, unsent) :]


async def _serve() -> None:
    orders = asyncio.StreamReader(limit=sys.maxsize)
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(orders), sys.stdin
    )
    if not (line := await orders.readline()):
        return
    terms = json.loads(line)
    async with async_playwright() as playwright:
        try:
            browser, group = await _launch(playwright, terms["program"])
        except Error as error:
            said = _LAST_WORDS.search(error.message)
            _send({"error": (said[1] if said else error.message.partition("\n")[0])[:200]})
            return
        # From here on, what fails in the background is a tab that has gone, which its page is told of.
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        _send({"error": None})
        gone = asyncio.Event()
        browser.on("disconnected", lambda _: gone.set())
        ends = asyncio.create_task(_obey(orders, browser, terms)), asyncio.create_task(gone.wait())
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        # Asking would be slow, and of no use with a browser that hangs.
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)


async def _launch(playwright: Playwright, program: str) -> tuple[Browser, int]:
    """The browser, and the process group that playwright gave it."""
    browser = await playwright.chromium.launch(
        executable_path=program,
        args=_FLAGS,
        chromium_sandbox=os.geteuid() != 0,  # as root it cannot start with one
        timeout=60_000,
    )
    session = await browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    return browser, os.getpgid(next(process["id"] for process in processes if process["type"] == "browser"))


async def _obey(orders: asyncio.StreamReader, browser: Browser, terms: dict[str, Any]) -> None:
    tabs: dict[int, Tab] = {}
    tasks: set[asyncio.Task[None]] = set()

    async def render(number: int, url: str, response: dict[str, Any]) -> None:
        await tabs[number].render(browser, url, response)
        del tabs[number]

    while (line := await orders.readline()).endswith(b"\n"):
        order = json.loads(line)
        number = order["tab"]
        if order["do"] == "open":
            tabs[number] = Tab(number, _send, terms["user_agent"], terms["max_size"])
            task = asyncio.create_task(render(number, order["url"], order["response"]))
            tasks.add(task)
            task.add_done_callback(tasks.discard)
        elif number not in tabs:
            continue
        elif order["do"] == "answer":
            tabs[number].answer(order["id"], order["response"])
        else:
            tabs[number].finish()
