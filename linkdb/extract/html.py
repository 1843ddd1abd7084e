"""Reading a page: its links, its fragment targets, and what it says about itself."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, repeat
from types import MappingProxyType

from linkdb import urls
from linkdb.extract.attributes import link_kind, parse_refresh
from linkdb.extract.extracts import MAX_MATCHES, MAX_VALUE, Extract
from linkdb.extract.facts import header_links, read_facts
from linkdb.extract.links import find_links
from linkdb.extract.meta import read_base, read_meta, read_title
from linkdb.extract.model import Kind, Links, Parsed, Role
from linkdb.extract.purpose import find_stub, forwards_fragment, is_shell, is_sign_in_page
from linkdb.extract.roles import unusual_roles
from linkdb.extract.text import single_spaced, text_of, visible_text
from linkdb.extract.tree import Element, Tree, build_tree


def read_page(
    tree: Tree,
    *,
    url: str = "",
    headers: Mapping[str, Sequence[str]] = MappingProxyType({}),
    ignore: Sequence[str] = (),
    selectors: Sequence[str] = (),
    refresh: str | None = None,
    keep_contacts: bool = False,
    signed_in: bool = False,
    extract: Sequence[Extract] = (),
    want_text: bool = False,
) -> Parsed:
    """Everything that is recorded of a page. `refresh` is its Refresh header."""
    parsed = _read_basics(tree, selectors, refresh)
    base = read_base(tree)
    roles = unusual_roles(tree, ignore, signed_in)
    # `<use href="#icon">` means this page whatever its base, but would be resolved against that.
    links = [*find_links(tree, roles, own_symbols=base is None), *_in_srcdoc(tree, roles)]
    if sent_to := refresh and parse_refresh(refresh):
        links.append(Links(Kind(None, "refresh", "page"), [sent_to.href], [""], [None], [None]))
    meta = [] if parsed.title is None else [("title", parsed.title)]
    meta += read_meta(tree, keep_contacts)
    extracts = list(_extracts(tree, extract))
    facts, text = read_facts(tree, url=url, base=base, headers=headers, meta=meta)
    if facts.canonical and all(name != "canonical" for name, _ in meta):  # it is from the Link header
        links.append(Links(Kind(None, "link", "page", "canonical"), [facts.canonical], [""], [None], [None]))
    links += _translations_in_headers(url, headers)
    return parsed._replace(
        links=links,
        base=base,
        meta=meta,
        shell=parsed.shell and not sent_to,
        facts=facts,
        text=single_spaced(text) if want_text else "",
        extracts=extracts,
    )


def read_anchors(tree: Tree, selectors: Sequence[str] = (), *, want_text: bool = False) -> Parsed:
    """All but the links, meta tags and facts, for a page whose links are not wanted."""
    parsed = _read_basics(tree, selectors, refresh=None)
    return parsed._replace(text=single_spaced(visible_text(tree))) if want_text else parsed


def _read_basics(tree: Tree, selectors: Sequence[str], refresh: str | None) -> Parsed:
    title = read_title(tree)
    matches = [next(tree.select(selector), None) for selector in selectors]
    return Parsed(
        anchors=_anchors(tree),
        encoding=tree.encoding,
        title=title,
        found=[match is not None for match in matches],
        found_lines=[None if match is None else tree.positions([match])[0][0] for match in matches],
        shell=is_shell(tree),
        forwards=forwards_fragment(tree),
        stub=find_stub(tree, refresh),
        sign_in_form=is_sign_in_page(tree, title),
    )


def _anchors(tree: Tree) -> list[str]:
    names = set(map(Element.attr, tree.select("[id]"), repeat("id")))
    names.update(map(Element.attr, tree.select("a[name]"), repeat("name")))
    return sorted(filter(None, names))


def _extracts(tree: Tree, extract: Sequence[Extract]) -> Iterator[tuple[str, str]]:
    for name, selector, attribute in extract:
        elements = tree.select(selector)
        values = (e.attr(attribute) if attribute else single_spaced(text_of(e)) for e in elements)
        for value in islice((value for value in values if value is not None), MAX_MATCHES):
            yield name, urls.without_passwords(value)[:MAX_VALUE]


def _translations_in_headers(url: str, headers: Mapping[str, Sequence[str]]) -> Iterator[Links]:
    """They are resolved here, because the page's `<base>` does not apply to a header."""
    for href, hreflang in header_links(headers.get("link", ()), "alternate"):
        if hreflang:
            kind = link_kind("alternate", None, hreflang)._replace(tag=None, attribute="link")
            yield Links(kind, [urls.resolve(url, href) or href], [""], [None], [None])


def _in_srcdoc(tree: Tree, roles: Mapping[Element, Role]) -> Iterator[Links]:
    """The links of inline frames, one level down, each placed at its `iframe`."""
    for frame in tree.document.find_all("iframe", srcdoc=True):
        inner = build_tree((frame.attr("srcdoc") or "").encode(errors="replace"), "utf-8")
        # With a base of its own, its links would be resolved against the wrong URL.
        if inner.document.select_one("base[href]") is not None:
            continue
        lines, columns = tree.positions([frame])
        for kind, hrefs, texts, _, _ in find_links(inner, {}, own_symbols=False):
            kind = kind._replace(role=roles.get(frame, kind.role))
            yield Links(kind, hrefs, texts, lines * len(hrefs), columns * len(hrefs))
