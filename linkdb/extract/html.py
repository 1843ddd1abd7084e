"""Reading a page: its links, its fragment targets, and what it says about itself."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, repeat

from linkdb.extract.attributes import refresh_url
from linkdb.extract.links import REFRESH, find_links, refresh_of
from linkdb.extract.meta import first, read_meta, read_title
from linkdb.extract.model import Kind, Links, Parsed
from linkdb.extract.tree import Element, Tree, build_tree, strings, with_descendants

_UNSEEN = frozenset({"head", "script", "noscript", "style", "template", "svg"})
_SHELL_TEXT = 60
"""Characters enough for "Loading, please wait", and too few for content."""


def read_page(
    tree: Tree,
    *,
    ignore: Sequence[str] = (),
    selectors: Sequence[str] = (),
    refresh: str | None = None,
    keep_contacts: bool = False,
) -> Parsed:
    """Everything that is recorded of a page. `refresh` is its Refresh header."""
    document = tree.document
    inert = _inert(tree)
    ignored = with_descendants(element for selector in ignore for element in document.select(selector))
    base, title = first(tree, "base[href]", inert), read_title(tree, inert)
    # `<use href="#icon">` means this page whatever its base, but would be resolved against that.
    links = [*find_links(tree, ignored, own_symbols=base is None), *_in_srcdoc(tree, ignored)]
    if sent_to := refresh and refresh_url(refresh):
        links.append(Links(Kind(None, "refresh", "page"), [sent_to], [""], [None], [None]))
    return Parsed(
        links=links,
        anchors=_anchors(tree, inert),
        base=None if base is None else base.attr("href"),
        encoding=tree.encoding,
        title=title,
        meta=[*([] if title is None else [("title", title)]), *read_meta(tree, inert, keep_contacts)],
        found=_found(tree, selectors, inert),
        shell=not sent_to and _is_shell(tree, inert),
        forwards=any(each.kind == REFRESH for each in links) and _forwards(tree),
    )


def read_anchors(tree: Tree, selectors: Sequence[str] = ()) -> Parsed:
    """Only `anchors`, `found`, `shell` and `forwards`, for a page whose links are not wanted."""
    inert = _inert(tree)
    return Parsed(
        anchors=_anchors(tree, inert),
        found=_found(tree, selectors, inert),
        shell=_is_shell(tree, inert),
        forwards=any(map(refresh_of, tree.document.find_all("meta"))) and _forwards(tree),
    )


def _inert(tree: Tree) -> set[Element]:
    """The content of templates and shadow roots, which fragments and selectors do not reach."""
    templates = tree.document.find_all("template")
    inert: set[Element] = set()
    for template in templates:
        if template not in inert:
            inert.update(template.iter_elements())
    return inert


def _anchors(tree: Tree, inert: set[Element]) -> list[str]:
    names: set[str | None] = set()
    for selector, attribute in (("[id]", "id"), ("a[name]", "name")):
        elements = tree.document.select(selector)
        own = filterfalse(inert.__contains__, elements) if inert else elements
        names.update(map(Element.attr, own, repeat(attribute)))
    return sorted(filter(None, names))


def _found(tree: Tree, selectors: Sequence[str], inert: set[Element]) -> list[bool]:
    if inert:
        return [not inert.issuperset(tree.document.select(selector)) for selector in selectors]
    return [tree.document.select_one(selector) is not None for selector in selectors]


def _in_srcdoc(tree: Tree, ignored: set[Element]) -> Iterator[Links]:
    """The links of inline frames, one level down, each placed at its `iframe`."""
    for frame in tree.document.select("iframe[srcdoc]"):
        inner = build_tree((frame.attr("srcdoc") or "").encode(errors="replace"), "utf-8")
        # With a base of its own, its links would be resolved against the wrong URL.
        if inner.document.select_one("base[href]") is not None:
            continue
        lines, columns = tree.positions([frame])
        for kind, hrefs, texts, _, _ in find_links(inner, set(), own_symbols=False):
            role = "excluded" if frame in ignored else kind.role
            yield Links(kind._replace(role=role), hrefs, texts, lines * len(hrefs), columns * len(hrefs))


def _is_shell(tree: Tree, inert: set[Element]) -> bool:
    document = tree.document
    if document.select_one("a[href]") is not None or any(map(refresh_of, document.find_all("meta"))):
        return False
    if not any(_runs(script) for script in document.find_all("script") if script not in inert):
        return False
    length = 0
    for text in strings(document, _UNSEEN):
        length += len(text.strip())
        if length > _SHELL_TEXT:
            return False
    return True


def _forwards(tree: Tree) -> bool:
    return any(".hash" in script.text for script in tree.document.find_all("script"))


def _runs(script: Element) -> bool:
    """False for a data block, such as JSON-LD."""
    kind = (script.attr("type") or "").strip().lower()
    return kind in ("", "module") or kind.endswith(("javascript", "ecmascript"))
