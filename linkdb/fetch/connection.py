"""One HTTP/1.1 connection: a request at a time, and the framing of its answer."""

import httpcore

from linkdb.fetch.base import FetchError
from linkdb.fetch.heads import MAX_HEAD_SIZE, mend, read_head, write_head
from linkdb.fetch.wire import Wire

Fields = list[tuple[bytes, bytes]]

# The wire is already connected, so httpcore only needs an origin that is equal each time.
_ORIGIN = httpcore.Origin(b"http", b"wire", 80)


class _Stream(httpcore.AsyncNetworkStream):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self.expects_head = False
        self.received = 0

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self.expects_head:
            _, head, data = await read_head(self._wire)
            self.expects_head, self.received = False, len(data)
            return mend(head) + data
        data = await self._wire.receive()
        self.received += len(data)
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        await self._wire.send(buffer)

    async def aclose(self) -> None:
        self._wire.close()


class _Http11(httpcore.AsyncHTTP11Connection):
    MAX_INCOMPLETE_EVENT_SIZE = MAX_HEAD_SIZE


class Connection:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._stream = _Stream(wire)
        self._http = _Http11(_ORIGIN, self._stream)
        self._response: httpcore.Response
        self._length = 0
        self.finished = False
        """Whether the last answer has been read to its end."""

    async def ask(self, method: str, target: bytes, fields: Fields) -> tuple[int, Fields]:
        write_head(method, target, fields)
        url = httpcore.URL(scheme=_ORIGIN.scheme, host=_ORIGIN.host, port=_ORIGIN.port, target=target)
        self._stream.expects_head, self.finished = True, False
        try:
            self._response = await self._http.handle_async_request(
                httpcore.Request(method, url, headers=fields)
            )
        except httpcore.RemoteProtocolError as error:
            raise FetchError("protocol", "the answer's headers are not valid HTTP") from error
        status, headers = self._response.status, self._response.headers
        bodiless = method == "HEAD" or status in (204, 304)
        self._length = 0 if bodiless else int(dict(headers).get(b"content-length", 0))
        return status, headers

    async def read(self) -> bytes:
        """The next piece of the body, still in its content coding; empty at its end."""
        if self.finished:
            return b""
        try:
            # httpcore's nested generators cannot be closed when a body is abandoned.
            piece = bytes(getattr(await self._http._receive_event(), "data", b""))
        except httpcore.RemoteProtocolError as error:
            raise FetchError("truncated", "the body stops before its end") from error
        except FetchError as error:
            raise FetchError("truncated", f"the body stops before its end: {error.detail}") from error
        if not piece:
            self.finished = True
            surplus, _ = self._http._h11_state.trailing_data
            await (self._http.aclose() if surplus else self._response.aclose())
        return piece

    @property
    def awaited(self) -> int:
        """How many bytes of the body are known to be still on their way."""
        return self._length - self._stream.received

    @property
    def reusable(self) -> bool:
        return self.finished and self._http.is_idle()

    def is_quiet(self) -> bool:
        """Whether the server has neither closed it nor sent anything since the last answer."""
        try:
            return self._wire.poll() is None
        except FetchError:
            return False

    def close(self) -> None:
        self._wire.close()
