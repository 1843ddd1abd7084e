"""Host names to addresses, and which addresses are global."""

import errno
import socket
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import trio

from linkdb.transport.base import FetchError
from linkdb.transport.machine import raise_if_exhausted

NAMES_KEPT = 1024
SECONDS_KEPT = 60.0

_NAT64 = ip_network("64:ff9b::/96")
_UNICAST = ip_network("2000::/3")
# Reserved by IANA, but taken for global by some of the Python versions that are supported.
_RESERVED = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20")]


@lru_cache(NAMES_KEPT)
def is_global(text: str) -> bool:
    """Whether an address is on the public internet. One that wraps an IPv4 address is judged by that."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.version == 6 and address not in _UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _RESERVED)


def private_address(host: str, address: str) -> FetchError:
    subject = f"{host} is" if host == address else f"{host} has the address {address}, which is"
    return FetchError("private-address", f"{subject} not on the public internet")


class Resolver:
    """Remembers answers for a while. Failures are not remembered, so that a retry is a real one."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[float, list[str]]] = {}

    async def resolve(self, host: str) -> list[str]:
        expires, addresses = self._known.get(host, (0.0, []))
        if addresses and trio.current_time() < expires:
            return addresses
        addresses = await _look_up(host)
        self._known.pop(host, None)
        self._known[host] = (trio.current_time() + SECONDS_KEPT, addresses)
        if len(self._known) > NAMES_KEPT:
            del self._known[next(iter(self._known))]
        return addresses


async def _look_up(host: str) -> list[str]:
    if f".{host}".removesuffix(".").endswith(".localhost"):
        return ["127.0.0.1", "::1"]  # RFC 6761, 6.3, as in browsers and curl.
    try:
        # As bytes, the name escapes Python's IDNA codec, which refuses some that browsers take.
        answers = await trio.socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    except OSError as error:
        _check_machine(error)
        if error.errno in (socket.EAI_AGAIN, socket.EAI_FAIL):
            raise FetchError(
                "dns", f"the name server gave no answer for {host}", inconclusive=True
            ) from error
        raise FetchError("dns", f"no address was found for {host}") from error
    return list(dict.fromkeys(str(answer[4][0]) for answer in answers))


def _check_machine(error: OSError) -> None:
    raise_if_exhausted(OSError(errno.ENOMEM, "") if error.errno == socket.EAI_MEMORY else error)
    try:
        # With no descriptor to ask through, the C library may say that the name does not exist.
        socket.socket().close()
    except OSError as shortage:
        raise_if_exhausted(shortage)
