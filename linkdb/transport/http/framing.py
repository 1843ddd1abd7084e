"""Where a body ends: after its length, after its last chunk, or with the connection (RFC 9112, 6.3).

Chunks are read here and not by httptools, which refuses forms that curl and Chromium take.
"""

import re

MAX_FRAMING_SIZE = 256 * 1024
"""Of a line that gives a chunk's size, and of all the trailers."""

_CHUNK_SIZE = re.compile(rb"[ \t]*+0*([0-9A-Fa-f]{1,15})[ \t]*+(?:;.*)?\r?", re.S)


class UntilClose:
    """The base of the other framings."""

    finished = False
    """Whether the end has been seen."""
    garbled = False
    """Whether bytes came that are no part of a body, so that nothing more can be read."""
    awaited = 0
    """How many bytes are known to be still on their way."""
    may_close = True
    """Whether the body is whole if the connection closes now."""

    def feed(self, data: bytes) -> bytes:
        """The part of these bytes that belongs to the body."""
        return data


class Length(UntilClose):
    may_close = False

    def __init__(self, size: int) -> None:
        self.awaited = size
        self.finished = size == 0

    def feed(self, data: bytes) -> bytes:
        piece = data[: self.awaited]
        self.awaited -= len(piece)
        self.finished = self.awaited == 0
        self.garbled = len(piece) < len(data)
        return piece


class Chunked(UntilClose):
    may_close = False

    def __init__(self) -> None:
        self._partial_line = b""
        self._after_chunk = False
        self._trailer_size = 0

    def feed(self, data: bytes) -> bytes:
        data, self._partial_line = self._partial_line + data, b""
        pieces, at = [], 0
        while at < len(data) and not self.garbled:
            if self.finished:
                self.garbled = True
            elif self.awaited:
                pieces.append(piece := data[at : at + self.awaited])
                self.awaited -= len(piece)
                at += len(piece)
            elif (end := data.find(b"\n", at)) >= 0:
                self._read_line(data[at:end])
                at = end + 1
            else:
                self._partial_line = data[at:]
                self.garbled = len(self._partial_line) > MAX_FRAMING_SIZE
                break
        return b"".join(pieces)

    def _read_line(self, line: bytes) -> None:
        is_blank = line in (b"", b"\r")
        if self.may_close:
            # After the last chunk come the trailers, which may hold anything.
            self._trailer_size += len(line) + 1
            self.finished, self.garbled = is_blank, self._trailer_size > MAX_FRAMING_SIZE
        elif self._after_chunk:
            self._after_chunk, self.garbled = False, not is_blank
        elif size := _CHUNK_SIZE.fullmatch(line):
            self.awaited = int(size[1], 16)
            self._after_chunk, self.may_close = self.awaited > 0, self.awaited == 0
        else:
            self.garbled = True
