"""The process that drives Chromium, since playwright needs asyncio. It lives until its input ends."""

import asyncio
import json
import os
import signal
import sys
import tempfile
import threading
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


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="linkdb-tabs-", ignore_cleanup_errors=True) as folder:
        # For the profile, and whatever else a killed Chromium leaves.
        os.environ.update(TMPDIR=folder, TEMP=folder)
        asyncio.run(_serve())


def _send(message: dict[str, Any]) -> None:
    unsent = memoryview(json.dumps(message).encode() + b"\n")
    with suppress(BrokenPipeError):
        while unsent:
            unsent = unsent[os.write(1, unsent) :]


def _read_input() -> asyncio.StreamReader:
    """Standard input, by way of a thread, since asyncio cannot wait for it on Windows."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)

    def copy() -> None:
        with suppress(RuntimeError):  # the loop has ended first
            while data := os.read(0, 1 << 20):
                loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=copy, daemon=True).start()
    return reader


async def _serve() -> None:
    orders = _read_input()
    if not (line := await orders.readline()):
        return
    terms = json.loads(line)
    async with async_playwright() as playwright:
        try:
            browser, group = await _launch(playwright, terms["program"], terms["sandbox"])
        except Error as error:
            _send({"error": error.message})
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
            if sys.platform == "win32":
                os.kill(group, signal.SIGTERM)
            else:
                os.killpg(group, signal.SIGKILL)


async def _launch(playwright: Playwright, program: str, sandbox: bool) -> tuple[Browser, int]:
    """The browser, and the process group that playwright gave it. On Windows, the id of its process."""
    is_root = sys.platform != "win32" and os.geteuid() == 0
    browser = await playwright.chromium.launch(
        executable_path=program,
        args=_FLAGS,
        chromium_sandbox=sandbox and not is_root,  # as root it cannot start with one
        timeout=60_000,
    )
    session = await browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    process_id = next(process["id"] for process in processes if process["type"] == "browser")
    return browser, process_id if sys.platform == "win32" else os.getpgid(process_id)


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
