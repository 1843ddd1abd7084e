"""Undoing content codings in pieces of bounded size, so that the reader can stop a bomb."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
PIECE_SIZE = 1 << 20
MAX_CODINGS = 5

_NOT_ASKED_FOR = frozenset({"aes128gcm", "compress", "dcb", "dcz", "exi", "pack200-gzip", "x-compress"})
"""IANA's other codings. Such a body must not pass for a page without links."""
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
    """Deflate, with or without its zlib wrapper, and gzip, whose members may follow one another."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._stream: zlib._Decompress | None = None
        self._held = b""
        self._junk = False
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        data, self._held = self._held + data, b""
        while data and not self._junk:
            if self._stream is None:
                if len(data) < 2:
                    self._held = data
                    return
                self._junk = self.finished and not (self._name == "gzip" and data.startswith(b"\x1f\x8b"))
                if self._junk:
                    return
                self._stream, self.finished = zlib.decompressobj(self._window_bits(data)), False
            stream = self._stream
            try:
                yield (piece := stream.decompress(data, PIECE_SIZE))
                while len(piece) == PIECE_SIZE and not stream.eof:
                    yield (piece := stream.decompress(stream.unconsumed_tail, PIECE_SIZE))
            except zlib.error as error:
                raise _damaged(self._name) from error
            data = stream.unused_data
            if stream.eof:
                self._stream, self.finished = None, True

    def _window_bits(self, start: bytes) -> int:
        if self._name == "gzip":
            return 16 + zlib.MAX_WBITS
        wrapped = start[0] & 0x0F == 8 and int.from_bytes(start[:2]) % 31 == 0  # RFC 1950, 2.2
        return zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS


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
    for steps, piece in enumerate(decoder.feed(data)):
        pieces.append(piece)
        size += len(piece)
        # Nested codings can work for ever and make nothing. An honest body takes few steps for each byte.
        if size > limit or steps > 4 * len(data) + limit // 1000:
            raise DecodeError("too-large", f"over {limit:,} bytes")
    decoder.finish()
    return b"".join(pieces)
