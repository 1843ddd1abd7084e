"""The links of HTML that a person wrote, each with the exact span of its address."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import NamedTuple

from linkdb.extract.attributes import SPACE
from linkdb.extract.html import read_anchors
from linkdb.extract.links import find_links
from linkdb.extract.source_text import Scan, Written, line_starts
from linkdb.extract.tree import Tree, build_tree

_TAG_NAME = re.compile(r"<[^\s/>]*+")
_ATTRIBUTE = re.compile(
    r"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""", re.A
)


class Markup(NamedTuple):
    links: list[Written]
    anchors: list[str]
    headings: list[tuple[int, str]]
    """The offset and text of each."""


def scan(text: str) -> Scan:
    markup = read_markup(text)
    return Scan(markup.links, markup.anchors)


def read_markup(text: str) -> Markup:
    tree = build_tree(text.encode(), "utf-8")
    starts = line_starts(text)
    headings = tree.document.select("h1,h2,h3,h4,h5,h6")
    return Markup(
        list(_links(tree, text, starts)),
        list(read_anchors(tree).anchors),
        [
            (starts[line - 1] + (column or 0), heading.text)
            for heading, line, column in zip(headings, *tree.positions(headings), strict=True)
            if line
        ],
    )


def _links(tree: Tree, text: str, starts: list[int]) -> Iterator[Written]:
    # One attribute or style element may hold an address several times. Each search goes on from the last.
    searched_to: dict[tuple[int, str | None], int] = {}
    for kind, *columns in find_links(tree, {}, own_symbols=False):
        for href, label, line, column in zip(*columns, strict=True):
            if line is None:
                continue  # The parser's copy of a misnested element. The original is listed too.
            tag = starts[line - 1] + column
            start, end = (tag, len(text)) if kind.tag == "style" else _value_span(text, tag, kind.attribute)
            href = href.strip(SPACE)
            start, end = _address_span(text, href, searched_to.get((tag, kind.attribute), start), end)
            searched_to[tag, kind.attribute] = end
            yield Written(start, end, kind, href, label)


def _value_span(text: str, tag: int, attribute: str | None) -> tuple[int, int]:
    name = _TAG_NAME.match(text, tag)
    position = name.end() if name else len(text)
    while found := _ATTRIBUTE.match(text, position):
        if found[1].lower() == attribute:
            return found.span(found.lastindex) if found.lastindex in (2, 3, 4) else (found.end(), found.end())
        position = found.end()
    return tag, tag


def _address_span(text: str, href: str, start: int, end: int) -> tuple[int, int]:
    """An empty span if the address is written in a form that is not recognised."""
    for form in (href, escape(href, quote=False)):
        at = text.find(form, start, end)
        # A final `&` may be the start of `&amp;`.
        if at >= 0 and not (form.endswith("&") and text.startswith("amp;", at + len(form))):
            return at, at + len(form)
    value = text[start:end].strip(SPACE)
    at = text.find(value, start, end)
    return (at, at + len(value)) if unescape(value) == href else (start, start)
