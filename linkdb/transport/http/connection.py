"""One HTTP/1.1 connection: a request at a time, and the framing of its answer, parsed by httptools."""

from contextlib import suppress

from httptools import HttpParserError, HttpResponseParser

from linkdb.transport.base import FetchError
from linkdb.transport.http.heads import MAX_HEAD_SIZE, mend, read_head, write_head
from linkdb.transport.http.wire import Wire

Fields = list[tuple[bytes, bytes]]


class _Answer:
    """What the parser has found. It does not refer to the parser, so neither waits for the collector."""

    def __init__(self) -> None:
        self.fields: Fields = []
        self.pieces: list[bytes] = []
        self.on_body = self.pieces.append
        self.complete = False

    def on_message_begin(self) -> None:
        if self.complete:
            raise HttpParserError("bytes follow the answer")

    def on_header(self, name: bytes, value: bytes) -> None:
        self.fields.append((name.lower(), value.rstrip(b" \t")))

    def on_message_complete(self) -> None:
        self.complete = True


def _parse(head: bytes) -> tuple[HttpResponseParser, _Answer]:
    answer = _Answer()
    parser = HttpResponseParser(answer)
    parser.feed_data(head)
    return parser, answer


def _parse_leniently(head: bytes) -> tuple[HttpResponseParser, _Answer]:
    """Nearly every head is in strict form already, and mending one costs more than parsing it."""
    with suppress(HttpParserError):
        parser, answer = _parse(head)
        # Otherwise lines are folded, or there are transfer codings that browsers pass over.
        one_line_each = head.count(b"\n") == len(answer.fields) + 2
        if one_line_each and dict(answer.fields).get(b"transfer-encoding", b"chunked") == b"chunked":
            return parser, answer
    try:
        return _parse(mend(head))
    except HttpParserError as error:
        raise FetchError("protocol", "the answer's headers are not valid HTTP") from error


class Connection:
    _parser: HttpResponseParser
    _answer: _Answer

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._keep_alive = False
        self._until_close = False
        self._garbled = False
        self.awaited = 0
        """How many bytes of the body are known to be still on their way."""

    async def ask(self, method: str, target: bytes, fields: Fields) -> tuple[int, Fields]:
        await self._wire.send(write_head(method, target, fields))
        status, head, rest = await read_head(self._wire)
        self._parser, self._answer = _parse_leniently(head)
        received = self._answer.fields.copy()  # Trailers would be added to the original.
        named = dict(received)
        wishes = named.get(b"connection", b"").lower()
        self._keep_alive = b"keep-alive" in wishes if head.startswith(b"HTTP/1.0") else b"close" not in wishes
        self._until_close = b"content-length" not in named and b"transfer-encoding" not in named
        self.awaited = int(named.get(b"content-length", b"").lstrip(b"0") or 0)
        if method == "HEAD" or status in (204, 304):
            self._answer.complete = True
        elif b"transfer-encoding" in named:
            self._parser.set_dangerous_leniencies(
                lenient_spaces_after_chunk_size=True, lenient_optional_cr_before_lf=True
            )
        if rest:
            self._feed(rest)
        return status, received

    def _feed(self, data: bytes) -> None:
        self.awaited -= len(data)
        if self._answer.complete:
            self._garbled = True
            return
        try:
            self._parser.feed_data(data)
        except HttpParserError:
            self._garbled = True

    async def read(self) -> bytes:
        """The next piece of the body, still in its content coding; empty at its end."""
        answer, framing = self._answer, 0
        while not answer.pieces and not answer.complete:
            if self._garbled or framing > MAX_HEAD_SIZE:
                raise FetchError("truncated", "the body stops at a chunk that is not valid")
            try:
                data = await self._wire.receive()
            except FetchError as error:
                raise FetchError("truncated", f"the body stops before its end: {error.detail}") from error
            if data:
                framing += len(data)
                self._feed(data)
            elif self._until_close:
                answer.complete, self._keep_alive = True, False
            else:
                raise FetchError("truncated", "the server closed the connection before the body's end")
        piece = b"".join(answer.pieces)
        answer.pieces.clear()
        return piece

    @property
    def finished(self) -> bool:
        """Whether all of the last answer has arrived."""
        return self._answer.complete

    @property
    def reusable(self) -> bool:
        return self._answer.complete and self._keep_alive and not self._garbled

    def is_quiet(self) -> bool:
        """Whether the server has neither closed it nor sent anything since the last answer."""
        return self._wire.is_quiet()

    def close(self) -> None:
        self._wire.close()
