"""Resolves a document's links and packs them for the store. This is the hot path.

Most links repeat, within a folder and across a site, so each distinct one is resolved and sent once,
for as long as a bounded cache remembers it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count, islice, repeat
from operator import add
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from linkdb import urls
from linkdb.parse.model import Kind, Parsed
from linkdb.parse.query import encode_query
from linkdb.store.codes import ANCHORS, PAGE, SHEET, STATUS
from linkdb.store.records import LABEL_BITS, Packed

MAX_TEXT = 200
CONTACT_SCHEMES = ("mailto", "tel", "sms")
_CODE_SCHEMES = ("data", "javascript")

_CACHE_BYTES = 16_000_000
_ENTRY_BYTES, _REF_BYTES = 260, 100
_FOLDERS = 8

_NEEDS = {"page": STATUS | PAGE, "sheet": STATUS | SHEET, "resource": STATUS}
_ROOTED = ("/", "http://", "https://")
_is_plain_fragment = re.compile(r"[!#$&-9;=?-_a-~]*").fullmatch
_depends_on_page = re.compile(r"[\0- ]*(?:[A-Za-z]+:)?[\0- ]*(?:[?#]|$)").match
_simple_path = re.compile(r"(/?(?:[\w.-]+/)*)(\w[\w.-]*)#?", re.ASCII).fullmatch
"""A path whose last segment the URL parser would leave as it is."""
_scheme_of = re.compile(r"[\0- ]*([A-Za-z][A-Za-z\t\n\r]*):").match

K = TypeVar("K")
V = TypeVar("V")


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


class _Memo(dict[K, V]):
    """A cache whose hits never enter Python, so that `map` can run a column of links through it."""

    def __init__(self, work_out: Callable[[K], V]) -> None:
        self._work_out = work_out

    def __missing__(self, key: K) -> V:
        value = self[key] = self._work_out(key)
        return value


class Packer:
    def __init__(self, *, keep_contacts: bool) -> None:
        self._keep_contacts = keep_contacts
        self._forget()

    def _forget(self) -> None:
        self._weight = 0
        self._folders: dict[tuple[str, str], _Folder] = {}
        self._addresses: dict[tuple[str, str, Kind], int] = {}
        self._labels: _Memo[tuple[str, str], int] = _Memo(self._label)
        self._refs: defaultdict[int, int] = defaultdict(count().__next__)
        """By address number and label number, in one integer."""
        self._hidden: set[int] = set()
        """Addresses whose links keep neither fragment nor text."""

    def pack(self, base: str, parsed: Parsed) -> Packed:
        try:
            return self._pack(base, parsed)
        except MemoryError:
            self._forget()  # it has given out numbers that will never be sent
            raise

    def _pack(self, base: str, parsed: Parsed) -> Packed:
        if self._weight + len(self._refs) * _REF_BYTES > _CACHE_BYTES:
            self._forget()
        self._base, self._encoding = base, parsed.encoding
        self._origin = urls.origin(base) or base
        self._folder = folder = self._enter_folder()
        self._packed = packed = Packed(not self._weight, [], [], [], [], [], [])
        self._page_only: list[tuple[Kind, str]] = []
        known = len(self._refs)
        for kind, hrefs, texts, lines, columns in parsed.links:
            if kind not in folder.addresses:
                folder.addresses[kind] = _Memo(partial(self._address, kind))
            heads, marks, fragments = zip(*map(str.partition, hrefs, repeat("#")), strict=True)
            addresses = list(map(folder.addresses[kind].__getitem__, map(add, heads, marks)))
            labels: Iterable[tuple[str, str]] = zip(fragments, texts, strict=True)
            if self._hidden and not self._hidden.isdisjoint(addresses):
                labels = (
                    ("", "") if a in self._hidden else b for a, b in zip(addresses, labels, strict=True)
                )
            pairs = map(add, addresses, map(self._labels.__getitem__, labels))
            packed.uses.extend(map(self._refs.__getitem__, pairs))
            packed.lines.extend(lines)
            packed.columns.extend(columns)
        packed.refs.extend(islice(reversed(self._refs), len(self._refs) - known))
        packed.refs.reverse()
        for kind, href in self._page_only:
            del folder.addresses[kind][href]
        return packed

    def _enter_folder(self) -> "_Folder":
        base = self._base
        key = base.partition("?")[0].rpartition("/")[0] if base.startswith(urls.WEB) else base, self._encoding
        folder = self._folders[key] = self._folders.pop(key, _Folder({}, {}))
        if len(self._folders) > _FOLDERS:
            del self._folders[next(iter(self._folders))]
        return folder

    def _label(self, label: tuple[str, str]) -> int:
        written, text = label
        self._weight += len(written) + len(text) + _ENTRY_BYTES
        fragment, anchor = written, None
        if not _is_plain_fragment(written):
            fragment = (urls.resolve("about:blank", f"#{written}") or "").partition("#")[2]
            anchor = anchor_of(fragment)
        text = urls.without_passwords(" ".join(text.split()))[:MAX_TEXT]
        self._packed.labels.extend((fragment or None, text, None if written == fragment else written, anchor))
        return len(self._labels)

    def _address(self, kind: Kind, href: str) -> int:
        """`href` goes up to and includes any `#`. The number is shifted, ready for a label's to be added."""
        rooted = href.startswith(_ROOTED) and href.isascii()
        if rooted and (number := self._addresses.get((self._origin, href, kind))) is not None:
            return number
        bare = None
        if simple := _simple_path(href):
            url = self._resolve_folder(simple[1])
            url = url and url + simple[2]
        elif not rooted and (bare := bare_scheme(href, keep_contacts=self._keep_contacts)):
            self._weight += len(href)
            url = href = bare
        else:
            if _depends_on_page(href):
                self._page_only.append((kind, href))
            url = urls.resolve(self._base, href if href.isascii() else encode_query(href, self._encoding))
        url = (url or (href := urls.defused(href))).partition("#")[0]
        key = (self._origin if rooted else url, href, kind)
        number = self._addresses.get(key)
        if number is None:
            number = self._addresses[key] = len(self._addresses) << LABEL_BITS
            self._weight += len(url) + len(href) + _ENTRY_BYTES
            need = _NEEDS.get(kind.role, 0)
            if bare:
                self._hidden.add(number)
            elif need and href[-1:] == "#":
                need |= ANCHORS
            if "@" in url:
                url, href = urls.without_credentials(url), urls.without_credentials(href)
            self._packed.addresses.append((url, href, *kind, need))
        return number

    def _resolve_folder(self, path: str) -> str | None:
        """Many links differ only in their file name, and the URL parser is the dearest step."""
        urls_of = self._folder.urls
        if path not in urls_of:
            url = urls.resolve(self._base, f"{path}x")
            urls_of[path] = url and url[:-1]
            self._weight += len(path) + _ENTRY_BYTES
        return urls_of[path]


class _Folder(NamedTuple):
    """What relative links mean on the pages of one folder."""

    addresses: dict[Kind, _Memo[str, int]]
    urls: dict[str, str | None]
