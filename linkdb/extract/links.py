"""Every URL in a document that a browser would load or go to."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import not_
from typing import cast, get_args

from linkdb.extract import css
from linkdb.extract.attributes import SPACE, link_role, refresh_url, srcset
from linkdb.extract.model import MAX_LINKS, Kind, Links, Role, check_link_count
from linkdb.extract.tree import Element, Tree, strings

HYPERLINK = Kind("a", "href", "page")
REFRESH = Kind("meta", "content", "page")

# One URL each, and an empty one loads nothing.
_PLAIN = (
    *(
        Kind(tag, "src", "resource")
        for tag in ("img", "script", "source", "video", "audio", "track", "embed")
    ),
    Kind("video", "poster", "resource"),
    Kind("object", "data", "resource"),
    Kind("iframe", "src", "page"),
    Kind("frame", "src", "page"),
    Kind("form", "action", "not-a-resource"),
    Kind("button", "formaction", "not-a-resource"),
    Kind("input", "formaction", "not-a-resource"),
)
_SRCSETS = (Kind("img", "srcset", "resource"), Kind("source", "srcset", "resource"))
_LINK = {role: Kind("link", "href", role) for role in get_args(Role)}
_IMAGESRCSET = Kind("link", "imagesrcset", "resource")
_SVG: dict[str, Role] = {
    "a": "page",
    "use": "resource",
    "image": "resource",
    "script": "resource",
    "feimage": "resource",
}
_WITH_BACKGROUND = {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"}
_SOCIAL_IMAGES = {
    f"{site}:image{form}" for site in ("og", "twitter") for form in ("", ":url", ":secure_url", ":src")
}
_WITH_TEXT = ("a", "img", "area", "input", "iframe")
_NOT_LINK_TEXT = frozenset({"a", "script", "style", "template"})

Found = tuple[Element, Kind, str]


def find_links(tree: Tree, ignored: set[Element], *, own_symbols: bool) -> list[Links]:
    """`own_symbols` says whether `<use href="#icon">` can be checked as a link to this document."""
    links = _hyperlinks(tree, ignored)
    rows: dict[Kind, list[tuple[Element, str, int, int | None]]] = {}
    added = count(1)

    def add(element: Element, kind: Kind, href: str, down: int = 0, column: int | None = None) -> None:
        check_link_count(next(added))
        if ignored and element in ignored:
            kind = kind._replace(role="excluded")
        rows.setdefault(kind, []).append((element, href, down, column))

    for source in (
        _in_attributes(tree),
        _in_head(tree),
        _in_svg(tree, own_symbols),
        _in_presentation(tree),
    ):
        for found in source:
            add(*found)
    for style in tree.document.find_all("style"):
        for reference in css.references("".join(strings(style, frozenset({"style"})))):
            down = reference.line - 1
            add(style, reference.kind("style"), reference.href, down, reference.column if down else None)

    for kind, some in rows.items():
        elements, hrefs, downs, own_columns = zip(*some, strict=True)
        lines, columns = tree.positions(elements)
        if kind.tag == "style":
            lines = [line and line + down for line, down in zip(lines, downs, strict=True)]
            columns = [
                c if c is None or own is None else own for c, own in zip(columns, own_columns, strict=True)
            ]
        # One element may have very many URLs, and its text is worked out once.
        text_of = {e: _text(e) for e in set(elements)} if kind.tag in _WITH_TEXT else {}
        links.append(Links(kind, hrefs, list(map(text_of.get, elements, repeat(""))), lines, columns))
    return links


def meta_names(element: Element) -> list[str]:
    """A meta tag's name and its properties, in lower case."""
    name = (element.attr("name") or "").strip().lower()
    names = [name] if name else []
    properties = element.attr("property")
    return list(dict.fromkeys(names + properties.lower().split())) if properties else names


def refresh_of(element: Element) -> str | None:
    """Where a meta tag sends the browser."""
    if (element.attr("http-equiv") or "").strip(SPACE).lower() == "refresh":
        return refresh_url(element.attr("content") or "")
    return None


def _hyperlinks(tree: Tree, ignored: set[Element]) -> list[Links]:
    """`a[href]`: nearly all links, so nothing here calls a Python function for each."""
    document = tree.document
    elements = document.select("a[href]")
    if not elements:
        return []
    # `.text` would take in scripts and styles, and is quadratic where links nest.
    mixed = {
        inner.parent.closest("a")
        for tag in _NOT_LINK_TEXT
        for inner in document.select(f"a {tag}")
        if inner.parent
    }
    texts = [_text(e) if e in mixed else e.text for e in elements] if mixed else [e.text for e in elements]
    for at in compress(count(), map(not_, map(str.strip, texts))):
        texts[at] = _label(elements[at], elements[at] not in mixed)
    if len(elements) > MAX_LINKS:
        hrefs = _share_repeats(elements, texts)
    else:
        hrefs = cast(list[str], list(map(Element.attr, elements, repeat("href"))))
    links = Links(HYPERLINK, hrefs, texts, *tree.positions(elements))
    if not ignored:
        return [links]
    outside = [e not in ignored for e in elements]
    return [
        Links(HYPERLINK._replace(role=role), *(list(compress(column, mask)) for column in links[1:]))  # type: ignore[arg-type]
        for role, mask in ((HYPERLINK.role, outside), ("excluded", [not kept for kept in outside]))
        if any(mask)
    ]


def _share_repeats(elements: Sequence[Element], texts: list[str]) -> list[str]:
    """The hrefs of a huge page, held to the limit. Repeats, in `texts` too, come to share one string."""
    known: dict[tuple[str, str], tuple[str, str]] = {}
    hrefs = [""] * len(elements)
    for at, element in enumerate(elements):
        link = (element.attr("href") or "", texts[at])
        hrefs[at], texts[at] = known.setdefault(link, link)
        check_link_count(len(known))
    return hrefs


def _text(element: Element) -> str:
    if element.tag == "a":
        text = "".join(strings(element, _NOT_LINK_TEXT))
        return text if text.strip() else _label(element, look_inside=False)
    return element.attr("title" if element.tag == "iframe" else "alt") or ""


def _label(element: Element, look_inside: bool) -> str:
    """What stands for the text of a link that has none."""
    image = element.find("img", alt=True) if look_inside and len(element) else None
    return (image and image.attr("alt")) or element.attr("aria-label") or element.attr("title") or ""


def _in_attributes(tree: Tree) -> Iterator[Found]:
    # A look-up by tag name uses an index; one selector for them all would walk the whole tree.
    document = tree.document
    for kind in _PLAIN:
        for element in document.find_all(kind.tag):
            yield from _unless_empty(element, kind)
    for kind in (*_SRCSETS, _IMAGESRCSET):
        for element in document.find_all(kind.tag):
            if value := element.attr(kind.attribute or ""):
                yield from ((element, kind, url) for url in srcset(value))
    for element in document.select("input[src]"):
        if (element.attr("type") or "").lower() == "image":
            yield from _unless_empty(element, Kind("input", "src", "resource"))
    for element in document.select("area[href]"):
        yield element, Kind("area", "href", "page"), element.attr("href") or ""
    for tag in ("a", "area"):
        for element in document.select(f"{tag}[ping]"):
            for url in (element.attr("ping") or "").split():
                yield element, Kind(tag, "ping", "not-a-resource"), url


def _in_head(tree: Tree) -> Iterator[Found]:
    for element in tree.document.find_all("link"):
        yield from _unless_empty(
            element, _LINK[link_role(element.attr("rel") or "", element.attr("as") or "")]
        )
    for element in tree.document.find_all("meta"):
        if url := refresh_of(element):
            yield element, REFRESH, url
        elif not _SOCIAL_IMAGES.isdisjoint(meta_names(element)):
            yield from _unless_empty(element, Kind("meta", "content", "resource"))


def _in_svg(tree: Tree, own_symbols: bool) -> Iterator[Found]:
    seen: set[Element] = set()
    for svg in tree.document.find_all("svg"):
        if svg in seen:
            continue
        for element in svg.iter_elements():
            tag = element.tag.lower()
            if tag == "svg":
                seen.add(element)
            elif tag in _SVG:
                # SVG 2: `href` wins over `xlink:href`.
                attribute = "xlink:href" if element.attr("href") is None else "href"
                kind, href = Kind(tag, attribute, _SVG[tag]), element.attr(attribute)
                if href is None or kind == HYPERLINK:
                    continue
                start = href.strip(SPACE)[:1]
                # A template or a shadow root has ids of its own, which are not the page's anchors.
                is_symbol = start == "#" and own_symbols and not element.closest("template")
                if tag == "a" or is_symbol or start not in ("", "#"):
                    yield element, kind, href


def _in_presentation(tree: Tree) -> Iterator[Found]:
    for element in tree.document.select("[style*='('],[background]"):
        if style := element.attr("style"):
            for reference in css.references(style):
                if not reference.is_import:
                    yield element, Kind(element.tag.lower(), "style", "resource"), reference.href
        if element.attr("background") and element.tag in _WITH_BACKGROUND:
            yield from _unless_empty(element, Kind(element.tag, "background", "resource"))


def _unless_empty(element: Element, kind: Kind) -> tuple[Found, ...]:
    href = element.attr(kind.attribute or "")
    return ((element, kind, href),) if href and href.strip(SPACE) else ()
