"""`a[href]`: nearly all of a page's links, so an ordinary one costs no call of a Python function."""

from collections.abc import Mapping, Sequence
from itertools import compress, count, filterfalse, repeat
from operator import not_
from typing import cast

from linkdb.extract.attributes import with_relation
from linkdb.extract.model import MAX_LINKS, Kind, Links, Role, check_link_count
from linkdb.extract.text import NOT_TEXT, text_of
from linkdb.extract.tree import Element, Tree

HYPERLINK = Kind("a", "href", "page")

_NOT_LINK_TEXT = NOT_TEXT | {"a"}
# Only where a link holds nothing but these is `.text` right. Elsewhere it would run blocks together, take in
# scripts, or be quadratic where links nest.
_WITH_STRUCTURE = "a:has(:not(code,span,img,wbr,em,strong,b,i,tt,svg,path,use))"


def find_hyperlinks(tree: Tree, roles: Mapping[Element, Role]) -> list[Links]:
    """`roles` has the elements whose links have another role than usual."""
    elements = tree.document.select("a[href]")
    if not elements:
        return []
    structured = set(tree.document.select(_WITH_STRUCTURE))
    distinct: dict[tuple[str, str], tuple[str, str]] = {}
    links = []
    for kind, group in _by_kind(tree, elements, roles).items():
        texts = _texts(group, structured)
        if len(elements) > MAX_LINKS:
            hrefs = _share_repeats(group, texts, distinct)
        else:
            hrefs = cast(list[str], list(map(Element.attr, group, repeat("href"))))
        links.append(Links(kind, hrefs, texts, *tree.positions(group)))
    return links


def link_text(element: Element) -> str:
    text = text_of(element, _NOT_LINK_TEXT)
    return text if text.strip() else _label(element)


def _by_kind(tree: Tree, elements: list[Element], roles: Mapping[Element, Role]) -> dict[Kind, list[Element]]:
    unusual = {*tree.document.select("a[rel],a[hreflang]"), *roles}
    if not unusual:
        return {HYPERLINK: elements}
    usual = list(filterfalse(unusual.__contains__, elements))
    groups = {HYPERLINK: usual} if usual else {}
    for element in filter(unusual.__contains__, elements):
        kind = with_relation(HYPERLINK, element.attr("rel"), element.attr("hreflang"))
        if element in roles:
            kind = kind._replace(role=roles[element])
        groups.setdefault(kind, []).append(element)
    return groups


def _texts(elements: Sequence[Element], structured: set[Element]) -> list[str]:
    if structured:
        texts = [text_of(e, _NOT_LINK_TEXT) if e in structured else e.text for e in elements]
    else:
        texts = [e.text for e in elements]
    for at in compress(count(), map(not_, map(str.strip, texts))):
        texts[at] = _label(elements[at])
    return texts


def _label(element: Element) -> str:
    """What a screen reader says for a link that has no text."""
    # A search that ends at a nested link stays linear.
    inner = next(element.iter_elements(("img", "a")), None) if len(element) else None
    alt = inner.attr("alt") if inner else None
    return alt or element.attr("aria-label") or element.attr("title") or ""


def _share_repeats(
    elements: Sequence[Element], texts: list[str], distinct: dict[tuple[str, str], tuple[str, str]]
) -> list[str]:
    """The hrefs of a huge page, held to the limit. Repeats, in `texts` too, come to share one string."""
    hrefs = [""] * len(elements)
    for at, element in enumerate(elements):
        link = (element.attr("href") or "", texts[at])
        hrefs[at], texts[at] = distinct.setdefault(link, link)
        check_link_count(len(distinct))
    return hrefs
