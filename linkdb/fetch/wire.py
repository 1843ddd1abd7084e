"""Bytes to and from a TCP socket, with as few trips through the scheduler as fairness allows."""

import errno
import os
import socket
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

import trio
from trio.lowlevel import checkpoint, wait_readable, wait_writable

from linkdb.fetch.base import FetchError
from linkdb.fetch.machine import raise_if_exhausted

RECEIVE_SIZE = 120 * 1024
"""Just under the size from which malloc asks the kernel for each buffer."""
RECEIVES_PER_TURN = 16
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
    return FetchError("connection", _DETAILS.get(error.errno) or f"the connection failed: {error.strerror}")


class Wire(ABC):
    """A byte stream over a non-blocking socket. Its failures are `FetchError`s."""

    def __init__(self, sock: socket.socket) -> None:
        self.socket = sock
        self._streak = 0

    @abstractmethod
    async def send(self, data: bytes) -> None: ...

    @abstractmethod
    def poll(self) -> bytes | None:
        """What has arrived: None if nothing has, and empty once the other side has closed."""

    async def receive(self) -> bytes:
        self._streak += 1
        if self._streak > RECEIVES_PER_TURN:
            # A server that never keeps us waiting must not hold off deadlines and other requests.
            self._streak = 0
            await checkpoint()
        while (data := self.poll()) is None:
            self._streak = 0
            await wait_readable(self.socket)
        return data

    def close(self) -> None:
        self.socket.close()


class PlainWire(Wire):
    async def send(self, data: bytes) -> None:
        while data:
            try:
                data = data[self.socket.send(data) :]
            except BlockingIOError:
                await wait_writable(self.socket)
            except OSError as error:
                raise _failure(error) from error

    def poll(self) -> bytes | None:
        try:
            return self.socket.recv(RECEIVE_SIZE)
        except BlockingIOError:
            return None
        except OSError as error:
            raise _failure(error) from error


async def connect(addresses: Sequence[str], port: int) -> Wire:
    """A connection to whichever address answers first. No name is looked up, so none can change."""
    opened: list[socket.socket] = []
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
            return PlainWire(opened.pop())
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


async def _connect(address: str, port: int) -> socket.socket:
    sock = socket.socket(_family(address))
    try:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        code = sock.connect_ex((address, port))
        if code in (errno.EINPROGRESS, errno.EWOULDBLOCK):
            await wait_writable(sock)
            code = sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        if code == errno.EADDRNOTAVAIL and not _has_route(address, port):
            code = errno.ENETUNREACH
        if code:
            raise OSError(code, os.strerror(code))
    except BaseException:
        sock.close()
        raise
    return sock


def _has_route(address: str, port: int) -> bool:
    """Tells a lack of free ports from a lack of any address to send from. Connecting UDP sends nothing."""
    with socket.socket(_family(address), socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect((address, port))
        return True
    return False
