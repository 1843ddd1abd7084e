"""The fetcher for the web, and the httpx transport under it. No other module imports httpx."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Self, cast

import trio

from linkdb.extract.codings import ACCEPT_ENCODING, DecodeError, Decoder
from linkdb.transport.base import FetchError, Request, Response
from linkdb.transport.http.connection import Connection
from linkdb.transport.http.dialer import Dialer, Route
from linkdb.transport.http.heads import decode_fields
from linkdb.transport.http.pool import Pool
from linkdb.transport.http.proxies import Proxy, is_error_of_proxy, is_refusal, proxy_failure, proxy_for
from linkdb.transport.machine import Exhausted

# httpx does without its command line if that cannot be imported, which saves importing click, rich
# and pygments: more than half of the import.
_hidden = sys.modules.setdefault("httpx._main", None) is None  # type: ignore[arg-type]
import httpx  # noqa: E402

if _hidden:
    del sys.modules["httpx._main"]

ORIGINS_KEPT = 1024
SPARE_BYTES = 64 * 1024
SPARE_SECONDS = 0.05
"""An unread body is drained, to keep its connection, if it takes no more than these."""
RECOVERY_PAUSES = (0.0, 0.1, 0.5, 2.0)
"""Seconds for other requests to end in, when this machine has run out of something."""
PIECES_PER_TURN = 16

_NO_BODY = httpx.ByteStream(b"")


class HttpFetcher:
    def __init__(self, ca_file: str | None = None) -> None:
        self._transport = _Transport(Dialer(ca_file))
        self._route = lru_cache(ORIGINS_KEPT)(_route)
        self._headers = lru_cache(ORIGINS_KEPT)(_headers)

    async def fetch(self, request: Request) -> Response:
        split = request.url.index("/", len("https://"))
        origin, route = self._route(request.url[:split], request.allow_private, request.insecure)
        relay = None if route.secure else route.proxy
        # Given as an extension, the target is sent as it is. httpx's own URL rules are not WHATWG's.
        target = request.url if relay else request.url[split:]
        message = httpx.Request(
            request.method,
            origin,
            headers=self._headers(request.url[:split], request.headers, relay),
            stream=_NO_BODY,
            extensions={"target": target.encode(), "route": route},
        )
        if relay:
            return await self._fetch_through(relay, message)
        return _HttpResponse(await self._transport.handle_async_request(message))

    async def _fetch_through(self, proxy: Proxy, message: httpx.Request) -> Response:
        """A plain request that a proxy relays. All that goes wrong with the connection is the proxy's."""
        try:
            response = _HttpResponse(await self._transport.handle_async_request(message))
        except FetchError as error:
            if error.reason == "connection":
                raise proxy_failure("hung up") from error
            raise
        if is_refusal(response) or is_error_of_proxy(response):
            await response.aclose()
            raise proxy.refusal() if is_refusal(response) else proxy_failure(f"answered {response.status}")
        return response

    async def aclose(self) -> None:
        await self._transport.aclose()


def _route(origin: str, allow_private: bool, insecure: bool) -> tuple[httpx.URL, Route]:
    """What all requests to an origin have in common."""
    try:
        url = httpx.URL(origin)
    except httpx.InvalidURL as error:
        raise FetchError("dns", "the host name is not valid") from error
    secure, host = url.scheme == "https", url.raw_host.decode()
    port = (443 if secure else 80) if url.port is None else url.port
    proxy = proxy_for(url.scheme, host, os.environ)
    return url, Route(secure, host, port, proxy, allow_private, insecure)


def _headers(origin: str, given: tuple[tuple[str, str], ...], relay: Proxy | None) -> httpx.Headers:
    own = [("Host", origin.partition("://")[2]), ("Accept-Encoding", ACCEPT_ENCODING)]
    own += relay.headers if relay else ()
    replaced = {name.lower() for name, _ in given}
    fields = [*(field for field in own if field[0].lower() not in replaced), *given]
    return httpx.Headers([(name.encode(), value.encode(errors="surrogateescape")) for name, value in fields])


class _Transport(httpx.AsyncBaseTransport):
    """Gives each request a connection to itself: an idle one, or else a new one."""

    def __init__(self, dialer: Dialer) -> None:
        self._dialer = dialer
        self._pool = Pool()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        for pause in RECOVERY_PAUSES:
            try:
                return await self._send(request)
            except Exhausted:
                await trio.sleep(pause)
                self._pool.clear()
        return await self._send(request)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        route: Route = request.extensions["route"]
        if idle := self._pool.take(route):
            # The server may have just given up on it, or still be sending a body that it should not have.
            with suppress(FetchError):
                answer = await self._exchange(idle, route, request)
                if answer.status_code != 408 or answer.headers.get("connection", "").lower() != "close":
                    return answer
                idle.close()
        return await self._exchange(Connection(await self._dialer.open(route)), route, request)

    async def _exchange(self, connection: Connection, route: Route, request: httpx.Request) -> httpx.Response:
        try:
            status, fields = await connection.request(
                request.method, request.extensions["target"], request.headers.raw
            )
        except BaseException:
            connection.close()
            raise
        return httpx.Response(status, headers=fields, stream=_Body(connection, route, self._pool))

    async def aclose(self) -> None:
        self._pool.clear()


class _Body(httpx.AsyncByteStream):
    """A body as it comes off its connection, which goes back to the pool at the end if it can."""

    def __init__(self, connection: Connection, route: Route, pool: Pool) -> None:
        self._connection: Connection | None = connection
        self._route = route
        self._pool = pool

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> bytes:
        if self._connection and (piece := await self._connection.read()):
            return piece
        raise StopAsyncIteration

    async def aclose(self) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        try:
            if not connection.framing.finished and connection.framing.awaited <= SPARE_BYTES:
                await _drain(connection)
        finally:
            if connection.reusable:
                self._pool.give(self._route, connection)
            else:
                connection.close()


async def _drain(connection: Connection) -> None:
    # The caller's deadline ends the wait, but must not turn the answer that it has into a time-out.
    deadline = min(trio.current_time() + SPARE_SECONDS, trio.current_effective_deadline())
    with trio.CancelScope(deadline=deadline, shield=True), suppress(FetchError):
        spare = SPARE_BYTES
        while spare >= 0 and (piece := await connection.read()):
            spare -= len(piece)


class _HttpResponse(Response):
    def __init__(self, answer: httpx.Response) -> None:
        super().__init__(answer.status_code)
        self.headers = decode_fields(answer.headers.raw)
        self._stream = cast(_Body, answer.stream)
        self._decoder: Decoder | None = None
        self._decoded: Iterator[bytes] = iter(())
        self._pieces = 0

    async def read(self) -> bytes:
        if "content-encoding" not in self.headers:
            return await anext(self._stream, b"")
        try:
            return await self._read_decoded()
        except DecodeError as error:
            raise FetchError(error.reason, error.detail) from error

    async def read_encoded(self) -> tuple[bytes, Sequence[str]]:
        if self._decoder:
            return await self.read(), ()
        return await anext(self._stream, b""), self.headers.get("content-encoding", ())

    async def _read_decoded(self) -> bytes:
        while True:
            for piece in self._decoded:
                if piece:
                    return piece
                self._pieces += 1
                if self._pieces % PIECES_PER_TURN == 0:
                    await trio.lowlevel.checkpoint()  # A few bytes can take any time to decode.
            if not (data := await anext(self._stream, b"")):
                if self._decoder:
                    self._decoder.finish()
                return b""
            self._decoder = self._decoder or Decoder(self.headers["content-encoding"])
            self._decoded = self._decoder.feed(data)

    async def aclose(self) -> None:
        await self._stream.aclose()
