"""Resolves a document's links and groups them into rows for the store. This is the hot path."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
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

_needs_no_escape = re.compile(r"[!#$&-9;=?-_a-~]*").fullmatch
"""Fragments that the URL parser leaves alone, and that have nothing to decode."""
_depends_on_page = re.compile(r"[\0- ]*(?:[A-Za-z]+:)?[\0- ]*(?:[?#]|$)").match
"""Links such as `#a` and `?b`, which mean something else on the next page of the same folder."""
_simple_path = re.compile(r"(/?(?:[\w.-]+/)*)(\w[\w.-]*)#?", re.ASCII).fullmatch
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
        base, anchors = base_of(url, parsed), frozenset(parsed.anchors)
        folder = base.partition("?")[0].rpartition("/")[0] + "/" if base.startswith(urls.WEB) else base
        known = self._known_in(folder, parsed.encoding)
        if len(known) > _HREFS_KEPT_PER_FOLDER:
            known.clear()
        room = _SPARE_URL_BYTES + _URL_BYTES_PER_BYTE * size
        found = []
        for links in parsed.links:
            rows = LinkRows(links.kind, [], [], [], [], [])
            for href, places in _grouped(links).items():
                if (target := known.get(href)) is None:
                    if not href.strip() and links.kind.role == "resource":
                        target = EMPTY_SOURCE
                    else:
                        target = self._resolve(href, base, folder, parsed.encoding)
                    if _is_stored_as_written(href, target):
                        if not _depends_on_page(href):
                            known[href] = target
                    else:
                        href, places = _stored_form(href, target, places)
                if (room := room - len(target)) < 0:
                    raise Unreadable("its links resolve to far more text than the page itself holds")
                rows.urls.append(target)
                rows.hrefs.append(href)
                rows.times.append(len(places))
                has_fragments = len(places[0]) > 3
                rows.fragments.append(
                    _sought(places, anchors if target == url else ()) if has_fragments else None
                )
                rows.places.append(orjson.dumps(places).decode())
            found.append(rows)
        return found

    def _resolve(self, href: str, base: str, folder: str, encoding: str) -> str:
        """The URL as it is stored. `href` goes up to and includes any `#`."""
        if simple := _simple_path(href):
            start = self._folder_url(folder, simple[1])
            url = start and start + simple[2]
        elif bare := urls.bare_scheme(href, keep_contacts=self._keep_contacts):
            return bare
        else:
            url = self._join(base, href if href.isascii() else encode_query(href, encoding))
        return urls.cut(urls.without_credentials((url or urls.defused(href)).partition("#")[0]))

    def _resolve_folder(self, folder: str, path: str) -> str | None:
        """Many links differ only in their file name, and the URL parser is the slowest step."""
        url = self._join(folder, f"{path}x")
        return url and url[:-1]


def _grouped(links: Links) -> dict[str, list[Place]]:
    """The occurrences of each href, taken up to and including any `#`."""
    groups: defaultdict[str, list[Place]] = defaultdict(list)
    for href, line, column, text in zip(
        links.hrefs, links.lines, links.columns, _tidy(links.texts), strict=True
    ):
        if "#" in href:
            head, _, fragment = href.partition("#")
            groups[head + "#"].append((line, column, text, fragment))
        else:
            groups[href].append((line, column, text))
    return groups


def _tidy(texts: Sequence[str]) -> Sequence[str]:
    """Link texts with single spaces, no passwords, and a bounded length."""
    tidy = list(map(" ".join, map(str.split, texts)))
    if "@" in "".join(tidy):
        tidy = list(map(urls.without_passwords, tidy))
    return [text[:MAX_TEXT] for text in tidy] if max(map(len, tidy), default=0) > MAX_TEXT else tidy


def _is_stored_as_written(href: str, url: str) -> bool:
    return "@" not in href and len(href) <= urls.MAX_LENGTH and url not in urls.BARE_SCHEMES


def _stored_form(href: str, url: str, places: list[Place]) -> tuple[str, list[Place]]:
    """A link less its password, or less all but its scheme: the text of a mailto: link is often the address."""
    if url in urls.BARE_SCHEMES:
        return url, [(line, column, "") for line, column, *_ in places]
    is_valid = urls.normalise(url) is not None
    return urls.cut(urls.without_credentials(href) if is_valid else urls.defused(href)), places


def _sought(places: list[Place], found: Collection[str]) -> str | None:
    """The `fragments` column of a row. Where the URL parser changes a fragment, `places` gets both forms."""
    sought: dict[str, str | None] = {place[3]: None for place in places if place[3] not in found}
    if not _needs_no_escape("".join([place[3] for place in places])):
        sought = {}
        for at, (line, column, text, written) in enumerate(places):
            fragment, anchor = _parse_fragment(written)
            if fragment != written:
                places[at] = (line, column, text, fragment, written)
            if (fragment if anchor is None else anchor) not in found:
                sought[fragment] = anchor
    sought.pop("", None)
    return orjson.dumps(sought).decode() if sought else None


def _parse_fragment(written: str) -> tuple[str, str | None]:
    if _needs_no_escape(written):
        return written, None
    fragment = (urls.resolve("about:blank", f"#{written}") or "").partition("#")[2]
    return fragment, anchor_of(fragment)
