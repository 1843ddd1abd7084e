"""Writes a new address in the manner of the old one, so that only what must change does."""

import html
import posixpath
import re
import string
from difflib import SequenceMatcher
from functools import lru_cache
from urllib.parse import quote, unquote

from linkdb import urls
from linkdb.extract.formats import resolve_in_sources

_PARTS = re.compile(r"([^?#]*)(\?[^#]*)?(#.*)?", re.S)
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.I)
_ENCODED_NON_ASCII = re.compile(r"(?:%[89A-F][0-9A-F])+", re.I)
_ESCAPE_OR_CHARACTER = re.compile(r"(&#?\w+;)|\\u([0-9a-fA-F]{4})|\\+([!-/:-@\[-`{-~])|.", re.S)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ENDS_AN_ADDRESS = r'\s"<>`|\\'
_PAIRED_BRACKETS = re.compile(r"(?:[^()]|\([^()]*+\))*+")
_TEXT_DIRECTIVE = ":~:"


def split(address: str) -> tuple[str, str, str]:
    """The part up to the query, the query with its `?`, and the fragment with its `#`."""
    parts = _PARTS.match(address)
    assert parts
    return parts[1], parts[2] or "", parts[3] or ""


def new_href(href: str, url: str, target: str, path: str) -> str:
    """`href`, which leads to `url`, with `path` in place of its own, and what else `target` changes."""
    old_path, query, fragment = split(href)
    _, new_query, new_fragment = split(target)
    if new_query != split(url)[1]:
        query = new_query
    if new_fragment and unquote(new_fragment) != unquote(fragment):
        fragment = _readable(new_fragment, href) + "".join(fragment.partition(_TEXT_DIRECTIVE)[1:])
    spellings = {unquote(segment): segment for segment in old_path.split("/")}
    segments = (spellings.get(unquote(segment), _readable(segment, href)) for segment in path.split("/"))
    return (path if path == old_path else "/".join(segments)) + query + fragment


def new_path(href: str, url: str, target: str, page: str) -> str:
    """The part of `target` up to its query: absolute, from the root or relative, as `href` is."""
    written, old, new = split(href)[0], split(url)[0], split(target)[0]
    if old == new:
        return written
    if written.startswith("//") and old.partition(":")[0] == new.partition(":")[0]:
        return new.partition(":")[2]
    if is_absolute(written) or urls.origin(old) != urls.origin(new) or "//" in urls.path(new):
        return new
    if written.startswith("/"):
        # A generator may put the site's base path before what is written.
        added = unquote(urls.path(old)).removesuffix(unquote(written))
        is_prefixed = added != unquote(urls.path(old)) and urls.path(new).startswith(added + "/")
        return urls.path(new).removeprefix(added if is_prefixed else "")
    if split(resolve_in_sources(page, written) or "")[0] == old:
        return relative(urls.path(new), urls.path(page), like=written)
    # The page has a <base>. Whatever that is, the address's leading dots lead to a folder that is known.
    climb = re.match(r"(\.\.?/)*", written)
    assert climb
    start = urls.path(old).rsplit("/", written.count("/", climb.end()) + 1)[0] + "/"
    return climb[0] + relative(urls.path(new), start, like="")


def is_absolute(href: str) -> bool:
    return href.startswith("//") or _HAS_SCHEME.match(href) is not None


def relative(path: str, start: str, *, like: str) -> str:
    """The way from the folder of `start` to `path`. Both begin with a slash."""
    folder, _, name = path.rpartition("/")
    steps = posixpath.relpath(folder or "/", start.rpartition("/")[0] or "/")
    way = name if steps == "." else f"{steps}/{name}"
    needs_dot = (
        not way or ":" in way.partition("/")[0] or (like.startswith("./") and not way.startswith("../"))
    )
    return "./" + way if needs_dot else way


def _readable(part: str, model: str) -> str:
    """Letters and spaces are left unencoded where the author leaves them so."""
    if not model.isascii():
        part = _ENCODED_NON_ASCII.sub(_decoded_if_printable, part)
    return part.replace("%20", " ") if " " in model and not part.startswith("#") else part


def _decoded_if_printable(encoded: re.Match[str]) -> str:
    text = unquote(encoded[0], errors="surrogateescape")
    return text if text.isprintable() else encoded[0]


@lru_cache(4096)
def respell(raw: str, href: str, new: str, *, is_html: bool) -> str:
    """`raw` is how a file spells `href`. Spell `new` with the same escapes wherever the two agree."""
    units = list(_ESCAPE_OR_CHARACTER.finditer(raw))
    spellings = [unit[0] for unit in units]
    if raw == href:
        spellings = list(raw)
    elif [_unescaped(unit) for unit in units] != list(href):
        href = ""

    def escaped(text: str) -> str:
        if _STRAY_BYTE.search(raw):  # The file is not UTF-8.
            text = quote(text, safe=string.punctuation + " ")
        return text.replace("&", "&amp;") if is_html or "&amp;" in raw else text

    pieces = [
        "".join(spellings[start:end]) if change == "equal" else escaped(new[new_start:new_end])
        for change, start, end, new_start, new_end in SequenceMatcher(None, href, new, False).get_opcodes()
    ]
    return "".join(pieces)


def harmless(new: str, href: str, opener: str = "") -> str:
    """`new`, with those characters percent-encoded that could end it early and that `href` does without.

    `opener` is the `'` or the `(` of a CSS `url(` that stands just before it, if any. Otherwise apostrophes
    and paired brackets stay: a server may take their escapes for another address (RFC 3986, 2.2).
    """
    unsafe = "'" if opener else ""
    if opener == "(" or not _PAIRED_BRACKETS.fullmatch(new):
        unsafe += "()"
    ends = re.escape(unsafe) + _ENDS_AN_ADDRESS
    return re.sub(f"[{ends}]", lambda found: found[0] if found[0] in href else quote(found[0]), new)


def opener_of(before: str) -> str:
    """What `harmless` needs to know of the text that comes just before an address."""
    before = before.rstrip().lower()
    return before[-1] if before.endswith(("'", "url(")) else ""


def _unescaped(unit: re.Match[str]) -> str:
    reference, code, punctuation = unit.groups()
    if _STRAY_BYTE.match(unit[0]):
        return unit[0].encode(errors="surrogateescape").decode("latin-1")
    return html.unescape(reference) if reference else chr(int(code, 16)) if code else punctuation or unit[0]
