"""How far a crawl has come."""

from typing import NamedTuple


class Progress(NamedTuple):
    done: int
    """URLs that are settled."""
    queued: int
    broken: int
    """Requests that failed for good. Fragments and --accept are judged later."""
    pages: int
    links: int
    seconds: float
    waiting: str | None
    """What holds the crawl up, if anything does."""
    runaway: str | None = None
    """An --exclude pattern for the URLs that are filling the queue, if one kind is."""
