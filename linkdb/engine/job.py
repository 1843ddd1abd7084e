"""What passes between the coordinator and a worker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from linkdb.store.records import Answer, Content
from linkdb.transport.base import Request, Response

TYPE, BYTES = 32, 64
"""Beside ANCHORS, PAGE and SHEET, a job can read just enough to tell HTML, or hand the body back."""
RAW = 128
"""Hand back the headers too, and an HTML body unparsed."""


@dataclass(frozen=True)
class Recipe:
    """What holds for every job of a run."""

    timeout: float
    max_page_size: int
    parser: str
    ignore: Sequence[str]
    selectors: Sequence[str]
    keep_contacts: bool
    tasks: Sequence[str | Callable[..., Any]]
    fetcher: Any
    ca_file: str | None
    folder: str | None
    base_url: str | None
    clean_urls: bool


class Job(NamedTuple):
    """One request."""

    request: Request
    read: int = 0
    """Bits: what to take from the body."""
    limit: int = 0
    """With BYTES, how many."""
    local: bool = False
    """Whether the folder answers it."""
    given: Response | None = None
    """Its answer, if that is at hand and only has to be read."""


class Visit(NamedTuple):
    answer: Answer
    content: Content | None = None
    cookies: Sequence[str] = ()
    retry_after: str | None = None
    body: bytes = b""
    kept: tuple[int, bool] | None = None
    """In place of `content`: a document of the crawl given to --reuse, and whether its links are wanted."""
    headers: Mapping[str, list[str]] | None = None
    """With RAW."""

    @property
    def pushes_back(self) -> bool:
        """Whether the host may be asking for a pause, so that no queued job should go to it unasked."""
        return self.answer.status in (429, 503) or self.retry_after is not None


class Turn(NamedTuple):
    """Where a job stands among those for its host."""

    host: str
    slots: int
    """How many of them run at once."""
    epoch: int
    """Rises with each pause. A job from before one is sent back unstarted."""
