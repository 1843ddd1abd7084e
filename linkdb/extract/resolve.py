"""Resolves a document's links and groups them into rows for the store. This is the hot path."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress, count, filterfalse
from operator import itemgetter, not_
from typing import Any
from urllib.parse import unquote

import orjson

from linkdb import urls
from linkdb.extract.content import LinkRows
from linkdb.extract.model import Links, Parsed, Unreadable
from linkdb.extract.query import encode_query

MAX_TEXT = 200
EMPTY_SOURCE = "(empty src)"
"""Stands for the address of an image or a script that has none. It is no valid URL, so the link is broken."""

_SPARE_URL_BYTES, _URL_BYTES_PER_BYTE = 2 << 20, 16
"""A long <base> is repeated in every link, so the URLs of a document are held to a multiple of its size."""
_FOLDERS_KEPT, _HREFS_KEPT_PER_FOLDER = 16, 4000

_is_kept_by_parser = re.compile(r"[!#-;=?-_a-~]*").fullmatch
_needs_no_escape = re.compile(r"(?:[!#$&-;=?-_a-}]++|(?<!:)~)*+").fullmatch
"""Fragments that the URL parser leaves alone, and that have no escape or text directive."""
_fragment_of = itemgetter(3)
_NONE: frozenset[str] = frozenset()
_depends_on_page = re.compile(r"[\0- ]*(?:[A-Za-z]+:)?[\0- ]*(?:[?#]|$)").match
"""Links such as `#a` and `?b`, which mean something else on the next page of the same folder."""
_simple_path = re.compile(r"(?!.{1000})(/?(?:[\w.-]++/)*+)(\w[\w.-]*+)#?", re.ASCII).fullmatch
"""A path whose last segment the URL parser would leave as it is."""

Place = tuple[Any, ...]
"""An occurrence: its line, column and text, then any fragment."""


def anchor_of(fragment: str) -> str | None:
    """The name that a fragment is looked for under, where that is not the fragment itself."""
    anchor = unquote(fragment.partition(":~:")[0])
    return None if anchor == fragment else anchor


def base_of(url: str, parsed: Parsed) -> str:
    """The document base URL, by the rules of HTML's `base` element."""
    base = None if parsed.base is None else urls.resolve(url, encode_query(parsed.base, parsed.encoding))
    if base is None or base.partition(":")[0] in urls.CODE_SCHEMES:
        return url
    base = base.partition("#")[0]
    # Whatever is relative to such a base is too long as well, and need not be built in full.
    return base if len(base) <= urls.MAX_LENGTH else base[: urls.MAX_LENGTH] + "/"


class Resolver:
    """Most links were on an earlier page, so columns are built by `map`, with no Python code for each."""

    def __init__(self, *, keep_contacts: bool, join: Callable[[str, str], str | None] = urls.resolve) -> None:
        self._keep_contacts = keep_contacts
        self._join = join
        self._known_in = lru_cache(_FOLDERS_KEPT)(self._no_hrefs_yet)
        self._folder_url = lru_cache(4096)(self._resolve_folder)

    @staticmethod
    def _no_hrefs_yet(folder: str, encoding: str) -> dict[str, str]:
        """The pages of a folder share most of their links, so each href is resolved once for them all."""
        return {}

    def rows(self, url: str, parsed: Parsed, size: int) -> list[LinkRows]:
        """The links of the document at `url`. Raises Unreadable."""
        base = base_of(url, parsed)
        folder = base.partition("?")[0].rpartition("/")[0] + "/" if base.startswith(urls.WEB) else base
        known = self._known_in(folder, parsed.encoding)
        if len(known) > _HREFS_KEPT_PER_FOLDER:
            known.clear()
        room = _SPARE_URL_BYTES + _URL_BYTES_PER_BYTE * size
        found = []
        for links in parsed.links:
            plain, with_fragments = _grouped(links)
            hrefs, places = [*plain, *with_fragments], [*plain.values(), *with_fragments.values()]
            targets: list[Any] = list(map(known.get, hrefs))
            for at in compress(count(), map(not_, targets)):
                href = hrefs[at]
                if simple := _simple_path(href):
                    start = self._folder_url(folder, simple[1])
                    target = targets[at] = known[href] = urls.cut(start + simple[2]) if start else href
                elif href == "#":
                    target = targets[at] = urls.cut(urls.without_credentials(base))
                elif not href.strip() and links.kind.role == "resource":
                    target = targets[at] = EMPTY_SOURCE
                else:
                    target = targets[at] = self._resolve(href, base, parsed.encoding)
                    if "@" in href or len(href) > urls.MAX_LENGTH or target in urls.BARE_SCHEMES:
                        hrefs[at], places[at] = _stored_form(href, target, places[at])
                    elif not _depends_on_page(href):
                        known[href] = target
                if (room := room - len(target)) < 0:
                    raise Unreadable("its links resolve to far more text than the page itself holds")
            fragments: list[str | None] = [None] * len(plain)
            for target, some in zip(targets[len(plain) :], places[len(plain) :], strict=True):
                fragments.append(_sought(some, frozenset(parsed.anchors) if target == url else _NONE))
            as_json = list(map(bytes.decode, map(orjson.dumps, places)))
            found.append(LinkRows(links.kind, targets, hrefs, list(map(len, places)), fragments, as_json))
        return found

    def _resolve(self, href: str, base: str, encoding: str) -> str:
        """The URL as it is stored. `href` goes up to and includes any `#`."""
        if not href.startswith(urls.WEB) and (
            bare := urls.bare_scheme(href, keep_contacts=self._keep_contacts)
        ):
            return bare
        if href.startswith(urls.WEB) and href.isascii():
            url = _absolute(href)
        else:
            url = self._join(base, encode_query(href, encoding))
        return urls.cut(urls.without_credentials((url or urls.defused(href)).partition("#")[0]))

    def _resolve_folder(self, folder: str, path: str) -> str | None:
        """Many links differ only in their file name, and the URL parser is the slowest step."""
        url = self._join(folder, f"{path}x")
        return url and urls.without_credentials(url[:-1])


@lru_cache(4096)
def _absolute(href: str) -> str | None:
    """A theme's outside links are on every page, in whatever folder."""
    return urls.resolve(href, href)


def _grouped(links: Links) -> tuple[dict[str, list[Place]], dict[str, list[Place]]]:
    """The occurrences of each href with no fragment, and of each other up to and including its `#`."""
    plain: defaultdict[str, list[Place]] = defaultdict(list)
    with_fragments: defaultdict[str, list[Place]] = defaultdict(list)
    for href, place in zip(
        links.hrefs, zip(links.lines, links.columns, _tidy(links.texts), strict=True), strict=True
    ):
        if "#" in href:
            head, _, fragment = href.partition("#")
            with_fragments[head + "#"].append(place + (fragment,))  # noqa: RUF005 (this form is faster)
        else:
            plain[href].append(place)
    return plain, with_fragments


def _tidy(texts: Sequence[str]) -> Sequence[str]:
    """Link texts with single spaces, no passwords, and a bounded length. Most are so already."""
    together = "|".join(texts)
    if not together.isprintable() or "  " in together or " |" in f"{together}|" or "| " in f"|{together}":
        texts = list(map(" ".join, map(str.split, texts)))
    if "@" in together:
        texts = list(map(urls.without_passwords, texts))
    return [text[:MAX_TEXT] for text in texts] if max(map(len, texts), default=0) > MAX_TEXT else texts


def _stored_form(href: str, url: str, places: list[Place]) -> tuple[str, list[Place]]:
    """A link less its password, or only its scheme. The text of a mailto: link is often the address."""
    if url in urls.BARE_SCHEMES:
        return url, [(line, column, "") for line, column, *_ in places]
    is_valid = urls.normalise(url) is not None
    return urls.cut(urls.without_credentials(href) if is_valid else urls.defused(href)), places


def _sought(places: list[Place], found: frozenset[str]) -> str | None:
    """The `fragments` column of a row. Where the URL parser changes a fragment, `places` gets both forms."""
    if len(places[0]) < 4:  # it was stored without its fragment
        return None
    written = list(map(_fragment_of, places))
    sought: dict[str, str | None] = dict.fromkeys(filterfalse(found.__contains__, written))
    if not _needs_no_escape("".join(written)):
        for at in compress(count(), map(not_, map(_needs_no_escape, written))):
            sought.pop(written[at], None)
            fragment, anchor = _parse_fragment(written[at])
            if fragment != written[at]:
                places[at] = (*places[at][:3], fragment, written[at])
            if (fragment if anchor is None else anchor) not in found:
                sought[fragment] = anchor
    sought.pop("", None)
    return orjson.dumps(sought).decode() if sought else None


@lru_cache(4096)
def _parse_fragment(written: str) -> tuple[str, str | None]:
    """The fragment as a URL holds it, and its anchor."""
    fragment = written
    if not _is_kept_by_parser(written):
        fragment = (urls.resolve("about:blank", f"#{written}") or "").partition("#")[2]
    return fragment, anchor_of(fragment)
