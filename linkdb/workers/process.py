"""The main process's end of one worker: blocking calls, for a thread, which work on every platform."""

import pickle
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from linkdb.errors import LinkdbError

_PIPE_BYTES = 1 << 20
"""With the usual 64 KB, a batch would take many wake-ups to cross."""

# A terminal signals the whole process group; it is for the crawl to stop its workers.
_BOOT = (
    "import gc, signal as s, sys; s.signal(s.SIGINT, s.SIG_IGN); s.signal(s.SIGTERM, s.SIG_IGN);"
    "gc.disable(); sys.path[:] = sys.argv[2:]; from linkdb.workers.worker import main; main()"
)


class Lost(Exception):
    """The worker has died, or was killed."""


class Process:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-c", _BOOT, "linkdb-worker", *sys.path], subprocess.PIPE
        try:
            self._popen = subprocess.Popen(command, stdin=pipe, stdout=pipe, pipesize=_PIPE_BYTES)
        except OSError as error:
            raise LinkdbError(f"cannot start a worker ({error.strerror}): try --workers 0") from None
        self._deadline = float("inf")

    def exchange(self, message: object, seconds: float) -> Any:
        """Send a message and wait for its answer, which is overdue after `seconds`. Raises Lost."""
        assert self._popen.stdin and self._popen.stdout
        self._deadline = time.monotonic() + seconds
        try:
            self._popen.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
            self._popen.stdin.flush()
            answer = pickle.load(self._popen.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise Lost from None
        self._deadline = float("inf")
        if isinstance(answer, LinkdbError):
            raise answer
        return answer

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self._deadline

    def close(self) -> None:
        """A worker holds nothing that needs saving, so it is simply killed. This ends any `exchange`."""
        self._popen.kill()
        with suppress(OSError), self._popen:  # closes the pipes and waits
            pass
