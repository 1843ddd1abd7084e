"""Messages for people, on stderr: one line each, with nothing in it that a terminal would obey."""

import contextlib
import logging
import sys


def inert(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(message: str) -> None:
    # A crawl goes on when nobody is left to read its log.
    with contextlib.suppress(OSError):
        print(inert(message), file=sys.stderr, flush=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


_HANDLER = _Handler()


def show_log(*, quiet: bool, verbose: bool) -> None:
    logger = logging.getLogger("linkdb")
    logger.setLevel(logging.DEBUG if verbose else logging.ERROR if quiet else logging.INFO)
    logger.addHandler(_HANDLER)
