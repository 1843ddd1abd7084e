"""What each step of the client takes and gives. A step wraps the next, and has the same form."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import IntFlag
from typing import NamedTuple, Protocol

from linkdb.client.cookies import Jar
from linkdb.extract.content import Content
from linkdb.store.records import Answer
from linkdb.transport.local import LocalSite

Headers = tuple[tuple[str, str], ...]


class Take(IntFlag):
    """What to take from a response's body."""

    NOTHING = 0
    ANCHORS = 1
    PAGE = 2
    """All that is recorded of an HTML page."""
    SHEET = 4
    """The links of a style sheet."""
    TYPE = 8
    """Just enough to tell whether it is HTML."""
    TEXT = 16
    """With ANCHORS or PAGE, the visible text too."""
    MARKUP = 32
    """If the headers say that it is HTML, enough to confirm that."""
    BYTES = 64
    """The body itself."""
    RAW = 128
    """The headers too, and an HTML body itself in place of its content."""


class Query(NamedTuple):
    url: str
    """As it is stored, so with any token hidden."""
    take: Take = Take.NOTHING
    headers: Headers = ()
    jar: Jar | None = None
    """The cookies that its redirect chain has set."""
    max_bytes: int = 0
    """With BYTES, how many."""
    last_try: bool = False
    """Whether it has had its retries already."""
    is_target: bool = False
    """A target is always asked for as on a first visit, without the cookies that it sets."""


class Result(NamedTuple):
    answer: Answer
    content: Content | None = None
    cookies: Sequence[str] = ()
    """The values of Set-Cookie."""
    retry_after: float | None = None
    """Seconds."""
    body: bytes = b""
    headers: Mapping[str, list[str]] | None = None
    """With RAW."""


Step = Callable[[Query], Awaitable[Result]]


class Site(Protocol):
    """What the client needs to know of the crawl's scope."""

    local: LocalSite | None

    def is_local(self, url: str) -> bool: ...
    def is_own_host(self, url: str) -> bool: ...
    def is_internal(self, url: str) -> bool: ...
    def stored_form(self, url: str) -> str: ...
    def twin(self, url: str) -> str | None: ...
    def exclusion(self, url: str) -> str | None: ...
    def refusal(self, url: str) -> str | None: ...
    def join(self, url: str) -> None: ...
