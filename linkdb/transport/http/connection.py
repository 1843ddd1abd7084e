"""One HTTP/1.1 connection, which takes one request at a time."""

from linkdb.transport.base import FetchError
from linkdb.transport.http.framing import Chunked, Length, UntilClose
from linkdb.transport.http.heads import Fields, parse_fields, read_head, write_head
from linkdb.transport.http.wire import Wire


class Connection:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._keep_alive = False
        self._unread = b""
        """The part of the body that came with the head."""
        self.framing = UntilClose()

    async def request(self, method: str, target: bytes, fields: Fields) -> tuple[int, Fields]:
        """Send a request, and wait for the status and the header fields of its answer."""
        await self._wire.send(write_head(method, target, fields))
        status, head, rest = await read_head(self._wire)
        received = parse_fields(head)
        named = dict(received)
        options = named.get(b"connection", b"").lower()
        self._keep_alive = (
            b"keep-alive" in options if head.startswith(b"HTTP/1.0") else b"close" not in options
        )
        if method == "HEAD" or status in (204, 304):
            self.framing = Length(0)
        elif b"transfer-encoding" in named:
            self.framing = Chunked()
        elif b"content-length" in named:
            self.framing = Length(int(named[b"content-length"].lstrip(b"0") or 0))
        else:
            self.framing = UntilClose()
        self._unread = self.framing.feed(rest)
        return status, received

    async def read(self) -> bytes:
        """The next piece of the body, still in its content coding; empty at its end."""
        framing = self.framing
        piece, self._unread = self._unread, b""
        while not piece and not framing.finished:
            if framing.garbled:
                raise FetchError("truncated", "the body stops at a chunk that is not valid")
            try:
                data = await self._wire.receive()
            except FetchError as error:
                raise _cut_short(error.detail) from error
            if data:
                piece = framing.feed(data)
            elif framing.may_close:
                framing.finished, self._keep_alive = True, False
            else:
                raise _cut_short("the server closed the connection")
        return piece

    @property
    def reusable(self) -> bool:
        return self.framing.finished and self._keep_alive and not self.framing.garbled

    def is_quiet(self) -> bool:
        """Whether the server has neither closed it nor sent anything since the last answer."""
        return self._wire.is_quiet()

    def close(self) -> None:
        self._wire.close()


def _cut_short(cause: str) -> FetchError:
    return FetchError("truncated", f"the body stops before its end: {cause}", inconclusive=True)
