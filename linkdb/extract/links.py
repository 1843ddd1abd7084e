"""Every URL in a document that a browser would load or go to."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, repeat

from linkdb.extract import css
from linkdb.extract.attributes import SPACE, is_lazy_address, link_kind, parse_refresh, srcset, with_relation
from linkdb.extract.hyperlinks import HYPERLINK, find_hyperlinks, link_text
from linkdb.extract.model import Kind, Links, Role, check_link_count
from linkdb.extract.tree import Element, Tree

REFRESH = Kind("meta", "content", "page")

_SOURCES = ("src", "data-src")
_IMAGE_SOURCES = (*_SOURCES, "srcset", "data-srcset")
# Each row is a selector, the attributes that hold URLs, their role, and whether they need a file.
_ATTRIBUTES: tuple[tuple[str, tuple[str, ...], Role, bool], ...] = (
    ("img", _IMAGE_SOURCES, "resource", True),
    ("script", _SOURCES, "resource", True),
    ("source", _SOURCES, "resource", False),
    ("source", ("srcset", "data-srcset"), "resource", True),
    ("video", _SOURCES, "resource", False),
    ("video", ("poster",), "resource", True),
    ("audio", _SOURCES, "resource", False),
    ("track", ("src",), "resource", False),
    ("embed", ("src",), "resource", False),
    ("object", ("data",), "resource", False),
    ("input[type=image i]", ("src",), "resource", True),
    ("link[imagesrcset]", ("imagesrcset",), "resource", True),
    ("iframe", _SOURCES, "page", False),
    ("frame", ("src",), "page", False),
    ("form", ("action",), "not-a-resource", False),
    ("button[formaction]", ("formaction",), "not-a-resource", False),
    ("input[formaction]", ("formaction",), "not-a-resource", False),
    ("a[ping]", ("ping",), "not-a-resource", False),
    ("area[ping]", ("ping",), "not-a-resource", False),
)
_KINDS = [
    (selector, [Kind(selector.partition("[")[0], name, role, needs_file=needs_file) for name in names])
    for selector, names, role, needs_file in _ATTRIBUTES
]
_SVG_TAGS: dict[str, Role] = {
    "a": "page",
    "use": "resource",
    "image": "resource",
    "script": "resource",
    "feimage": "resource",
}
_WITH_BACKGROUND = {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"}
_META_KINDS = {
    name + suffix: Kind("meta", "content", "resource", needs_file=name.endswith("image"))
    for name in ("og:image", "twitter:image", "og:video", "og:audio")
    for suffix in ("", ":url", ":secure_url", ":src")
} | {"og:url": Kind("meta", "content", "resource")}
_WITH_TEXT = ("a", "img", "area", "input", "iframe")
# Such as `srcset`, `data-lazy-src`, `data-original`, Vue's `:src` and Angular's `[src]`.
_SUPPLIES_SOURCE = re.compile(r".src|src.|^data-(?:original|lazy|echo|url)")

Found = tuple[Element, Kind, str]


def find_links(tree: Tree, roles: Mapping[Element, Role], *, own_symbols: bool) -> list[Links]:
    """`roles` has the elements whose links have another role than usual.

    `own_symbols` says whether `<use href="#icon">` can be checked as a link to this document.
    """
    groups: dict[Kind, list[tuple[Element, str]]] = {}
    found = chain(
        _in_attributes(tree),
        _with_relations(tree),
        _in_meta_tags(tree),
        _in_svg(tree, own_symbols),
        _in_presentation(tree),
    )
    for number, (element, kind, href) in enumerate(found, 1):
        check_link_count(number)
        if roles and element in roles:
            kind = kind._replace(role=roles[element])
        groups.setdefault(kind, []).append((element, href))
    links = find_hyperlinks(tree, roles)
    for kind, group in groups.items():
        elements, hrefs = zip(*group, strict=True)
        # One element may have very many URLs, and its text is worked out once.
        texts = {e: _text(e) for e in set(elements)} if kind.tag in _WITH_TEXT else {}
        links.append(
            Links(kind, hrefs, list(map(texts.get, elements, repeat(""))), *tree.positions(elements))
        )
    return [*links, *_in_style_elements(tree, roles)]


def _text(element: Element) -> str:
    if element.tag == "a":
        return link_text(element)
    return element.attr("title" if element.tag == "iframe" else "alt") or ""


def _in_attributes(tree: Tree) -> Iterator[Found]:
    # A look-up by tag name uses an index; one selector for them all would walk the whole tree.
    select = tree.document.select
    for selector, kinds in _KINDS:
        for element in select(selector):
            for kind in kinds:
                value = element.attr(kind.attribute or "")
                if value is not None:
                    for url in _urls(element, kind, value):
                        yield element, kind, url


def _urls(element: Element, kind: Kind, value: str) -> list[str]:
    """The URLs in an attribute's value."""
    if kind.attribute == "data-src":
        return [value] if is_lazy_address(value) else []
    if kind.attribute == "data-srcset":
        return list(filter(is_lazy_address, srcset(value))) if "{" not in value else []
    if kind.attribute in ("srcset", "imagesrcset"):
        return srcset(value)
    if kind.attribute == "ping":
        return value.split()
    if value.strip(SPACE):
        return [value]
    # An empty `src` fails to load, unless a script is to fill it in. In a frame it means a blank page.
    fails = kind.attribute == "src" and kind.role == "resource"
    return [""] if fails and not any(map(_SUPPLIES_SOURCE.search, element.attrs)) else []


def _with_relations(tree: Tree) -> Iterator[Found]:
    for element in tree.document.select("link[href]"):
        href = element.attr("href") or ""
        if href.strip(SPACE):
            yield element, link_kind(element.attr("rel"), element.attr("as"), element.attr("hreflang")), href
    for element in tree.document.select("area[href]"):
        kind = with_relation(Kind("area", "href", "page"), element.attr("rel"), element.attr("hreflang"))
        yield element, kind, element.attr("href") or ""


def _in_meta_tags(tree: Tree) -> Iterator[Found]:
    for element, names, content, is_refresh in tree.meta_tags:
        if is_refresh:
            if refresh := parse_refresh(content):
                yield element, REFRESH, refresh.href
        elif not _META_KINDS.keys().isdisjoint(names) and content.strip(SPACE):
            yield element, next(_META_KINDS[name] for name in names if name in _META_KINDS), content


def _in_svg(tree: Tree, own_symbols: bool) -> Iterator[Found]:
    seen: set[Element] = set()
    for svg in tree.document.find_all("svg"):
        if svg in seen:
            continue
        for element in svg.iter_elements():
            tag = element.tag.lower()
            if tag == "svg":
                seen.add(element)
            elif tag in _SVG_TAGS:
                # SVG 2: `href` wins over `xlink:href`.
                attribute = "xlink:href" if element.attr("href") is None else "href"
                kind = Kind(tag, attribute, _SVG_TAGS[tag], needs_file=tag in ("image", "script"))
                href = element.attr(attribute)
                if href is None or kind == HYPERLINK:
                    continue
                start = href.strip(SPACE)[:1]
                # A template or a shadow root has ids of its own, which are not the page's anchors.
                is_symbol = start == "#" and own_symbols and not element.closest("template")
                if tag == "a" or is_symbol or start not in ("", "#"):
                    yield element, kind, href


def _in_presentation(tree: Tree) -> Iterator[Found]:
    for element in tree.document.select("[style*='('],[background]"):
        tag = element.tag.lower()
        for reference in css.references(element.attr("style") or ""):
            if not reference.is_import:
                yield element, Kind(tag, "style", "resource", needs_file=True), reference.href
        background = element.attr("background") or ""
        if tag in _WITH_BACKGROUND and background.strip(SPACE):
            yield element, Kind(tag, "background", "resource", needs_file=True), background


def _in_style_elements(tree: Tree, roles: Mapping[Element, Role]) -> Iterator[Links]:
    groups: dict[Kind, list[tuple[str, str, int | None, int | None]]] = {}
    found = (
        (style, reference)
        for style in tree.document.find_all("style")
        for reference in css.references(style.text if style.find("style") is None else "")
    )
    for number, (style, reference) in enumerate(found, 1):
        check_link_count(number)
        kind = reference.kind("style")
        [line], [column] = tree.positions([style])
        if line and reference.line > 1:
            line, column = line + reference.line - 1, reference.column
        groups.setdefault(kind._replace(role=roles.get(style, kind.role)), []).append(
            (reference.href, "", line, column)
        )
    for kind, group in groups.items():
        hrefs, texts, lines, columns = zip(*group, strict=True)
        yield Links(kind, hrefs, texts, lines, columns)
