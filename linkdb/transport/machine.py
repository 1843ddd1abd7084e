"""Faults of the machine that runs the crawl, which must never be blamed on a link."""

import errno
import os

from linkdb.errors import LinkdbError

_REMEDIES = {
    errno.EMFILE: "raise `ulimit -n`, or lower --concurrency",
    errno.ENFILE: "close other programs, or lower --concurrency",
    errno.ENOBUFS: "lower --concurrency",
    errno.ENOMEM: "free some memory, or lower --workers",
    errno.EADDRNOTAVAIL: "no local port is free, so wait a minute or use --delay",
}


class Exhausted(LinkdbError):
    """This machine has run out of descriptors, memory or ports."""


def raise_if_exhausted(error: OSError) -> None:
    # The subclasses for TLS and name look-ups keep codes of their own in `errno`.
    if type(error) is OSError and error.errno in _REMEDIES:
        cause = os.strerror(error.errno).lower()
        raise Exhausted(f"this machine is out of resources ({cause}): {_REMEDIES[error.errno]}") from error
