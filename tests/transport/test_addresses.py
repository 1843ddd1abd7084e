import socket

import pytest
import trio

from linkdb.transport.base import FetchError
from linkdb.transport.http import addresses, dialer, wire
from linkdb.transport.http.addresses import Resolver, is_global
from tests.support.fetching import failure, get

NOT_GLOBAL = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.0.0.100 192.0.2.1 192.88.99.1
    192.168.0.1 198.18.0.1 224.0.0.1 233.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fec0::1 fd00::1 ff0e::1 2001:db8::1 2001::1 3fff::1 100::1 ::10.0.0.1 ::ffff:0:a00:1
    ::ffff:127.0.0.1 ::ffff:224.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808 2002:7f00:1::
"""


@pytest.mark.parametrize("address", NOT_GLOBAL.split())
def test_reserved_addresses_are_not_global(address):
    assert not is_global(address)


@pytest.mark.parametrize(
    "address",
    ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808", "2002:808:808::"],
)
def test_public_addresses_are_global_however_they_are_wrapped(address):
    assert is_global(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:7f00:1]", "inner.test"])
async def test_a_private_host_is_never_connected_to(fetcher, serve, names, host):
    server = serve()
    names.known["inner.test"] = ["127.0.0.1"]
    error = await failure(fetcher, server.url.replace("127.0.0.1", host), allow_private=False)
    assert (error.reason, server.seen) == ("private-address", [])


async def test_only_the_global_addresses_of_a_name_are_tried(fetcher, names, monkeypatch):
    async def refuse(candidates, port):
        raise FetchError("connection", f"{candidates} {port}")

    monkeypatch.setattr(dialer, "connect", refuse)
    names.known["mixed.test"] = ["10.0.0.1", "8.8.8.8", "::1"]
    error = await failure(fetcher, "https://mixed.test/", allow_private=False)
    assert (error.detail, names.asked) == ("['8.8.8.8'] 443", ["mixed.test"])


async def test_the_next_address_is_tried_when_one_refuses(fetcher, serve, names):
    server = serve({"/": "hello"})
    with socket.socket() as closed:
        try:
            closed.bind(("127.0.0.2", server.server_address[1]))
        except OSError:
            pytest.skip("this machine has one loopback address")
        names.known["two.test"] = ["127.0.0.2", "127.0.0.1"]
        assert (await get(fetcher, server.url.replace("127.0.0.1", "two.test"))).body == b"hello"


async def test_the_next_address_is_tried_when_one_is_silent(fetcher, serve, names, monkeypatch):
    connect = wire._connect

    async def silent_over_ipv6(address, port):
        if ":" in address:
            await trio.sleep_forever()
        return await connect(address, port)

    monkeypatch.setattr(wire, "_connect", silent_over_ipv6)
    names.known["two.test"] = ["::1", "127.0.0.1"]
    assert (await get(fetcher, serve({"/": "hello"}).url.replace("127.0.0.1", "two.test"))).body == b"hello"


async def test_names_under_localhost_need_no_name_server(names):
    assert "127.0.0.1" in await Resolver().resolve("docs.localhost")
    assert names.asked == []


async def test_an_unknown_name_is_told_from_a_silent_name_server(fetcher, names):
    names.known["slow.test"] = socket.gaierror(socket.EAI_AGAIN, "again")
    unknown, silent = [await failure(fetcher, f"http://{host}/") for host in ("gone.test", "slow.test")]
    assert unknown.reason == silent.reason == "dns"
    assert "no address" in unknown.detail
    assert "name server" in silent.detail


async def test_answers_are_remembered_within_bounds(names, mock_clock, monkeypatch):
    monkeypatch.setattr(addresses, "NAMES_KEPT", 2)
    names.known = {name: ["192.0.2.1"] for name in "abc"}
    resolver = Resolver()
    for name in "aabcca":
        await resolver.resolve(name)
    mock_clock.jump(addresses.SECONDS_KEPT + 1)
    await resolver.resolve("c")
    assert "".join(names.asked) == "abcac"
