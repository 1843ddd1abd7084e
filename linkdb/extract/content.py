"""What is kept of a body, in the form that passes from a worker to the crawler and the store."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from linkdb.extract.model import Facts, Kind, Stub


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
    kind: Literal["page", "sheet", "list", "anchors"]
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
    wall: str | None = None
    """Why the page seems to be a bot check."""
    meta: Sequence[tuple[str, str]] = ()
    assertions: Sequence[tuple[str, bool, int | None]] = ()
    """Each selector, whether it matches, and the line of its first match."""
    extracts: Sequence[tuple[str, str]] = ()
    results: Sequence[tuple[str, str]] = ()
    """Each task's name and JSON result."""
