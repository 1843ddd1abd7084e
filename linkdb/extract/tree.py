"""The document tree, whichever parser built it. The one module that imports turbohtml."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import turbohtml
from turbohtml import Document, Element, Node, Text

from linkdb.extract.events import Event, Start
from linkdb.extract.model import Unreadable

__all__ = ["Element", "Tree", "build_tree", "check_selector", "strings", "with_descendants"]

MAX_ELEMENTS = 1_250_000
"""A tree takes some 300 bytes for each, however short its tags are."""
_BYTES_PER_ELEMENT = 26
"""Past the default --max-page-size, the limit grows with the page."""
_MAX_DEPTH = 512
"""Deeper elements become siblings, as in Chromium and in turbohtml's own parser."""

_VOID = {
    *("area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen"),
    *("link", "meta", "param", "source", "track", "wbr"),
}


@dataclass(frozen=True)
class Tree:
    document: Document
    encoding: str
    places: Mapping[Element, tuple[int, int]] | None = None
    """Lines and columns of a tree that was copied, whose elements cannot hold their own."""

    def positions(self, elements: Sequence[Element]) -> tuple[list[int | None], list[int | None]]:
        """The line and the column of each element's start tag."""
        if self.places is None:
            return [e.source_line for e in elements], [e.source_col for e in elements]
        known = [self.places.get(e, (None, None)) for e in elements]
        return [line for line, _ in known], [column for _, column in known]


def build_tree(body: bytes, charset: str | None, *, xml: bool = False, parser: str = "fast") -> Tree:
    """Parse a page whose Content-Type named `charset`. Raises Unreadable."""
    _check_elements(body)
    if xml:
        from linkdb.extract import xhtml
        from linkdb.extract.encoding import XML_DECLARATION, decode

        text, name = decode(body, charset, XML_DECLARATION)
        return _copy(xhtml.events(text), name)
    try:
        document = _parse(body, charset)
    except (LookupError, ValueError):
        # HTML, "determining the character encoding": a label that is not known counts as none.
        document = _parse(body, None)
    encoding = document.encoding or "UTF-8"
    if parser == "html5lib":
        from linkdb.extract import reference

        return _copy(reference.events(body, encoding), encoding)
    return Tree(document, encoding)


def check_selector(selector: str) -> None:
    """Raise ValueError unless this is a CSS selector."""
    turbohtml.parse("").select(selector)


def with_descendants(elements: Iterable[Element]) -> set[Element]:
    """These elements and all below them; linear when they come in document order."""
    found: set[Element] = set()
    for element in elements:
        if element not in found:
            found.update(element.iter_elements(include_self=True))
    return found


def strings(node: Node, skip: frozenset[str]) -> Iterator[str]:
    """The text below a node in document order, less that in elements with these tags."""
    stack = [iter(node)]
    while stack:
        child = next(stack[-1], None)
        if child is None:
            stack.pop()
        elif isinstance(child, Text):
            yield child.data
        elif isinstance(child, Element) and child.tag not in skip:
            stack.append(iter(child))


def _check_elements(body: bytes) -> None:
    limit = max(MAX_ELEMENTS, len(body) // _BYTES_PER_ELEMENT)
    if len(body) > limit and (tags := body.count(b"<")) > limit:
        # An end tag such as `</p>` makes an element if none is open.
        ends = body.count(b"</")
        if max(ends, tags - ends) > limit:
            raise Unreadable(f"it has over {limit:,} elements, the limit for a page of its size")


def _parse(body: bytes, charset: str | None) -> Document:
    # Left as templates, shadow roots are within reach of selectors.
    return turbohtml.parse(body, encoding=charset, allow_declarative_shadow_roots=False)


def _copy(events: Iterable[Event], encoding: str) -> Tree:
    document = turbohtml.parse("")
    places: dict[Element, tuple[int, int]] = {}
    parents: list[Element] = []
    for event in events:
        if event is None:
            parents.pop()
        elif isinstance(event, str):
            parents[-1].append(Text(event))
        else:
            element = _element(event)
            if not parents:
                document.select("html")[0].replace_with(element)
                parents.append(element)
            else:
                parents[-1].append(element)
                childless = len(parents) >= _MAX_DEPTH or element.tag in _VOID
                parents.append(parents[-1] if childless else element)
            if event.position:
                places[element] = event.position
    return Tree(document, encoding, places)


def _element(start: Start) -> Element:
    """Parsers accept names, such as `a<b`, that the constructor refuses. No link has such a name."""
    try:
        element = Element(start.tag)
    except ValueError:
        element = Element("unknown")
    for name, value in start.attributes.items():
        try:
            element.attrs[name] = value
        except ValueError:
            continue
    return element
