"""The formats of source files: which extractor reads each, and what comes of it."""

import hashlib
import posixpath
import re
from importlib import import_module
from operator import itemgetter
from typing import NamedTuple

from linkdb import urls
from linkdb.extract.model import Facts, Kind, Links, Parsed, check_link_count
from linkdb.extract.source_text import Scan, SourceText, Written

CSS = "text/css"
HTML = "text/html"
MARKDOWN = "text/markdown"
MDX = "text/mdx"
NOTEBOOK = "application/x-ipynb+json"
RESTRUCTURED_TEXT = "text/x-rst"
SCANNED_TEXT = "text/x-linkdb-scanned"
"""Plain text that is searched for URLs. An answer of type text/plain is never read."""

SOURCE_TYPES = {
    MARKDOWN: "linkdb.extract.markdown",
    MDX: "linkdb.extract.markdown_mdx",
    NOTEBOOK: "linkdb.extract.notebook",
    RESTRUCTURED_TEXT: "linkdb.extract.restructured_text",
    SCANNED_TEXT: "linkdb.extract.plain_text",
}
"""The module whose `scan(text)` reads each media type. It is imported at its first use."""
BASE_URL = "https://files.invalid/"
"""The made-up URL of the root of the repository whose files are checked."""
ABOVE_ROOT = "..%2F"

_HAS_OWN_ROOT = re.compile(r"\s*(?:[/\\]|[A-Za-z][\w+.-]*:)")
_EXTRACTORS = SOURCE_TYPES | {HTML: "linkdb.extract.html_source", CSS: "linkdb.extract.css_source"}
_TYPE_BY_EXTENSION = {
    **dict.fromkeys(("md", "markdown", "mdown", "mdwn", "mkd", "mkdn", "mkdown", "qmd", "rmd"), MARKDOWN),
    "mdx": MDX,
    "ipynb": NOTEBOOK,
    "rst": RESTRUCTURED_TEXT,
    "txt": SCANNED_TEXT,
    "html": HTML,
    "htm": HTML,
}
_FRONT_MATTER_TITLE = re.compile(
    r"""(---|\+\+\+)[ \r]*\n(?:(?!\1).*\n)*?title ?[:=] *(["']?)(.+?)\2[ \r]*\n"""
)


class Address(NamedTuple):
    href: str
    """As the renderer reads it: with escapes and character references resolved."""
    text: str
    line: int
    """From 1."""
    column: int
    """In characters, from 0."""
    start: int
    end: int
    """`body[start:end]` is the address as written, with no quotes or angle brackets. Empty if not found."""


def type_of_source(filename: str) -> str | None:
    """A key of SOURCE_TYPES, or text/html. None for a file that is no document."""
    _, dot, extension = filename.rpartition(".")
    return _TYPE_BY_EXTENSION.get(extension.lower()) if dot else None


def read_source(media_type: str, body: bytes) -> Parsed:
    """The links, anchors and title of a file of one of SOURCE_TYPES. Raises Unreadable."""
    source = SourceText(body)
    scan, links = _scan(media_type, source)
    rows: dict[Kind, list[tuple[str, str, int, int]]] = {}
    seen = set()
    for link, (line, column) in zip(links, source.positions(map(itemgetter(0), links)), strict=True):
        # However often a reference is used, its address is written once.
        if link.start not in seen:
            seen.add(link.start)
            rows.setdefault(link.kind, []).append((link.href, link.text, line, column))
    digest = hashlib.blake2b(source.text.replace("\r", "").encode(), digest_size=8).hexdigest()
    front_matter = _FRONT_MATTER_TITLE.match(source.text)
    return Parsed(
        links=[Links(kind, *zip(*some, strict=True)) for kind, some in rows.items()],
        anchors=sorted(set(filter(None, scan.anchors))),
        title=front_matter[3] if front_matter else scan.heading,
        facts=Facts(h1=scan.heading, words=len(body.split()), content_hash=digest),
    )


def addresses(media_type: str, body: bytes) -> list[Address]:
    """Where each address is written in a source file, a page or a style sheet, in order.

    Each use of a reference link is listed, with the place of its definition. Raises Unreadable.
    """
    source = SourceText(body, _html_encoding(body) if media_type == HTML else "utf-8")
    _, links = _scan(media_type, source)
    byte_at = source.byte_offsets(offset for link in links for offset in (link.start, link.end))
    return [
        Address(link.href, link.text, line, column, byte_at[link.start], byte_at[link.end])
        for link, (line, column) in zip(links, source.positions(map(itemgetter(0), links)), strict=True)
    ]


def resolve_in_sources(base: str, href: str) -> str | None:
    """As `urls.resolve`, but a path that climbs above the root keeps its steps up, each as `..%2F`.

    A URL parser drops them, so that `../LICENSE` in the top README would seem to work.
    """
    url = urls.resolve(base, href)
    if url is None or ".." not in href or _HAS_OWN_ROOT.match(href) or not base.startswith(BASE_URL):
        return url
    path = posixpath.dirname(urls.path(base))[1:] + "/" + re.split("[?#]", href, maxsplit=1)[0]
    steps_up = posixpath.normpath(path.lstrip("/")).split("/").count("..")
    return BASE_URL + ABOVE_ROOT * steps_up + url.removeprefix(BASE_URL) if steps_up else url


def _scan(media_type: str, source: SourceText) -> tuple[Scan, list[Written]]:
    scan: Scan = import_module(_EXTRACTORS[media_type]).scan(source.text)
    check_link_count(len(scan.links))
    return scan, sorted(scan.links, key=itemgetter(0))


def _html_encoding(body: bytes) -> str:
    """Python's name for the encoding in which a crawl reads this page."""
    import webencodings

    from linkdb.extract.tree import build_tree

    encoding = webencodings.lookup(build_tree(body, None).encoding) or webencodings.UTF8
    return str(encoding.codec_info.name)
