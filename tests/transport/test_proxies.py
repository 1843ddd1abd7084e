import contextlib
import select
import socket
import socketserver
import threading
from base64 import b64encode

import pytest

from linkdb.errors import LinkdbError
from linkdb.transport.http.proxies import proxy_for
from tests.support.fetching import failure, get
from tests.support.web import HANG_UP, answer


class Relay(socketserver.BaseRequestHandler):
    """A proxy for which every host name is the one server behind it."""

    def handle(self):
        proxy = self.server
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            client = self.request
            if proxy.tls:
                client = stack.enter_context(proxy.tls.wrap_socket(client, server_side=True))
            head = client.recv(65536)
            proxy.heads.append(head.decode())
            if proxy.password and b"Basic " + b64encode(proxy.password) not in head:
                return client.sendall(answer(407))
            if proxy.behind is None:
                return client.sendall(answer(502))
            upstream = stack.enter_context(socket.create_connection(proxy.behind.server_address))
            if head.startswith(b"CONNECT"):
                client.sendall(b"HTTP/1.0 200 Connected\r\n\r\n")
            else:
                upstream.sendall(head)
            while True:
                source = select.select([client, upstream], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return None
                (client if source is upstream else upstream).sendall(data)


@pytest.fixture
def proxy():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        server.heads, server.tls, server.password, server.behind = [], None, None, None
        server.address = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


async def test_a_plain_request_goes_to_the_proxy_with_its_whole_url(
    fetcher, serve, proxy, names, monkeypatch
):
    proxy.behind, proxy.password = serve({"http://site.test/a|b?c": "hello"}), b"ann:p@ss"
    monkeypatch.setenv("http_proxy", f"ann:p%40ss@{proxy.address}")
    assert (await get(fetcher, "http://site.test/a|b?c", allow_private=False)).body == b"hello"


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_secure_request_is_tunnelled_and_each_side_sees_only_its_own_secret(
    trusting, serve, certified, proxy, names, monkeypatch, scheme
):
    proxy.behind, proxy.password = serve({"/a": "hello"}, certified("site.test")), b"ann:pass"
    proxy.tls = certified() if scheme == "https" else None
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://ann:pass@{proxy.address}/")
    for _ in range(2):
        assert (await get(trusting, "https://site.test/a", headers=(("X-Token", "t"),))).body == b"hello"
    [head] = proxy.heads
    assert head.startswith("CONNECT site.test:443 HTTP/1.1\r\n")
    assert "X-Token" not in head
    assert not any("proxy-authorization" in seen.headers for seen in proxy.behind.seen)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("down", [False, True])
async def test_a_proxy_that_is_down_or_refuses_us_is_not_a_broken_link(
    fetcher, proxy, closed_port, names, monkeypatch, scheme, down
):
    proxy.password = b"ann:right"
    monkeypatch.setenv("ALL_PROXY", "ann:hunter2@" + (f"127.0.0.1:{closed_port}" if down else proxy.address))
    with pytest.raises(LinkdbError, match=r"\$ALL_PROXY") as caught:
        await get(fetcher, f"{scheme}://site.test/")
    assert "hunter2" not in str(caught.value)


async def test_the_401_of_tinyproxy_is_told_from_that_of_a_site(fetcher, serve, names, monkeypatch):
    realms = {"http://site.test/a": "Members", "http://site.test/b": "Tinyproxy"}
    server = serve(
        {url: answer(401, WWW_Authenticate=f'Basic realm="{name}"') for url, name in realms.items()}
    )
    monkeypatch.setenv("http_proxy", server.origin)
    assert (await get(fetcher, "http://site.test/a")).status == 401
    with pytest.raises(LinkdbError, match=r"\$http_proxy"):
        await get(fetcher, "http://site.test/b")


async def test_a_host_that_the_proxy_cannot_reach_is_the_proxys_failure(fetcher, proxy, names, monkeypatch):
    monkeypatch.setenv("https_proxy", proxy.address)
    error = await failure(fetcher, "https://site.test/")
    assert error.reason == "proxy"
    assert "502" in error.detail


async def test_a_relayed_request_tells_the_proxys_errors_from_the_sites(fetcher, serve, names, monkeypatch):
    routes = {
        "http://site.test/denied": answer(403, X_Squid_Error="ERR_ACCESS_DENIED 0"),
        "http://site.test/dropped": HANG_UP,
        "http://site.test/own": answer(403),
    }
    monkeypatch.setenv("http_proxy", serve(routes).origin)
    assert (await failure(fetcher, "http://site.test/denied")).reason == "proxy"
    assert (await failure(fetcher, "http://site.test/dropped")).reason == "proxy"
    assert (await get(fetcher, "http://site.test/own")).status == 403


@pytest.mark.parametrize("host", ["127.0.0.1", "inner.test"])
async def test_a_proxy_is_no_way_around_the_private_address_rule(fetcher, proxy, names, monkeypatch, host):
    monkeypatch.setenv("http_proxy", proxy.address)
    names.known["inner.test"] = ["8.8.8.8", "10.0.0.1"]
    error = await failure(fetcher, f"http://{host}/", allow_private=False)
    assert (error.reason, proxy.heads) == ("private-address", [])


async def test_an_exempt_host_is_asked_directly(fetcher, serve, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.address)
    monkeypatch.setenv("NO_PROXY", "127.0.0.0/8")
    assert ((await get(fetcher, serve({"/": "hello"}).url)).body, proxy.heads) == (b"hello", [])


@pytest.mark.parametrize(
    ("scheme", "variables", "chosen"),
    [
        ("http", "HTTP_PROXY https_proxy", None),
        ("http", "http_proxy all_proxy", "http_proxy"),
        ("https", "HTTPS_PROXY https_proxy", "https_proxy"),
        ("https", "HTTPS_PROXY all_proxy", "HTTPS_PROXY"),
        ("https", "http_proxy ALL_PROXY all_proxy", "all_proxy"),
    ],
)
def test_variables_rank_as_in_curl(scheme, variables, chosen):
    found = proxy_for(scheme, "site.test", dict.fromkeys(variables.split(), "proxy.test"))
    assert (found and (found.variable, found.port)) == (chosen and (chosen, 1080))


@pytest.mark.parametrize(
    ("no_proxy", "host", "exempt"),
    [
        ("*", "site.test", True),
        ("other.test, .SITE.test", "site.test.", True),
        ("site.test", "www.site.test", True),
        ("site.test", "mysite.test", False),
        ("*.test", "site.test", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("0.0.1,::1", "10.0.0.1", False),
        ("localhost,[::1]", "::1", True),
    ],
)
def test_no_proxy_matches_as_in_curl(no_proxy, host, exempt):
    assert (proxy_for("http", host, {"http_proxy": "proxy.test", "no_proxy": no_proxy}) is None) == exempt


@pytest.mark.parametrize(
    "value", ["socks5://a:hunter2@p", "http://a:hunter2", "http://hunter2:1/x@p", "http://[hunter2"]
)
def test_a_proxy_that_cannot_be_used_is_refused_without_repeating_it(value):
    with pytest.raises(LinkdbError, match=r"\$all_proxy") as caught:
        proxy_for("http", "site.test", {"all_proxy": value})
    assert "hunter2" not in str(caught.value)
