"""The facts about a page that an audit asks for."""

import re
from collections.abc import Iterator, Mapping, Sequence

from linkdb import urls
from linkdb.extract.model import Facts
from linkdb.extract.text import NOT_TEXT, count_words, single_spaced, text_hash, text_of, visible_text
from linkdb.extract.tree import Element, Tree

MAX_H1 = 300
MAX_LANG = 35
MAX_CANONICAL = 2000

_NOT_HEADING_TEXT = NOT_TEXT | {"button"}
_PERMALINK_MARKS = " ¶\u200b"
_ROBOTS = ("robots", "googlebot")
"""The names under which rules for search engines count."""
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_AGENT = re.compile(r"\s*([\w-]+)\s*:")
_RULE = re.compile(r"[\w-]+(?:\s*:\s*[\w-]+)?")
_LINK_VALUE = re.compile(r'<([^<>]*+)>((?:[^",<]++|"[^"]*+")*+)')
_LINK_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*)|([^\s;]*))')


def read_facts(
    tree: Tree,
    *,
    url: str,
    base: str | None,
    headers: Mapping[str, Sequence[str]],
    meta: Sequence[tuple[str, str]],
) -> tuple[Facts, str]:
    """The facts, and the visible text that they were taken from. `meta` is what `read_meta` gave."""
    headings = tree.find_all("h1")
    rules = set(_robots_rules(meta, headers.get("x-robots-tag", ())))
    canonical = _canonical(url, base, meta, headers.get("link", ()))
    root = tree.document.root
    lang = root and (root.attr("lang") or root.attr("xml:lang"))
    images_without_alt = sum(image.attr("alt") is None for image in tree.find_all("img"))
    text = visible_text(tree)  # Last, as it makes the parser drop its index.
    facts = Facts(
        h1=_heading_text(headings[0]) if headings else None,
        h1_count=len(headings),
        lang=(lang or "").strip()[:MAX_LANG] or None,
        words=count_words(text),
        content_hash=text_hash(text),
        canonical=canonical and canonical[:MAX_CANONICAL],
        indexable=rules.isdisjoint(("noindex", "none")) and not _is_another_page(canonical, url),
        nofollow=not rules.isdisjoint(("nofollow", "none")),
        images_without_alt=images_without_alt,
    )
    return facts, text


def _heading_text(heading: Element) -> str:
    text = single_spaced(text_of(heading, _NOT_HEADING_TEXT)).rstrip(_PERMALINK_MARKS)
    if not text and (logo := heading.find("img", alt=True)):
        text = single_spaced(logo.attr("alt") or "")
    return urls.without_passwords(text)[:MAX_H1]


def _robots_rules(meta: Sequence[tuple[str, str]], header_values: Sequence[str]) -> Iterator[str]:
    """Rules such as `noindex`. One with a value stays whole, so `max-image-preview:none` is not `none`."""
    for name, content in meta:
        if name in _ROBOTS:
            yield from _RULE.findall(content.lower())
    for value in header_values:
        # `otherbot: noindex, nofollow` is for that agent alone.
        applies = True
        for part in value.lower().split(","):
            agent = _AGENT.match(part)
            if agent and agent[1] not in _RULES_WITH_VALUES:
                applies, part = agent[1] in _ROBOTS, part[agent.end() :]
            if applies:
                yield from _RULE.findall(part)


def _canonical(
    url: str, base: str | None, meta: Sequence[tuple[str, str]], link_values: Sequence[str]
) -> str | None:
    href = next((value for name, value in meta if name == "canonical"), None)
    if href is None:
        href = next((href for href, _ in header_links(link_values, "canonical")), None)
    elif base is not None:
        url = urls.resolve(url, base) or url
    resolved = None if href is None else urls.resolve(url or "about:blank", href)
    return resolved and urls.without_credentials(resolved.partition("#")[0])


def header_links(link_values: Sequence[str], rel: str) -> Iterator[tuple[str, str | None]]:
    """The address and the `hreflang` of each link of this relation in `Link` headers (RFC 8288, 3)."""
    for value in link_values:
        for href, written in _LINK_VALUE.findall(value):
            found = reversed(_LINK_PARAMETER.findall(written))  # The first of a name counts.
            parameters = {name.lower(): quoted or bare for name, quoted, bare in found}
            if rel in parameters.get("rel", "").lower().split():
                yield href, parameters.get("hreflang")


def _is_another_page(canonical: str | None, url: str) -> bool:
    if canonical is None or canonical == url or not canonical.startswith(urls.WEB):
        return False
    if urls.site(url).endswith(".invalid"):
        # A folder with no base URL could be published on any host, and under any path.
        return not _page_name(canonical).endswith(_page_name(url))
    return True


def _page_name(url: str) -> str:
    """The path less what static hosts take as optional."""
    return urls.path(url).removesuffix(".html").removesuffix("/index").removesuffix("/")
