"""The values that the engine hands to the store."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Answer(NamedTuple):
    """What asking for one URL came to. The fields are columns of `_answer`."""

    status: int | None = None
    fault: str | None = None
    detail: str | None = None
    location: str | None = None
    fragment: str | None = None
    anchor: str | None = None
    by_head: bool = False
    allowed: bool | None = None
    content_type: str | None = None
    is_html: bool = False
    sniffed: bool = False
    unread: str | None = None
    ms: int | None = None
    at: int = 0
    etag: str | None = None
    last_modified: str | None = None
    file: str | None = None

    @property
    def succeeded(self) -> bool:
        return self.fault is None and self.status is not None and 200 <= self.status < 300

    @property
    def leads_to(self) -> str | None:
        """Where a redirect points, less the fragment."""
        return None if self.fault or self.location is None else self.location.partition("#")[0]


class Place(NamedTuple):
    """What the scope says of a URL."""

    url: str
    site: str
    internal: bool
    sign_in: bool
    in_scope: bool
    """Whether a page here is read for its links."""
    barred: int
    """The needs that are never queued here."""
    refusal: str | None
    """Why it is never requested."""
    counted: bool
    """Whether a cap could refuse it."""


class Address(NamedTuple):
    """A row of `_address`, before its URL has an id."""

    url: str
    href: str
    tag: str | None
    attribute: str | None
    role: str
    need: int


LABEL_FIELDS = ("fragment", "text", "written", "anchor")
LABEL_BITS = 28


class Packed(NamedTuple):
    """The links of one document, in the flat form that they cross a pipe and enter SQLite in.

    A worker numbers addresses, labels and references from 0 as it first meets them, and sends each once.
    """

    restart: bool
    """Whether the numbering of addresses and labels starts again with this document."""
    refs_restart: bool
    addresses: list[tuple[str, str, str | None, str | None, str, int]]
    """The new ones, with the fields of `Address`."""
    labels: list[str | None]
    """The new ones, their `LABEL_FIELDS` end to end."""
    refs: list[int]
    """The new ones: an address number, shifted by `LABEL_BITS`, plus a label number."""
    uses: list[int]
    """The reference number of each occurrence."""
    lines: list[int | None]
    columns: list[int | None]


class Content(NamedTuple):
    """What was read from a body."""

    kind: Literal["page", "sheet", "anchors"]
    size: int
    anchors: Sequence[str] = ()
    shell: bool = False
    forwards: bool = False
    title: str | None = None
    meta: Sequence[tuple[str, str]] = ()
    found: Sequence[tuple[str, bool]] = ()
    results: Sequence[tuple[str, str]] = ()
    """Each task's name and JSON result."""
    links: Packed | None = None
