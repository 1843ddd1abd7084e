"""What goes to an extractor and what comes back, in forms that can pass between processes."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from linkdb.extract.extracts import Extract
from linkdb.extract.model import Facts, Kind, Stub


class Recipe(NamedTuple):
    """What holds for every body of a run."""

    max_size: int
    parser: str
    ignore: Sequence[str]
    selectors: Sequence[str]
    extract: Sequence[Extract]
    keep_contacts: bool
    is_source: bool
    secrets: Sequence[str] | None
    """In a crawl with credentials, their values. Tokens are then hidden, and actions marked."""


class Body(NamedTuple):
    """A body to read: either `data` in its content codings, or the file at `path`."""

    url: str
    media_type: str
    charset: str | None
    headers: Mapping[str, Sequence[str]]
    wants_links: bool
    wants_text: bool
    is_local: bool
    size: int
    data: bytes = b""
    codings: Sequence[str] = ()
    path: str | None = None


class Unread(NamedTuple):
    """Why a body gave no content."""

    reason: str
    detail: str


class LinkRows(NamedTuple):
    """A document's links of one kind, with a row for each address as written up to its `#`.

    This is the hot path, so the rows are held as columns. `store/sql/observations.sql` describes the JSON.
    """

    kind: Kind
    urls: list[str]
    """Resolved, with no fragment."""
    hrefs: list[str]
    times: list[int]
    fragments: list[str | None]
    places: list[str]


class Content(NamedTuple):
    kind: Literal["page", "sheet", "list", "soft-404", "anchors"]
    """`anchors` is a document that was read for all but its links."""
    size: int
    anchors: str = "[]"
    """A JSON array."""
    links: Sequence[LinkRows] = ()
    title: str | None = None
    facts: Facts | None = None
    text: str = ""
    """The visible text, if it was asked for. It is never stored."""
    stub: Stub | None = None
    """Its `href` is resolved."""
    shell: bool = False
    forwards: bool = False
    sign_in_form: bool = False
    is_markup: bool = False
    """Whether its bytes are HTML, whatever its Content-Type says."""
    wall: str | None = None
    """Why the page seems to be a bot check."""
    meta: Sequence[tuple[str, str]] = ()
    assertions: Sequence[tuple[str, bool, int | None]] = ()
    """Each selector, whether it matches, and the line of its first match."""
    extracts: Sequence[tuple[str, str]] = ()
    results: Sequence[tuple[str, str]] = ()
    """Each task's name and JSON result."""
