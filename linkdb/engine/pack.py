"""Resolves a document's links and packs them for the store. This is the hot path.

Most links repeat, within a folder and across a site, so each distinct one is resolved and sent once,
for as long as a bounded cache remembers it.
"""

import re
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.extract.model import Kind, Parsed
from linkdb.extract.query import encode_query
from linkdb.store.codes import ANCHORS, PAGE, SHEET, STATUS
from linkdb.store.records import LABEL_BITS, Packed

MAX_TEXT = 200
CONTACT_SCHEMES = ("mailto", "tel", "sms")
_CODE_SCHEMES = ("data", "javascript")

_REMEMBERED, _REMEMBERED_REFS = 130_000, 30_000
"""Addresses and labels together, and references, which seldom recur outside a folder. Some 100 bytes each."""
_FOLDERS, _LINKS_A_FOLDER = 4, 8000
_LONG = 2000
"""An href this long is as a rule a data: URL, and not worth remembering."""

_Link = tuple[str, str]
"""An href and its text."""

_NEEDS = {"page": STATUS | PAGE, "sheet": STATUS | SHEET, "resource": STATUS}
_ROOTED = ("/", "http://", "https://")
_needs_no_escape = re.compile(r"[!#-;=?-_a-~]*").fullmatch
_depends_on_page = re.compile(r"[\0- ]*(?:[A-Za-z]+:)?[\0- ]*(?:[?#]|$)").match
_simple_path = re.compile(r"(/?(?:[\w.-]+/)*)(\w[\w.-]*)#?", re.ASCII).fullmatch
"""A path whose last segment the URL parser would leave as it is."""
_scheme_of = re.compile(r"[\0- ]*([A-Za-z][A-Za-z\t\n\r]*):").match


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


class _Folder(NamedTuple):
    """What relative links mean on the pages of one folder."""

    kinds: dict[Kind, tuple[dict[_Link, int], dict[str, int]]]
    """The reference of each link, and the address of each href up to its fragment."""
    urls: dict[str, str | None]


class Packer:
    def __init__(self, *, keep_contacts: bool) -> None:
        self._keep_contacts = keep_contacts
        self._forget()

    def _forget(self) -> None:
        # Keyed by hash, to hold no strings. The chance that two of so few share 64 bits is one in a billion.
        self._labels: dict[int, int] = {}
        self._addresses: dict[int, int] = {}
        """Their numbers are shifted, ready for a label's to be added."""
        self._hidden: set[int] = set()
        """Addresses whose links keep neither fragment nor text."""
        self._forget_refs()

    def _forget_refs(self) -> None:
        self._refs: dict[int, int] = {}
        self._folders: dict[tuple[str, str], _Folder] = {}

    def pack(self, base: str, parsed: Parsed) -> Packed:
        if len(self._addresses) + len(self._labels) > _REMEMBERED:
            self._forget()
        elif len(self._refs) > _REMEMBERED_REFS:
            self._forget_refs()
        self._base, self._encoding = base, parsed.encoding
        self._origin = urls.origin(base) or base
        self._folder = self._enter_folder()
        self._packed = packed = Packed(not self._labels, not self._refs, [], [], [], [], [], [])
        try:
            for kind, hrefs, texts, lines, columns in parsed.links:
                self._use(kind, list(zip(hrefs, texts, strict=True)))
                packed.lines.extend(lines)
                packed.columns.extend(columns)
        except MemoryError:
            self._forget()  # it has given out numbers that will never be sent
            raise
        return packed

    def _enter_folder(self) -> _Folder:
        base = self._base
        key = base.partition("?")[0].rpartition("/")[0] if base.startswith(urls.WEB) else base, self._encoding
        if key not in self._folders:
            if len(self._folders) >= _FOLDERS:
                del self._folders[next(iter(self._folders))]
            self._folders[key] = _Folder({}, {})
        return self._folders[key]

    def _use(self, kind: Kind, links: list[_Link]) -> None:
        """Most links were on an earlier page of this folder, and are looked up without entering Python."""
        seen, addresses = self._folder.kinds.get(kind) or self._folder.kinds.setdefault(kind, ({}, {}))
        labels, refs, new_refs, hidden = self._labels, self._refs, self._packed.refs, self._hidden
        # Links such as `#a` and `?b` mean something else on the next page.
        own_addresses: dict[str, int] = {}
        own_links: list[_Link] = []
        for link in filterfalse(seen.__contains__, links):
            head, mark, fragment = link[0].partition("#")
            head += mark
            if (address := addresses.get(head)) is None:
                if head in own_addresses or _depends_on_page(head) or len(head) > _LONG:
                    if (address := own_addresses.get(head)) is None:
                        address = own_addresses[head] = self._address(kind, head)
                    own_links.append(link)
                else:
                    address = addresses[head] = self._address(kind, head)
            key = ("", "") if address in hidden else (fragment, link[1])
            if (label := labels.get(digest := hash(key))) is None:
                label = labels[digest] = self._label(*key)
            if (ref := refs.get(address + label)) is None:
                ref = refs[address + label] = len(refs)
                new_refs.append(address + label)
            seen[link] = ref
        self._packed.uses.extend(map(seen.__getitem__, links))
        for link in own_links:
            del seen[link]
        if len(seen) > _LINKS_A_FOLDER:
            seen.clear()
            addresses.clear()
            self._folder.urls.clear()

    def _label(self, written: str, text: str) -> int:
        fragment, anchor = written, None
        if written:
            if not _needs_no_escape(written):
                fragment = (urls.resolve("about:blank", f"#{written}") or "").partition("#")[2]
            if "%" in fragment or ":~:" in fragment:
                anchor = anchor_of(fragment)
        text = " ".join(text.split())
        text = (urls.without_passwords(text) if "@" in text else text)[:MAX_TEXT]
        self._packed.labels.extend((fragment or None, text, None if written == fragment else written, anchor))
        return len(self._labels)

    def _address(self, kind: Kind, href: str) -> int:
        """`href` goes up to and includes any `#`."""
        rooted = href.startswith(_ROOTED) and href.isascii()
        if rooted and (number := self._addresses.get(hash((self._origin, href, kind)))) is not None:
            return number
        bare = None
        if simple := _simple_path(href):
            url = self._resolve_folder(simple[1])
            url = url and url + simple[2]
        elif not rooted and (bare := bare_scheme(href, keep_contacts=self._keep_contacts)):
            url = href = bare
        else:
            url = urls.resolve(self._base, href if href.isascii() else encode_query(href, self._encoding))
        url = (url or (href := urls.defused(href))).partition("#")[0]
        key = hash((self._origin if rooted else url, href, kind))
        number = self._addresses.get(key)
        if number is None:
            number = self._addresses[key] = len(self._addresses) << LABEL_BITS
            need = _NEEDS.get(kind.role, 0)
            if bare:
                self._hidden.add(number)
            elif need and href[-1:] == "#":
                need |= ANCHORS
            if "@" in url:
                url, href = urls.without_credentials(url), urls.without_credentials(href)
            self._packed.addresses.append((url, href, *kind[:3], need))
        return number

    def _resolve_folder(self, path: str) -> str | None:
        """Many links differ only in their file name, and the URL parser is the dearest step."""
        urls_of = self._folder.urls
        if path not in urls_of:
            url = urls.resolve(self._base, f"{path}x")
            urls_of[path] = url and url[:-1]
        return urls_of[path]
