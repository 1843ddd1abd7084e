"""Sitemaps, read as a stream: XML, index, RSS, Atom or text, gzipped or not."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple
from xml.parsers import expat

import webencodings

from linkdb.extract.encoding import XML_DECLARATION, declared_encoding
from linkdb.extract.media import looks_like_html
from linkdb.extract.model import Unreadable

MAX_SIZE = 50 * 1024 * 1024
"""Of one sitemap after decompression, as at sitemaps.org."""

_PIECE = 1 << 16
_MAX_URL = 1 << 16
_MAX_TOKEN = 1 << 22
_MAX_DEPTH = 100
_URL = re.compile(r"https?://[^\x00-\x1f]+", re.I)
# Where each format keeps its addresses, by the local names of the elements from the root down.
_PATHS = {
    ("urlset", "url", "loc"),
    ("sitemapindex", "sitemap", "loc"),
    ("rss", "channel", "item", "link"),
    ("RDF", "item", "link"),
    ("feed", "entry", "link"),
}


class Entry(NamedTuple):
    url: str
    """As written, but trimmed."""
    is_sitemap: bool


def read_sitemap(pieces: Iterable[bytes]) -> Iterator[Entry]:
    """The entries of a sitemap that arrives in pieces of any size. Raises Unreadable."""
    start, pieces = _peek(_limit(pieces))
    texts = _decode(_limit(_gunzip(pieces)) if start.startswith(b"\x1f\x8b") else pieces)
    # XML allows nothing before its declaration, but templates often leave blank lines there.
    blank_lines = 0
    for text in texts:
        content = text.lstrip()
        blank_lines += text.count("\n", 0, len(text) - len(content))
        if content:
            read = _Xml(blank_lines).read if content[0] == "<" else _Text(blank_lines).read
            yield from read(chain([content], texts))
            return
    raise Unreadable("the sitemap is empty")


def _peek(pieces: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the start to tell the format, and the whole stream in pieces of bounded size."""
    rest = (piece[i : i + _PIECE] for piece in pieces for i in range(0, len(piece), _PIECE))
    start = b""
    while len(start) < 1024 and (piece := next(rest, b"")):
        start += piece
    return start, chain([start], rest)


def _gunzip(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(wbits=31)
    try:
        for piece in pieces:
            while piece:
                if inflater.eof:
                    # Padding or another member may follow (RFC 1952, 2.2).
                    if not (piece := piece.lstrip(b"\0\r\n")):
                        break
                    inflater = zlib.decompressobj(wbits=31)
                yield inflater.decompress(piece, _PIECE)
                piece = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error as error:
        raise Unreadable(f"damaged gzip data ({error})") from error
    if not inflater.eof:
        raise Unreadable("the gzip data is cut short")


def _limit(pieces: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_SIZE:
            raise Unreadable(f"larger than {MAX_SIZE >> 20} MB, the limit for one sitemap")
        yield piece


def _decode(pieces: Iterable[bytes]) -> Iterator[str]:
    start, pieces = _peek(pieces)
    if looks_like_html(start, typed=True):
        raise Unreadable("this is an HTML page, not a sitemap")
    try:
        yield from webencodings.iter_decode(pieces, declared_encoding(start, XML_DECLARATION), "strict")[0]
    except UnicodeDecodeError as error:
        raise Unreadable(f"not a sitemap: it is not text in {error.encoding.upper()}") from error


class _Text:
    def __init__(self, lines_before: int) -> None:
        self.line = lines_before

    def read(self, texts: Iterable[str]) -> Iterator[Entry]:
        rest = ""
        for text in chain(texts, ["\n"]):
            # A final CR waits, in case its LF starts the next piece.
            *lines, rest = re.split(r"\r?\n|\r(?!\Z)", rest + text)
            for line in lines:
                self.line += 1
                url = line.strip()
                if _URL.fullmatch(url):
                    yield Entry(url, False)
                elif url and not url.startswith("#"):
                    raise Unreadable(f"line {self.line}: not XML, nor an http or https URL: {url[:60]!r}")
            if len(rest) > _MAX_URL:
                raise Unreadable(f"line {self.line + 1}: too long to be a URL")


class _Xml:
    def __init__(self, lines_before: int) -> None:
        self.lines_before = lines_before
        self.path: list[str] = []
        self.prefixes: list[str] = []
        self.url: str | None = None
        """The text so far, while in an element that holds an address."""
        self.ready: list[Entry] = []
        # Prefixes are compared as written, so one that was never declared does no harm.
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self._entity

    def read(self, texts: Iterable[str]) -> Iterator[Entry]:
        held = 0
        for text in chain(texts, [None]):
            before = self.parser.CurrentByteIndex
            try:
                self.parser.Parse(text or "", text is None)
            except expat.ExpatError as error:
                raise self._fault(f"not well-formed XML: {expat.ErrorString(error.code)}") from error
            # expat keeps an unfinished token whole, and may scan it again for each piece.
            held = held + len(text or "") if self.parser.CurrentByteIndex == before else 0
            if held > _MAX_TOKEN:
                raise self._fault("a tag or comment is too long for a sitemap")
            yield from self.ready
            self.ready.clear()

    def _fault(self, cause: str) -> Unreadable:
        return Unreadable(f"line {self.lines_before + self.parser.CurrentLineNumber}: {cause}")

    def _entity(self, *_: object) -> None:
        raise self._fault("a sitemap may not declare entities")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        prefix, _, name = tag.rpartition(":")
        if not self.path and not any(name == path[0] for path in _PATHS):
            raise self._fault(f"<{tag[:60]}> does not start a sitemap")
        if len(self.path) >= _MAX_DEPTH:
            raise self._fault("elements are nested too deeply for a sitemap")
        self.path.append(name)
        self.prefixes.append(prefix)
        # An extension's element, such as image:loc or atom:link, has another prefix than its parent.
        if tuple(self.path) not in _PATHS or prefix != self.prefixes[-2]:
            return
        if self.path[0] != "feed":
            self.url = ""
        elif attributes.get("rel", "alternate") == "alternate":
            self._add(attributes.get("href", ""))

    def _text(self, text: str) -> None:
        if self.url is not None:
            self.url = (self.url + text).lstrip()
            if len(self.url) > _MAX_URL:
                raise self._fault("too long to be a URL")

    def _end(self, _: str) -> None:
        if self.url is not None:
            self._add(self.url)
            self.url = None
        self.path.pop()
        self.prefixes.pop()

    def _add(self, url: str) -> None:
        if url := url.strip():
            self.ready.append(Entry(url, self.path[0] == "sitemapindex"))
