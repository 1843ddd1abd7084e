"""The text of a source file, and the places in it where addresses are written."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from linkdb.extract.model import Kind

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_STRAY_BYTES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\n)")

HYPERLINK = Kind("a", "href", "page")
IMAGE = Kind("img", "src", "resource")


class Written(NamedTuple):
    """A link, and the span of the text that holds its address."""

    start: int
    end: int
    kind: Kind
    href: str
    text: str


class Scan(NamedTuple):
    """What an extractor finds in a text. Its spans count characters."""

    links: Sequence[Written]
    anchors: Iterable[str] = ()
    heading: str | None = None
    """The first one."""


class SourceText:
    """A file's bytes as text, with a way back from each character to its byte."""

    def __init__(self, body: bytes, encoding: str = "utf-8") -> None:
        self._bom, self._encoding = next(
            (pair for pair in _BOMS if body.startswith(pair[0])), (b"", encoding)
        )
        self._errors = "replace" if self._encoding.startswith("utf-16") else "surrogateescape"
        self._exact = text = body[len(self._bom) :].decode(self._encoding, self._errors)
        # Both changes keep every character at its offset.
        if not text.isascii() and not _is_encodable(text):
            text = text.translate(_STRAY_BYTES_AS_LATIN_1)
        self.text = _LONE_CARRIAGE_RETURN.sub("\n", text) if "\r" in text else text

    def positions(self, offsets: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The line (from 1) and column (from 0) of each offset. The offsets must not decrease."""
        line, line_start, previous = 1, 0, 0
        for offset in offsets:
            if line_feeds := self.text.count("\n", previous, offset):
                line += line_feeds
                line_start = self.text.rfind("\n", previous, offset) + 1
            previous = offset
            yield line, offset - line_start

    def byte_offsets(self, offsets: Iterable[int]) -> dict[int, int]:
        """Where in the file each of these characters starts."""
        found, previous, total = {}, 0, len(self._bom)
        for offset in sorted(offsets):
            total += len(self._exact[previous:offset].encode(self._encoding, self._errors))
            found[offset], previous = total, offset
        return found


def _is_encodable(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", text))]


def blank(match: re.Match[str]) -> str:
    """Spaces in place of a match, on the same lines, so that what follows keeps its offset."""
    return "\n".join(" " * len(line) for line in match[0].split("\n"))
