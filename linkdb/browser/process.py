"""The crawl's end of the browser: finds Chromium, shares out its tabs, and replaces it when it dies or hangs.

Messages are lines of JSON, each with the number of its `tab`. Out go `open`, `answer` and `finish`;
in come `opened`, `load`, `done` and `failed`.
"""

import itertools
import json
import logging
import math
import os
import re
import shutil
import subprocess
import sys
import textwrap
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from importlib.util import find_spec
from typing import Any

import trio

from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError

log = logging.getLogger("linkdb")

Message = dict[str, Any]
Answerer = Callable[[Message], Awaitable[Message | None]]

TABS = min(8, max(4, os.cpu_count() or 1))

_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from linkdb.browser.host import main; main()"
_START_SECONDS, _END_SECONDS = 90, 5
_PATIENCE = 20
"""Seconds for the browser to open a tab, or to give one up, before it is taken for hung."""
_TICK = 0.1
_TRIES = 3
_FIRST_COMPLAINT = re.compile(r"\[err\] (?:\[[^\]]*\] )?(.*\w.*)")
_NO_SANDBOX = re.compile(
    r"no usable sandbox|sandboxing failed|suid sandbox helper|failed to move to new namespace", re.I
)


def find_chromium(given: str | None) -> str:
    if find_spec("playwright") is None:
        raise LinkdbError(
            "--render needs the extra `render`: run pip install '.[render]' in linkdb's checkout,"
            " or pip install 'linkdb[render] @ git+URL' with the URL of its repository"
        )
    if found := next(filter(None, map(shutil.which, [given] if given else _PROGRAMS)), None):
        return found
    raise LinkdbError(
        f"--render found no {given or 'Chromium on PATH'}: install Chromium"
        " (on Debian, apt install chromium), or name the program with --browser"
    )


def start_failure(program: str, output: str) -> LinkdbError:
    """`output` is playwright's message, which holds what Chromium printed."""
    if _NO_SANDBOX.search(output):
        return LinkdbError(
            f"cannot start {program} for --render, as this machine does not let it use its sandbox (Ubuntu "
            "from 23.10 on, and most containers, forbid that): if you trust the scripts of the site, add "
            "--no-browser-sandbox; otherwise allow unprivileged user namespaces, or name Google Chrome "
            "with --browser"
        )
    complaint = _FIRST_COMPLAINT.search(output)
    cause = textwrap.shorten(
        complaint[1] if complaint else output.partition("\n")[0], 300, placeholder=" ..."
    )
    return LinkdbError(f"cannot start {program} for --render ({cause}): name a Chromium with --browser")


class _Lost(Exception):
    """The tab or the whole browser went away, perhaps through no fault of this page."""


class _Session:
    """One life of the browser."""

    def __init__(self) -> None:
        self.life = trio.CancelScope()
        self.tabs: dict[int, trio.MemorySendChannel[Message]] = {}
        self._outbox, self._unsent = trio.open_memory_channel[Message](math.inf)

    def send(self, **message: Any) -> None:
        self._outbox.send_nowait(message)

    async def write_to(self, stream: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            async for message in self._unsent:
                await stream.send_all(json.dumps(message).encode() + b"\n")


class Browser:
    def __init__(
        self, program: str, *, user_agent: str, timeout: float, max_size: int, sandbox: bool = True
    ) -> None:
        self._program = program
        self._terms = {"program": program, "user_agent": user_agent, "max_size": max_size, "sandbox": sandbox}
        self._timeout = timeout
        self._free = trio.Semaphore(TABS)
        self._numbers = itertools.count()
        self._session = _Session()
        self._up = trio.Event()

    async def keep_alive(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Has started once Chromium has. The browser ends when this is cancelled, or this process dies."""
        while True:
            # In a session of its own, so that Ctrl-C reaches the crawl alone, which then stops it in order.
            process = await trio.lowlevel.open_process(
                [sys.executable, "-c", _BOOT, "linkdb-browser", *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            try:
                await self._talk_to(process, task_status)
            finally:
                lost, self._session, self._up = self._session, _Session(), trio.Event()
                for tab in lost.tabs.values():
                    tab.close()
                await _end(process)
            task_status = trio.TASK_STATUS_IGNORED
            log.info("the browser died or hung, and is being replaced")

    async def _talk_to(self, process: trio.Process, task_status: trio.TaskStatus[None]) -> None:
        assert process.stdin and process.stdout
        session = self._session
        session.send(**self._terms)
        async with aclosing(_messages(process.stdout)) as incoming, trio.open_nursery() as nursery:
            nursery.start_soon(session.write_to, process.stdin)
            greeting = {"error": "it gave no answer"}
            with trio.move_on_after(_START_SECONDS):
                greeting = await anext(incoming, greeting)
            if error := greeting["error"]:
                raise start_failure(self._program, error)
            self._up.set()
            task_status.started()
            with session.life:
                async for message in incoming:
                    if tab := session.tabs.get(message["tab"]):
                        tab.send_nowait(message)
            nursery.cancel_scope.cancel()

    async def render(self, url: str, page: Message, answer: Answerer, held_up: Callable[[], bool]) -> Message:
        """What the tab made of `page`, or FetchError. `answer` gives None for a request that is to fail."""
        async with self._free:
            for _ in range(_TRIES):
                await self._up.wait()
                with suppress(_Lost):
                    return await self._in_tab(url, page, answer, held_up)
        raise FetchError("unreadable", "it crashed or hung the browser")

    async def _in_tab(
        self, url: str, page: Message, answer: Answerer, held_up: Callable[[], bool]
    ) -> Message:
        session, tab = self._session, next(self._numbers)
        session.tabs[tab], inbox = trio.open_memory_channel[Message](math.inf)

        async def serve(asked: Message) -> None:
            session.send(do="answer", tab=tab, id=asked["id"], response=await answer(asked))

        async def keep_time() -> None:
            left = self._timeout
            while left > 0:
                await trio.sleep(_TICK)
                left -= 0 if held_up() else _TICK
            session.send(do="finish", tab=tab)
            patience.relative_deadline = _PATIENCE

        last: Message = {"is": "failed", "reason": None}
        session.send(do="open", tab=tab, url=url, response=page)
        try:
            with trio.move_on_after(_PATIENCE) as patience:
                async with trio.open_nursery() as nursery:
                    async for message in inbox:
                        if message["is"] == "opened":
                            patience.deadline = math.inf
                            nursery.start_soon(keep_time)
                        elif message["is"] == "load":
                            nursery.start_soon(serve, message)
                        else:
                            last = message
                            break
                    nursery.cancel_scope.cancel()
        finally:
            del session.tabs[tab]
        if patience.cancelled_caught and session is self._session:
            session.life.cancel()
            while session is self._session:
                await trio.sleep(_TICK)
        if last["is"] == "done":
            return last
        raise FetchError(last["reason"], last["detail"]) if last["reason"] else _Lost


async def _messages(stream: trio.abc.ReceiveStream) -> AsyncGenerator[Message, None]:
    line = bytearray()
    while data := await stream.receive_some():
        *ends, rest = data.split(b"\n")
        for end in ends:
            yield json.loads(line + end)
            line.clear()
        line += rest


async def _end(process: trio.Process) -> None:
    """The end of its input tells the process to kill Chromium and remove its files."""
    assert process.stdin and process.stdout
    with trio.CancelScope(shield=True):
        await process.stdin.aclose()
        await process.stdout.aclose()
        with trio.move_on_after(_END_SECONDS):
            await process.wait()
        process.kill()
        await process.wait()
