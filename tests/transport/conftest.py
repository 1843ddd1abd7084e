import socket
import ssl
from ipaddress import ip_address

import pytest
import trio
import trustme

from linkdb.transport.http.fetcher import HttpFetcher


@pytest.fixture
async def fetcher():
    fetcher = HttpFetcher()
    yield fetcher
    await fetcher.aclose()


class FakeNames(trio.abc.HostnameResolver):
    def __init__(self):
        self.known = {}
        self.asked = []

    async def getaddrinfo(self, host, port, family=0, type=0, proto=0, flags=0):
        self.asked.append(host.decode())
        found = self.known.get(host.decode(), socket.gaierror(socket.EAI_NONAME, "unknown"))
        if isinstance(found, OSError):
            raise found
        families = {4: socket.AF_INET, 6: socket.AF_INET6}
        return [(families[ip_address(address).version], type, 6, "", (address, 0)) for address in found]

    async def getnameinfo(self, sockaddr, flags):
        raise NotImplementedError


@pytest.fixture
async def names():
    """Takes the place of DNS: `names.known[host]` is a list of addresses, or an error."""
    fake = FakeNames()
    trio.socket.set_custom_hostname_resolver(fake)
    return fake


@pytest.fixture
def closed_port():
    """A port that is ours, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def certified(authority):
    """Makes a server's TLS context."""

    def make(name="127.0.0.1", issuer=authority, **options):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert(name, **options).configure_cert(context)
        return context

    return make


@pytest.fixture
async def trusting(authority, tmp_path):
    """A fetcher whose CA file holds `authority`."""
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    fetcher = HttpFetcher(str(tmp_path / "ca.pem"))
    yield fetcher
    await fetcher.aclose()
