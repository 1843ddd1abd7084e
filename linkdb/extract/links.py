"""Every URL in a document that a browser would load or go to."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice

from linkdb.extract import css
from linkdb.extract.attributes import SPACE, is_lazy_address, link_kind, parse_refresh, srcset, with_relation
from linkdb.extract.hyperlinks import HYPERLINK, find_hyperlinks, link_text
from linkdb.extract.model import MAX_LINKS, Kind, Links, Role, check_link_count
from linkdb.extract.tree import Element, Tree

REFRESH = Kind("meta", "content", "page")

_FILE, _RESOURCE = Kind(None, None, "resource", needs_file=True), Kind(None, None, "resource")
_PAGE, _NOT_REQUESTED = Kind(None, None, "page"), Kind(None, None, "not-a-resource")
_URL_ATTRIBUTES = {
    "img": {"src": _FILE, "data-src": _FILE, "srcset": _FILE, "data-srcset": _FILE},
    "script": {"src": _FILE, "data-src": _FILE},
    "source": {"src": _RESOURCE, "data-src": _RESOURCE, "srcset": _FILE, "data-srcset": _FILE},
    "video": {"src": _RESOURCE, "data-src": _RESOURCE, "poster": _FILE},
    "audio": {"src": _RESOURCE, "data-src": _RESOURCE},
    "track": {"src": _RESOURCE},
    "embed": {"src": _RESOURCE},
    "object": {"data": _RESOURCE},
    "iframe": {"src": _PAGE, "data-src": _PAGE},
    "frame": {"src": _PAGE},
    "form": {"action": _NOT_REQUESTED},
    "button": {"formaction": _NOT_REQUESTED},
    "input": {"src": _FILE, "formaction": _NOT_REQUESTED},
}
_KINDS = {
    tag: {name: kind._replace(tag=tag, attribute=name) for name, kind in attributes.items()}
    for tag, attributes in _URL_ATTRIBUTES.items()
}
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
    groups: dict[Kind, tuple[list[Element], list[str]]] = {}
    found = chain(
        _in_attributes(tree),
        _with_relations(tree),
        _in_meta_tags(tree),
        _in_svg(tree, own_symbols),
        _in_presentation(tree),
    )
    for element, kind, href in islice(found, MAX_LINKS + 1):
        if roles and element in roles:
            kind = kind._replace(role=roles[element])
        elements, hrefs = groups.get(kind) or groups.setdefault(kind, ([], []))
        elements.append(element)
        hrefs.append(href)
    check_link_count(sum(len(hrefs) for _, hrefs in groups.values()))
    links = find_hyperlinks(tree, roles)
    for kind, (elements, hrefs) in groups.items():
        texts = _texts(elements) if kind.tag in _WITH_TEXT else [""] * len(hrefs)
        links.append(Links(kind, hrefs, texts, *tree.positions(elements)))
    return [*links, *_in_style_elements(tree, roles)]


def _texts(elements: list[Element]) -> list[str]:
    # One element may have very many URLs, and its text is worked out once.
    texts = {element: _text(element) for element in set(elements)}
    return [texts[element] for element in elements]


def _text(element: Element) -> str:
    if element.tag == "a":
        return link_text(element)
    return element.attr("title" if element.tag == "iframe" else "alt") or ""


def _in_attributes(tree: Tree) -> Iterator[Found]:
    # A look-up by tag name uses an index; one selector for them all would walk the whole tree.
    find_all = tree.document.find_all
    for tag, kinds in _KINDS.items():
        for element in find_all(tag):
            for name, kind in kinds.items():
                if (value := element.attr(name)) is not None:
                    for url in _urls(element, kind, value):
                        yield element, kind, url
    for element in find_all("link", imagesrcset=True):
        for url in srcset(element.attr("imagesrcset") or ""):
            yield element, _FILE._replace(tag="link", attribute="imagesrcset"), url
    for tag in ("a", "area"):
        for element in find_all(tag, ping=True):
            for url in (element.attr("ping") or "").split():
                yield element, Kind(tag, "ping", "not-a-resource"), url


def _urls(element: Element, kind: Kind, value: str) -> list[str]:
    """The URLs in an attribute's value."""
    if kind.attribute == "data-src":
        return [value] if is_lazy_address(value) else []
    if kind.attribute == "data-srcset":
        return list(filter(is_lazy_address, srcset(value))) if "{" not in value else []
    if kind.attribute == "srcset":
        return srcset(value)
    if kind == _KINDS["input"]["src"] and (element.attr("type") or "").lower() != "image":
        return []
    if value.strip(SPACE):
        return [value]
    # An empty `src` fails to load, unless a script is to fill it in. In a frame it means a blank page.
    fails = kind.attribute == "src" and kind.role == "resource"
    return [""] if fails and not any(map(_SUPPLIES_SOURCE.search, element.attrs)) else []


def _with_relations(tree: Tree) -> Iterator[Found]:
    for element in tree.document.find_all("link"):
        href = element.attr("href") or ""
        if href.strip(SPACE):
            yield element, link_kind(element.attr("rel"), element.attr("as"), element.attr("hreflang")), href
    for element in tree.document.find_all("area", href=True):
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
