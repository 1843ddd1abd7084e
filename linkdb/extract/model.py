"""What reading a page or a style sheet gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

MAX_LINKS = 200_000
"""Of one document: its different hyperlinks, and all its other links. Each costs a crawl about 2 KB."""

Role = Literal["page", "sheet", "resource", "not-a-resource", "excluded", "action", "unfollowed"]
"""What a browser does with a link: goes to it or frames it, applies it, loads it, or never asks for it.

A link inside an element that `--ignore-selector` matches is `excluded`, whatever else it is.
In a crawl with credentials, a link that a script would send by another method than GET is an `action`.
A link on a soft 404 is `unfollowed`.
"""


class Kind(NamedTuple):
    tag: str | None
    """None in a style sheet."""
    attribute: str | None
    """`url` or `import` in a style sheet or a `style` element."""
    role: Role
    rel: str | None = None
    """In lower case, with single spaces."""
    hreflang: str | None = None
    needs_file: bool = False
    """Whether it loads an image, a script or a style sheet, for which an HTML page is no answer."""


class Links(NamedTuple):
    """The links of one kind in a document. Columns, because this is the hot path."""

    kind: Kind
    hrefs: Sequence[str]
    """As written, less character references and CSS escapes."""
    texts: Sequence[str]
    """White space is not yet collapsed."""
    lines: Sequence[int | None]
    """From 1."""
    columns: Sequence[int | None]
    """From 0."""


class Facts(NamedTuple):
    """What a page says about itself. Each field is a column of `_page`."""

    h1: str | None = None
    h1_count: int = 0
    lang: str | None = None
    words: int = 0
    content_hash: str | None = None
    """Of the visible text."""
    canonical: str | None = None
    """Absolute, from the markup or the Link header."""
    indexable: bool = True
    nofollow: bool = False
    """Whether its robots meta tag or X-Robots-Tag header says so."""
    images_without_alt: int = 0


class Stub(NamedTuple):
    """Where a page that does nothing but refresh sends the browser."""

    href: str
    seconds: float


class Parsed(NamedTuple):
    links: Sequence[Links] = ()
    anchors: Sequence[str] = ()
    """Distinct and sorted."""
    base: str | None = None
    """The first `<base href>`, as written."""
    encoding: str = "UTF-8"
    """Its name in the Encoding Standard."""
    title: str | None = None
    meta: Sequence[tuple[str, str]] = ()
    """`title`, `canonical` (as written), and each meta tag by its name or property in lower case."""
    found: Sequence[bool] = ()
    """Whether each of the selectors asked about matches."""
    shell: bool = False
    """Whether the page is empty until its scripts have run."""
    forwards: bool = False
    """Whether it is a redirect whose script hands the fragment on, as static site generators write them."""
    facts: Facts | None = None
    text: str = ""
    """The visible text, with single spaces. Empty unless it was asked for."""
    stub: Stub | None = None
    sign_in_form: bool = False
    """Whether the page is there to ask for a password. A sign-in box beside other content does not count."""
    found_lines: Sequence[int | None] = ()
    """The line of each selector's first match."""
    extracts: Sequence[tuple[str, str]] = ()
    """The name and value of each match of --extract."""


class Unreadable(Exception):
    """The bytes are not a document of the kind that they claim to be, or are past a limit."""


def check_link_count(count: int) -> None:
    if count > MAX_LINKS:
        raise Unreadable(f"it has over {MAX_LINKS:,} links, the limit for one document")
