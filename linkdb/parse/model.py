"""What reading a page or a style sheet gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

MAX_LINKS = 200_000
"""Of one document: its different hyperlinks, and all its other links. Each costs a crawl about 2 KB."""

Role = Literal["page", "sheet", "resource", "not-a-resource", "excluded"]
"""What a browser does with a link: goes to it or frames it, applies it, loads it, or never asks for it.

A link inside an element that `--ignore-selector` matches is `excluded`, whatever else it is.
"""


class Kind(NamedTuple):
    tag: str | None
    """None in a style sheet."""
    attribute: str | None
    """`url` or `import` in a style sheet or a `style` element."""
    role: Role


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


class Unreadable(Exception):
    """The bytes are not a document of the kind that they claim to be, or are past a limit."""


def check_link_count(count: int) -> None:
    if count > MAX_LINKS:
        raise Unreadable(f"it has over {MAX_LINKS:,} links, the limit for one document")
