"""A TCP connection whose failures are `FetchError`s in plain words."""

import errno
import socket
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Protocol

import trio

from linkdb.transport.base import FetchError
from linkdb.transport.machine import raise_if_exhausted

RECEIVE_SIZE = 120 * 1024
"""Just under the size from which malloc asks the kernel for each buffer."""
HEAD_START = 0.25
"""Seconds that an address has to itself before the next is tried as well (RFC 8305)."""

_UNREACHABLE = "the host is unreachable"
_NO_NETWORK = "the host's network is unreachable from this machine"
_RESET = "the server reset the connection"
_DETAILS: dict[int | None, str] = {
    errno.ECONNREFUSED: "the connection was refused: nothing listens on that port",
    errno.ECONNRESET: _RESET,
    errno.ECONNABORTED: _RESET,
    errno.EPIPE: _RESET,
    errno.ETIMEDOUT: "the host does not answer",
    errno.EHOSTUNREACH: _UNREACHABLE,
    errno.EHOSTDOWN: _UNREACHABLE,
    errno.ENETUNREACH: _NO_NETWORK,
    errno.EAFNOSUPPORT: _NO_NETWORK,
}


def _failure(error: OSError) -> FetchError:
    raise_if_exhausted(error)
    detail = _DETAILS.get(error.errno) or f"the connection failed: {error.strerror}"
    return FetchError("connection", detail, inconclusive=error.errno != errno.ECONNREFUSED)


class Wire(Protocol):
    async def send(self, data: bytes) -> None: ...

    async def receive(self) -> bytes:
        """Empty once the other side has closed."""

    def is_quiet(self) -> bool:
        """Whether the other side has neither closed it nor sent anything."""

    def close(self) -> None: ...


class TcpWire:
    """Waits only to receive. `trio.SocketStream` would also return to the scheduler after each send."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        sock.setblocking(False)
        with suppress(OSError):  # macOS refuses this on a connection that has just been reset.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    async def send(self, data: bytes) -> None:
        while data:
            try:
                data = data[self._socket.send(data) :]
            except BlockingIOError:
                await trio.lowlevel.wait_writable(self._socket)
            except OSError as error:
                raise _failure(error) from error

    async def receive(self) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            try:
                return self._socket.recv(RECEIVE_SIZE)
            except BlockingIOError:
                continue
            except OSError as error:
                raise _failure(error) from error

    def is_quiet(self) -> bool:
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            trio.lowlevel.notify_closing(self._socket)
            self._socket.close()


async def connect(addresses: Sequence[str], port: int) -> Wire:
    """A connection to whichever address answers first. No name is looked up, so none can change."""
    opened: list[trio.socket.SocketType] = []
    errors: list[OSError] = []

    async def attempt(address: str, failed: trio.Event) -> None:
        try:
            opened.append(await _connect(address, port))
            nursery.cancel_scope.cancel()
        except OSError as error:
            errors.append(error)
            failed.set()

    try:
        async with trio.open_nursery() as nursery:
            for address in _alternate_families(addresses):
                failed = trio.Event()
                nursery.start_soon(attempt, address, failed)
                with trio.move_on_after(HEAD_START):
                    await failed.wait()
        if opened:
            return TcpWire(socket.socket(fileno=opened.pop().detach()))
    finally:
        for spare in opened:
            spare.close()
    # That this machine lacks IPv6 says less about a link than what its other addresses did.
    raise min(map(_failure, errors), key=lambda failure: failure.detail == _NO_NETWORK)


def _alternate_families(addresses: Sequence[str]) -> list[str]:
    preferred = [address for address in addresses if _family(address) == _family(addresses[0])]
    others = [address for address in addresses if _family(address) != _family(addresses[0])]
    return [address for pair in zip_longest(preferred, others) for address in pair if address]


def _family(address: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in address else socket.AF_INET


async def _connect(address: str, port: int) -> trio.socket.SocketType:
    sock = trio.socket.socket(_family(address))
    try:
        await sock.connect((address, port))
    except BaseException as error:
        sock.close()
        if (
            isinstance(error, OSError)
            and error.errno == errno.EADDRNOTAVAIL
            and not _has_route(address, port)
        ):
            raise OSError(errno.ENETUNREACH, _NO_NETWORK) from error
        raise
    return sock


def _has_route(address: str, port: int) -> bool:
    """Tells a lack of free ports from a lack of any address to send from. Connecting UDP sends nothing."""
    with socket.socket(_family(address), socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect((address, port))
        return True
    return False
