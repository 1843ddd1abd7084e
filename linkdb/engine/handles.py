"""The coordinator's end of a worker. A process that dies or overruns is replaced."""

import itertools
import logging
import subprocess
import sys
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any, Protocol

import outcome
import trio

from linkdb.engine.channel import Outbox, batches
from linkdb.engine.job import Job, Recipe, Turn, Visit
from linkdb.errors import LinkdbError
from linkdb.store.documents import Numbering
from linkdb.store.records import Answer, Packed

log = logging.getLogger("linkdb")

_PARSE_SECONDS = {"fast": 30, "html5lib": 300}
_PIPE_BYTES = 1 << 20
LOST = Visit(Answer(fault="protocol", detail="it crashed or hung the process that asked for it"))

# A terminal signals the whole process group; it is for the coordinator to stop its workers.
_BOOT = (
    "import gc, signal as s, sys; s.signal(s.SIGINT, s.SIG_IGN); s.signal(s.SIGTERM, s.SIG_IGN);"
    "gc.disable(); sys.path[:] = sys.argv[2:]; from linkdb.engine.worker import main; main()"
)

Renumber = Callable[[Packed, Numbering], None]


class _Takes(Protocol):
    def submit(self, ticket: int, job: Job, turn: Turn) -> None: ...
    def hold(self, host: str, epoch: int) -> None: ...


class Handle:
    """The tasks that wait for one worker's visits."""

    def __init__(self, renumber: Renumber) -> None:
        self._renumber = renumber
        self._tickets = itertools.count()
        self._waiting: dict[int, trio.lowlevel.Task] = {}
        self._numbering = Numbering()
        self._heard = 0.0
        self.started = trio.Event()
        self.desk: _Takes

    async def run(self, job: Job, turn: Turn) -> Visit | None:
        ticket = next(self._tickets)
        if not self._waiting:
            self._heard = trio.current_time()
        self._waiting[ticket] = trio.lowlevel.current_task()
        self.desk.submit(ticket, job, turn)

        def abort(_: object) -> trio.lowlevel.Abort:
            del self._waiting[ticket]
            return trio.lowlevel.Abort.SUCCEEDED

        return await trio.lowlevel.wait_task_rescheduled(abort)  # type: ignore[no-any-return]

    def deliver(self, ticket: int, visit: Visit | None) -> None:
        if visit and visit.content and visit.content.links:
            self._renumber(visit.content.links, self._numbering)
        if task := self._waiting.pop(ticket, None):
            trio.lowlevel.reschedule(task, outcome.Value(visit))


class ProcessHandle(Handle):
    def __init__(self, recipe: Recipe, renumber: Renumber) -> None:
        super().__init__(renumber)
        self.desk = self
        self._recipe = recipe
        self._start_over()

    def _start_over(self) -> None:
        self._outbox = Outbox()
        self._outbox.put(self._recipe)
        self._ready = False

    def submit(self, ticket: int, job: Job, turn: Turn) -> None:
        self._outbox.put((ticket, job, turn))

    def hold(self, host: str, epoch: int) -> None:
        self._outbox.put((host, epoch))

    async def keep_alive(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        false_starts = 0
        while True:
            command = [sys.executable, "-c", _BOOT, "linkdb-worker", *sys.path]
            try:
                process = await trio.lowlevel.open_process(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            except OSError as error:
                raise LinkdbError(f"cannot start a worker ({error.strerror}): try --workers 0") from None
            task_status.started()
            task_status = trio.TASK_STATUS_IGNORED
            try:
                await self._talk_to(process)
            finally:
                await self._end(process)
            false_starts = 0 if self._ready else false_starts + 1
            if false_starts == 3:
                raise LinkdbError(
                    f"a worker ended as it started (code {process.returncode}): try --workers 0"
                )
            log.info("a worker died or overran, and is being replaced")
            self._start_over()
            for ticket in list(self._waiting):
                self.deliver(ticket, LOST)

    async def _talk_to(self, process: trio.Process) -> None:
        assert process.stdin and process.stdout
        _widen(process.stdin, process.stdout)
        async with trio.open_nursery() as nursery, aclosing(batches(process.stdout)) as incoming:
            nursery.start_soon(self._send, process.stdin)
            nursery.start_soon(self._watch, process)
            async for batch in incoming:
                self._heard, self._ready = trio.current_time(), True
                self.started.set()
                for message in batch:
                    if isinstance(message, LinkdbError):
                        process.kill()
                        raise message
                    if message:
                        self.deliver(*message)
            nursery.cancel_scope.cancel()

    async def _send(self, stream: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            await self._outbox.send_to(stream)

    async def _watch(self, process: trio.Process) -> None:
        """Every request ends within the timeout, so a longer silence is a page that will not parse."""
        patience = self._recipe.timeout + _PARSE_SECONDS[self._recipe.parser]
        while not (self._waiting and trio.current_time() - self._heard > patience):
            await trio.sleep(1)
        process.kill()

    async def _end(self, process: trio.Process) -> None:
        """A user's fetcher gets time to close. Nothing else in a worker needs any."""
        assert process.stdin and process.stdout
        with trio.CancelScope(shield=True):
            await process.stdin.aclose()
            with trio.move_on_after(5 if self._recipe.fetcher else 0):
                await process.wait()
            process.kill()
            await process.stdout.aclose()
            await process.wait()


def _widen(*pipes: Any) -> None:
    """With the default 64 KB, a large page would take many wake-ups to cross."""
    import fcntl

    for pipe in pipes:
        with suppress(AttributeError, OSError):
            fcntl.fcntl(pipe.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
