"""Opening a connection to an origin: its address, the private-address rule, any proxy, and TLS."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import trio

from linkdb.transport.base import FetchError
from linkdb.transport.http.addresses import Resolver, is_global, private_address
from linkdb.transport.http.heads import read_head, write_head
from linkdb.transport.http.proxies import Proxy, proxy_failure
from linkdb.transport.http.tls import UNKNOWN_ISSUER, WRONG_HOST, Trust, names_host
from linkdb.transport.http.tls_wire import TlsWire
from linkdb.transport.http.wire import Wire, connect

PROXY_SECONDS = 10.0
"""A proxy that takes longer to pick up is down; left to the request's deadline, the link would be blamed."""
LOCAL_LOOK_UP_SECONDS = 2.0
"""Behind a proxy, the local name server may never answer for outside names."""


class Route(NamedTuple):
    """All that must be equal for two requests to share a connection."""

    secure: bool
    host: str
    """An IPv6 address has no brackets."""
    port: int
    proxy: Proxy | None
    allow_private: bool
    insecure: bool


class Dialer:
    def __init__(self, ca_file: str | None) -> None:
        self._trust = Trust(ca_file)
        self._resolver = Resolver()

    async def open(self, route: Route) -> Wire:
        wire = await self._reach(route)
        if not route.secure:
            return wire
        if route.insecure:
            return await _handshake(wire, self._trust.insecure, route.host)
        try:
            return await self._encrypt(wire, route.host)
        except FetchError as error:
            if error.detail == UNKNOWN_ISSUER and await self._may_lack_intermediate(route):
                detail = "the server seems to leave out an intermediate certificate"
                raise FetchError("missing-intermediate", detail) from error
            raise

    async def _reach(self, route: Route) -> Wire:
        """A wire to the origin itself or, for plain HTTP, to any proxy that relays requests."""
        if route.proxy is None:
            return await self._reach_host(route)
        wire = await self._reach_proxy(route, route.proxy)
        if route.secure:
            with _closing_on_error(wire):
                await _tunnel(wire, route, route.proxy)
        return wire

    async def _reach_host(self, route: Route) -> Wire:
        addresses = await self._resolver.resolve(route.host)
        allowed = [address for address in addresses if route.allow_private or is_global(address)]
        if not allowed:
            raise private_address(route.host, addresses[0])
        return await connect(allowed, route.port)

    async def _reach_proxy(self, route: Route, proxy: Proxy) -> Wire:
        if not route.allow_private:
            await self._judge_for_proxy(route.host)
        try:
            with trio.move_on_after(PROXY_SECONDS):
                wire = await connect(await self._resolver.resolve(proxy.host), proxy.port)
                return await self._encrypt(wire, proxy.host) if proxy.secure else wire
        except FetchError as error:
            raise proxy.fault(error.detail) from error
        raise proxy.fault("it does not answer")

    async def _judge_for_proxy(self, host: str) -> None:
        """The proxy picks the address, so all must be global. A name that only it knows is let through."""
        addresses: list[str] = []
        with trio.move_on_after(LOCAL_LOOK_UP_SECONDS), suppress(FetchError):
            addresses = await self._resolver.resolve(host)
        for address in addresses:
            if not is_global(address):
                raise private_address(host, address)

    async def _encrypt(self, wire: Wire, host: str) -> Wire:
        with _closing_on_error(wire):
            if "_" not in host:
                return await _handshake(wire, self._trust.verifying, host)
            encrypted = await _handshake(wire, self._trust.verifying_chain_only, host)
            if not names_host(encrypted.session.getpeercert() or {}, host.removesuffix(".")):
                raise FetchError("tls", WRONG_HOST)
            return encrypted

    async def _may_lack_intermediate(self, route: Route) -> bool:
        """A refused certificate cannot be looked at, so this shakes hands again. It sends no request."""
        wire = await _handshake(await self._reach(route), self._trust.insecure, route.host)
        wire.close()
        return self._trust.may_lack_intermediate(wire.session.getpeercert(binary_form=True) or b"")


@contextmanager
def _closing_on_error(wire: Wire) -> Iterator[None]:
    try:
        yield
    except BaseException:
        wire.close()
        raise


async def _handshake(wire: Wire, context: ssl.SSLContext, host: str) -> TlsWire:
    with _closing_on_error(wire):
        # Certificates and SNI name a host without its final dot.
        encrypted = TlsWire(wire, context, host.removesuffix("."))
        await encrypted.handshake()
    return encrypted


async def _tunnel(wire: Wire, route: Route, proxy: Proxy) -> None:
    authority = f"[{route.host}]:{route.port}" if ":" in route.host else f"{route.host}:{route.port}"
    fields = [(name.encode(), value.encode()) for name, value in (("Host", authority), *proxy.headers)]
    try:
        await wire.send(write_head("CONNECT", authority.encode(), fields))
        status, _, _ = await read_head(wire)
    except FetchError as error:
        if error.reason == "protocol":
            raise proxy.fault(error.detail) from error
        raise proxy_failure("hung up") from error
    if status in (401, 407):
        raise proxy.refusal()
    if status >= 300:
        raise proxy_failure(f"answered {status}")
