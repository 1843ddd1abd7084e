"""The main process's end of one worker. Its pipes are used from a thread, which works on every platform."""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

import trio

from linkdb.errors import LinkdbError

_PIPE_BYTES = 1 << 20
"""With the usual 64 KB, a batch would take many wake-ups to cross."""

# A terminal signals the whole process group; it is for the crawl to stop its workers.
_BOOT = (
    "import gc, signal as s, sys; s.signal(s.SIGINT, s.SIG_IGN); s.signal(s.SIGTERM, s.SIG_IGN);"
    "gc.disable(); sys.path[:] = sys.argv[2:]; from linkdb.workers.worker import main; main()"
)


class Lost(Exception):
    """The worker died, or took too long."""


class Process:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _BOOT, "linkdb-worker", *sys.path]
        try:
            pipe = subprocess.PIPE
            self._popen = subprocess.Popen(command, stdin=pipe, stdout=pipe, pipesize=_PIPE_BYTES)
        except OSError as error:
            raise LinkdbError(f"cannot start a worker ({error.strerror}): try --workers 0") from None

    async def exchange(self, message: object, seconds: float) -> Any:
        """Send a message and wait for its answer. Raises Lost."""
        with trio.move_on_after(seconds), suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            answer = await trio.to_thread.run_sync(self._exchange, message, abandon_on_cancel=True)
            if isinstance(answer, LinkdbError):
                raise answer
            return answer
        raise Lost

    def _exchange(self, message: object) -> Any:
        assert self._popen.stdin and self._popen.stdout
        self._popen.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._popen.stdin.flush()
        return pickle.load(self._popen.stdout)

    def close(self) -> None:
        """A worker holds nothing that needs saving, so it is simply killed."""
        self._popen.kill()
        with suppress(OSError), self._popen:  # closes the pipes and waits
            pass
