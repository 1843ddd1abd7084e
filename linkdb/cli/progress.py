"""Progress on stderr: a live display on a terminal, and a plain line now and then anywhere else."""

import os
import shlex
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from linkdb.cli.stderr import inert, say

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

    from linkdb.crawler.progress import Progress

_LINE_EVERY = 10
_LIVE_AFTER = 0.3  # A shorter crawl would spend more on importing rich than on its work.
_RATE_WINDOW = 10


@contextmanager
def display(*, shown: bool) -> Iterator[Callable[["Progress"], None] | None]:
    """A function for `on_progress`."""
    with ExitStack() as stack:
        if not shown:
            yield None
        elif sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            yield _Terminal(stack).update
        else:
            yield _Lines().update


class _Meter:
    """The rate over the last few seconds. A resumed crawl starts with much done, so totals would mislead."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, int, int]] = deque()

    def summary(self, now: "Progress") -> str:
        self._samples.append((now.seconds, now.done, now.queued))
        while len(self._samples) > 2 and now.seconds - self._samples[1][0] >= _RATE_WINDOW:
            self._samples.popleft()
        then, done, queued = self._samples[0]
        parts = [f"{now.done:,} done", f"{now.queued:,} queued", f"{now.broken:,} broken"]
        if now.done > done and now.seconds > then:
            rate = (now.done - done) / (now.seconds - then)
            parts.append(f"{rate:,.{0 if rate >= 10 else 1}f}/s")
            # While the queue grows, nothing says how much is still to be found.
            if now.queued <= queued:
                parts.append(f"{_clock(now.queued / rate)} left")
        return ", ".join(parts)


class _Lines:
    def __init__(self) -> None:
        self._meter = _Meter()
        self._due: float = _LINE_EVERY

    def update(self, now: "Progress") -> None:
        summary = self._meter.summary(now)
        if now.seconds >= self._due:
            # Ever sparser, up to a line a minute, so that a night's log stays short.
            self._due = now.seconds + min(max(_LINE_EVERY, now.seconds / 6), 60)
            say("; ".join([f"[{_clock(now.seconds)}] {summary}", *_warnings(now)]))


class _Terminal:
    def __init__(self, stack: ExitStack) -> None:
        self._meter = _Meter()
        self._stack = stack
        self._live: Live | None = None

    def update(self, now: "Progress") -> None:
        summary = self._meter.summary(now)
        if now.seconds < _LIVE_AFTER:
            return
        if self._live is None:
            from rich.console import Console
            from rich.live import Live

            # No thread of its own: the engine calls often enough.
            live = Live(
                console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
            )
            self._live = self._stack.enter_context(live)
            live.console.show_cursor()  # After kill -9 or Ctrl-Z, nothing could bring it back.
        self._live.update(_panel(now, summary), refresh=True)


def _panel(now: "Progress", summary: str) -> "RenderableType":
    from rich.console import Group
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def line(text: str, style: str = "") -> Text:
        return Text(inert(text), style, no_wrap=True, overflow="ellipsis")

    top = Table.grid(padding=(0, 2))
    top.add_row(
        ProgressBar(total=max(now.done + now.queued, 1), completed=now.done, width=28, complete_style="cyan"),
        line(f"{_clock(now.seconds)}  {now.pages:,} pages, {now.links:,} links", "dim"),
    )
    counts = line(summary)
    counts.highlight_regex(r"\b[1-9][\d,]* broken", "bold red")
    return Group(top, counts, *(Text(inert(warning), "yellow") for warning in _warnings(now)))


def _warnings(now: "Progress") -> Iterator[str]:
    if now.waiting:
        yield f"waiting for {now.waiting}"
    if now.runaway:
        yield f"to leave out what is filling the queue, add --exclude {shlex.quote(now.runaway)}"


def _clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
