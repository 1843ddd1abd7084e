"""TLS on top of another wire, which may itself be the TLS of a proxy.

`trio.SSLStream` would return to the scheduler several times for each 16 KB record. A connection here has
one user, so it needs no locks, and it decrypts all the records at hand in one go.
"""

import ssl

from linkdb.transport.base import FetchError
from linkdb.transport.http.tls import HANDSHAKE_CUT_OFF, tls_failure
from linkdb.transport.http.wire import Wire

_RECORD_SIZE = 16 * 1024


class TlsWire:
    def __init__(self, inner: Wire, context: ssl.SSLContext, host: str) -> None:
        self._inner = inner
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._ended = False
        try:
            # As bytes, the name escapes Python's IDNA codec, which refuses some that browsers take.
            self.session = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host.encode())
        except (ValueError, ssl.SSLError) as error:
            raise FetchError("tls", "no certificate can have this host name") from error

    async def handshake(self) -> None:
        while True:
            try:
                return self.session.do_handshake()
            except ssl.SSLWantReadError:
                await self._exchange()
            except ssl.SSLError as error:
                raise tls_failure(error) from error
            if self._ended:
                raise FetchError("tls", HANDSHAKE_CUT_OFF, inconclusive=True)

    async def send(self, data: bytes) -> None:
        try:
            self.session.write(data)
        except ssl.SSLError as error:
            raise FetchError("connection", "the secure connection has ended", inconclusive=True) from error
        await self._inner.send(self._outgoing.read())

    async def receive(self) -> bytes:
        while not self._ended:
            if self._incoming.pending and (data := self._decrypt()):
                return data
            if not self._ended:
                await self._exchange()
        return b""

    def _decrypt(self) -> bytes:
        records = []
        try:
            while self._incoming.pending and not self._ended:
                records.append(record := self.session.read(_RECORD_SIZE))
                self._ended = not record
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self._ended = True
            if not records:  # Otherwise they may hold all the rest of the answer.
                raise tls_failure(error) from error
        return b"".join(records)

    async def _exchange(self) -> None:
        """Send what a handshake or a renegotiation has to say, then wait for the other side."""
        if self._outgoing.pending:
            await self._inner.send(self._outgoing.read())
        data = await self._inner.receive()
        self._incoming.write(data)
        # Many servers close without close_notify. HTTP's own framing tells if anything is missing.
        self._ended = not data

    def is_quiet(self) -> bool:
        return not self._ended and self._inner.is_quiet()

    def close(self) -> None:
        self._inner.close()
