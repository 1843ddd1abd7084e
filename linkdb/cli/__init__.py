"""The command line: the only part of linkdb that prints."""

import gc
import signal
import sys
from collections.abc import Sequence


def main(args: Sequence[str] | None = None) -> int:
    """Runs one command and gives its exit code."""
    try:
        from linkdb.cli.app import run

        return run(sys.argv[1:] if args is None else args)
    except KeyboardInterrupt:
        return 130


def program() -> int:
    """`main`, where linkdb has the process to itself."""
    # Imports and crawls make many objects and few cycles, so the collector would mostly search in vain.
    gc.set_threshold(100_000, 20, 20)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it always ends as Ctrl-C does
    try:
        return main()
    finally:
        gc.freeze()  # spares Python a last search as it exits
