"""The document tree, whichever parser built it. The one module that imports turbohtml."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import NamedTuple

import turbohtml
from turbohtml import Comment, Document, Element, Text

from linkdb.extract.attributes import SPACE
from linkdb.extract.events import Event, Start
from linkdb.extract.model import Unreadable

__all__ = [
    "Comment",
    "Element",
    "MetaTag",
    "Text",
    "Tree",
    "build_tree",
    "check_selector",
    "with_descendants",
]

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


class MetaTag(NamedTuple):
    element: Element
    names: tuple[str, ...]
    """Its name and its properties, in lower case."""
    content: str
    is_refresh: bool


@dataclass(frozen=True)
class Tree:
    document: Document
    encoding: str
    places: Mapping[Element, tuple[int, int]] | None = None
    """Lines and columns of a tree that was copied, whose elements cannot hold their own."""

    @cached_property
    def inert(self) -> set[Element]:
        """The content of templates and shadow roots, which fragments and selectors do not reach."""
        inert: set[Element] = set()
        for template in self.document.find_all("template"):
            if template not in inert:
                inert.update(template.iter_elements())
        return inert

    @cached_property
    def meta_tags(self) -> list[MetaTag]:
        return [
            MetaTag(
                element,
                _meta_names(element.attr("name"), element.attr("property")),
                element.attr("content") or "",
                (element.attr("http-equiv") or "").strip(SPACE).lower() == "refresh",
            )
            for element in self.document.find_all("meta", content=True)
        ]

    def select(self, selector: str) -> Iterator[Element]:
        """The matches that a script in the page would get: none inside a template."""
        elements = self.document.select(selector)
        return filterfalse(self.inert.__contains__, elements) if self.inert else iter(elements)

    def find_all(self, tag: str) -> list[Element]:
        """As `select` for a tag name, but quicker: it is a look-up in the parser's index."""
        elements = self.document.find_all(tag)
        return list(filterfalse(self.inert.__contains__, elements)) if self.inert else elements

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


@lru_cache(256)
def _meta_names(name: str | None, properties: str | None) -> tuple[str, ...]:
    names = [(name or "").strip().lower(), *(properties or "").lower().split()]
    return tuple(dict.fromkeys(filter(None, names)))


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
