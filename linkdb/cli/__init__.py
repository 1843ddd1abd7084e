"""The command line: the only part of linkdb that prints."""

import sys
from collections.abc import Sequence


def main(args: Sequence[str] | None = None) -> int:
    """Runs one command and gives its exit code."""
    try:
        from linkdb.cli.app import run

        return run(sys.argv[1:] if args is None else args)
    except KeyboardInterrupt:
        return 130
