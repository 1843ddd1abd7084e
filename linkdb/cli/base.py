"""What all commands share."""

import os
import sys


def drop_output() -> None:
    """After a failed write. Python flushes stdout as it exits, and would report the same failure again."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
