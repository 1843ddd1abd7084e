"""Undoing content codings in pieces of bounded size, so that the reader can stop a bomb."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Protocol

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
PIECE_SIZE = 1 << 20
MAX_CODINGS = 5

_NOT_ASKED_FOR = frozenset({"aes128gcm", "compress", "dcb", "dcz", "exi", "pack200-gzip", "x-compress"})
"""IANA's other codings. Such a body must not pass for a page without links."""
_SLICE_SIZE = 64 * 1024
"""zlib copies all the unread input at the end of each gzip member, so it is given little at a time."""
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_TRAILER_SIZE = 8
_MAX_GZIP_HEADER = 128 * 1024
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16
_ZSTD_WINDOW = 8 << 20
"""The most that HTTP allows (RFC 9659). By default each answer could claim 128 MB."""
_ZSTD_STEP = 256
"""zstandard has no limit on output, so input is rationed: 4 bytes can make 128 KB, and these 8 MB."""


class DecodeError(Exception):
    """`reason` is `too-large`, `truncated` or `unreadable`."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


class _Coding(Protocol):
    finished: bool
    """Whether the input could end here."""

    def feed(self, data: bytes) -> Iterator[bytes]: ...


def _damaged(name: str) -> DecodeError:
    return DecodeError("unreadable", f"the body is not the valid {name} that Content-Encoding says it is")


class _Zlib:
    """Deflate, with or without its zlib wrapper, and gzip, whose members may follow one another.

    Like Chromium, this skips the wrappers itself, so that a checksum may be missing or wrong.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._stream: zlib._Decompress | None = None
        self._held = b""
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._stream is None:
                data = self._skip_wrapper(self._held + data)
            if (stream := self._stream) is None:
                return
            try:
                yield (piece := stream.decompress(data, PIECE_SIZE))
                while len(piece) == PIECE_SIZE and not stream.eof:
                    yield (piece := stream.decompress(stream.unconsumed_tail, PIECE_SIZE))
            except zlib.error as error:
                raise _damaged(self._name) from error
            data = stream.unused_data
            if stream.eof:
                self._stream, self.finished = None, True

    def _skip_wrapper(self, data: bytes) -> bytes:
        """Start the next stream and give its first bytes, or else hold on until its header is whole."""
        start = _GZIP_TRAILER_SIZE if self.finished else 0
        self._held, first = data, data[start : start + 2]
        if len(first) < 2:
            return b""
        if self.finished and not (self._name == "gzip" and first == _GZIP_MAGIC):
            self._held = data[: start + 2]  # All the rest is junk, which browsers ignore.
            return b""
        if self._name == "deflate":
            wrapped = first[0] & 0x0F == 8 and int.from_bytes(first) % 31 == 0  # RFC 1950, 2.2
            start = 2 if wrapped else 0
        elif first != _GZIP_MAGIC or _gzip_header_end(data, start) > _MAX_GZIP_HEADER:
            raise _damaged("gzip")
        elif (start := _gzip_header_end(data, start)) > len(data):
            return b""
        self._stream, self._held, self.finished = zlib.decompressobj(-zlib.MAX_WBITS), b"", False
        return data[start:]


def _gzip_header_end(data: bytes, start: int) -> int:
    """RFC 1952, 2.3. It lies beyond the data if the header is not whole."""
    flags, end = int.from_bytes(data[start + 3 : start + 4]), start + 10
    if flags & _HAS_EXTRA:
        end += 2 + int.from_bytes(data[end : end + 2], "little")
    for text_flag in (_HAS_NAME, _HAS_COMMENT):
        if flags & text_flag:
            end = data.find(b"\0", end) + 1 or len(data) + 1
    return end + 2 if flags & _HAS_CHECKSUM else end


class _Brotli:
    def __init__(self) -> None:
        import brotli

        self._stream, self._error = brotli.Decompressor(), brotli.error
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.finished:
            try:
                piece = self._stream.process(data, output_buffer_limit=PIECE_SIZE // 2)
            except self._error as error:
                raise _damaged("br") from error
            data, self.finished = b"", self._stream.is_finished()
            if not piece:
                return
            yield piece


class _Zstd:
    def __init__(self) -> None:
        import zstandard

        self._new_frame = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW).decompressobj
        self._error = zstandard.ZstdError
        self._frame = self._new_frame()
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        for start in range(0, len(data), _ZSTD_STEP):
            ration = data[start : start + _ZSTD_STEP]
            while ration:
                try:
                    yield self._frame.decompress(ration)
                except self._error as error:
                    raise _damaged("zstd") from error
                ration, self.finished = self._frame.unused_data, self._frame.eof
                if self.finished:
                    self._frame = self._new_frame()


_CODINGS: dict[str, Callable[[], _Coding]] = {
    "gzip": lambda: _Zlib("gzip"),
    "x-gzip": lambda: _Zlib("gzip"),
    "deflate": lambda: _Zlib("deflate"),
    "br": _Brotli,
    "zstd": _Zstd,
}


class Decoder:
    def __init__(self, content_encoding: Iterable[str]) -> None:
        listed = [name.strip() for name in ",".join(content_encoding).lower().split(",")]
        # Servers put `none` or a charset here, and browsers then take the body as it is.
        names = [name for name in listed if name in _CODINGS]
        if len(names) > MAX_CODINGS:
            raise DecodeError("unreadable", f"the body has more than {MAX_CODINGS} content codings")
        if unasked := _NOT_ASKED_FOR.intersection(listed):
            raise DecodeError(
                "unreadable", f"the body has Content-Encoding {min(unasked)}, which was not asked for"
            )
        self._codings = [_CODINGS[name]() for name in reversed(names)]

    def feed(self, data: bytes, depth: int = 0) -> Iterator[bytes]:
        """What `data` decodes to. Work that makes nothing gives empty pieces, so that it can be stopped."""
        if depth == len(self._codings):
            for start in range(0, len(data), PIECE_SIZE):
                yield data[start : start + PIECE_SIZE]
            return
        for piece in self._codings[depth].feed(data):
            yield from self.feed(piece, depth + 1)
            yield b""

    def finish(self) -> None:
        if not all(coding.finished for coding in self._codings):
            raise DecodeError("truncated", "the compressed body stops before its end")


def decode(data: bytes, codings: Iterable[str], limit: int) -> bytes:
    """A whole body less its codings, which are the values of Content-Encoding. Raises DecodeError."""
    if not data:
        return b""
    decoder, pieces, size = Decoder(codings), [], 0
    slices = (data[start : start + _SLICE_SIZE] for start in range(0, len(data), _SLICE_SIZE))
    for steps, piece in enumerate(chain.from_iterable(map(decoder.feed, slices))):
        pieces.append(piece)
        size += len(piece)
        # Nested codings can work for ever and make nothing. An honest body takes few steps for each byte.
        if size > limit or steps > 4 * len(data) + limit // 1000:
            raise DecodeError("too-large", f"over {limit:,} bytes")
    decoder.finish()
    return b"".join(pieces)
