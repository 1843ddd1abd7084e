"""Resolves a document's links and packs them for the store. This is the hot path.

Most links repeat, within a folder and across a site, so each distinct one is resolved and sent once,
for as long as a bounded cache remembers it.
"""

import re
from typing import Any
from urllib.parse import unquote

from linkdb import urls
from linkdb.parse.model import Kind, Links, Parsed
from linkdb.parse.query import encode_query
from linkdb.store.codes import ANCHORS, PAGE, SHEET, STATUS
from linkdb.store.records import Packed

MAX_TEXT = 200
CONTACT_SCHEMES = ("mailto", "tel", "sms")
_CODE_SCHEMES = ("data", "javascript")

_CACHE_BYTES = 24_000_000
_ENTRY_BYTES = 220
_FOLDERS = 8

_NEEDS = {"page": STATUS | PAGE, "sheet": STATUS | SHEET, "resource": STATUS}
_ROOTED = ("/", "http://", "https://")
_is_plain_fragment = re.compile(r"[!#$&-9;=?-_a-~]*").fullmatch
_depends_on_page = re.compile(r"[\0- ]*(?:[A-Za-z]+:)?[\0- ]*(?:\?|$)").match
_scheme_of = re.compile(r"[\0- ]*([A-Za-z][A-Za-z\t\n\r]*):").match

_Cache = dict[str, int]


def bare_scheme(href: str, *, keep_contacts: bool) -> str | None:
    """What stands for an address that is not stored, such as `mailto:`."""
    scheme = "".join(found[1].split()).lower() if (found := _scheme_of(href)) else ""
    hidden = scheme in _CODE_SCHEMES or (scheme in CONTACT_SCHEMES and not keep_contacts)
    return f"{scheme}:" if hidden else None


def anchor_of(fragment: str) -> str | None:
    """The name that a fragment is looked for under, where that is not the fragment itself."""
    anchor = unquote(fragment.partition(":~:")[0])
    return None if anchor == fragment else anchor


def base_of(url: str, parsed: Parsed) -> str:
    """The document base URL, by the rules of HTML's `base` element."""
    base = None if parsed.base is None else urls.resolve(url, encode_query(parsed.base, parsed.encoding))
    return url if base is None or base.partition(":")[0] in _CODE_SCHEMES else base.partition("#")[0]


class Packer:
    def __init__(self, *, keep_contacts: bool) -> None:
        self._keep_contacts = keep_contacts
        self._forget()

    def _forget(self) -> None:
        self._weight = 0
        self._folders: dict[tuple[str, str], dict[Kind, tuple[_Cache, _Cache]]] = {}
        self._addresses: dict[tuple[str, str, Kind, bool], int] = {}
        self._refs: dict[tuple[int, str, str], int] = {}
        self._hidden: set[int] = set()
        """Addresses whose links keep neither fragment nor text."""

    def pack(self, base: str, parsed: Parsed) -> Packed:
        if self._weight > _CACHE_BYTES:
            self._forget()
        self._base, self._encoding = base, parsed.encoding
        self._origin = urls.origin(base) or base
        folder = base.partition("?")[0].rpartition("/")[0] if base.startswith(urls.WEB) else base
        caches = self._folders.pop((folder, parsed.encoding), {})
        self._folders[folder, parsed.encoding] = caches
        if len(self._folders) > _FOLDERS:
            del self._folders[next(iter(self._folders))]
        self._packed = packed = Packed(not self._weight, [], [], [], [], [])
        for links in parsed.links:
            self._pack(links, *caches.setdefault(links.kind, ({}, {})))
            packed.lines.extend(links.lines)
            packed.columns.extend(links.columns)
        return packed

    def _pack(self, links: Links, plain: _Cache, marked: _Cache) -> None:
        """`plain` holds this folder's hrefs that have no fragment, and `marked` the others, up to the `#`."""
        refs, new_refs, use, hidden = self._refs, self._packed.refs, self._packed.uses.append, self._hidden
        page_only: list[tuple[_Cache, str]] = []
        weight = 0
        for href, text in zip(links.hrefs, links.texts, strict=True):
            head, _, fragment = href.partition("#")
            address = marked.get(head) if fragment else plain.get(href)
            if address is None:
                cache, key = (marked, head) if fragment else (plain, href)
                address = cache[key] = self._address(
                    head + "#" if fragment else href, links.kind, bool(fragment)
                )
                weight += len(key) + _ENTRY_BYTES // 2
                if not head.startswith(_ROOTED) and _depends_on_page(head):
                    page_only.append((cache, key))
            identity = (address, fragment, text)
            ref = refs.get(identity)
            if ref is None:
                ref = refs[identity] = len(refs)
                weight += len(text) + _ENTRY_BYTES
                text = " ".join(text.split())[:MAX_TEXT]
                if address in hidden:
                    new_refs += (address, None, "", None, None)
                elif "@" not in text and _is_plain_fragment(fragment):
                    new_refs += (address, fragment or None, text, None, None)
                else:
                    new_refs += _odd_ref(address, fragment, text)
            use(ref)
        self._weight += weight
        for cache, key in page_only:
            del cache[key]

    def _address(self, href: str, kind: Kind, has_fragment: bool) -> int:
        rooted = href.startswith(_ROOTED) and href.isascii()
        if rooted and (known := self._addresses.get((self._origin, href, kind, has_fragment))) is not None:
            return known
        bare = None if rooted or ":" not in href else bare_scheme(href, keep_contacts=self._keep_contacts)
        if bare:
            url = href = bare
        else:
            absolute = urls.resolve(
                self._base, href if href.isascii() else encode_query(href, self._encoding)
            )
            href = href if absolute else urls.defused(href)
            url = (absolute or href).partition("#")[0]
        key = (self._origin if rooted else url, href, kind, has_fragment)
        number = self._addresses.get(key)
        if number is None:
            number = self._addresses[key] = len(self._addresses)
            self._weight += len(url) + _ENTRY_BYTES
            need = _NEEDS.get(kind.role, 0)
            if bare:
                self._hidden.add(number)
            elif need and has_fragment:
                need |= ANCHORS
            if "@" in url:
                url, href = urls.without_credentials(url), urls.without_credentials(href)
            self._packed.addresses.append((url, href, *kind, need))  # type: ignore[attr-defined]
        return number


def _odd_ref(address: int, written: str, text: str) -> tuple[Any, ...]:
    """A reference whose fragment the URL parser would change, or whose text may hold a password."""
    fragment = (urls.resolve("about:blank", f"#{written}") or "").partition("#")[2]
    return (
        address,
        fragment or None,
        urls.without_credentials(text),
        None if written == fragment else written,
        anchor_of(fragment),
    )
