import socket
import ssl
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
import trustme

from linkdb.errors import LinkdbError
from linkdb.transport.http.fetcher import HttpFetcher
from tests.support.fetching import connections, failure, get, raw
from tests.support.web import answer


async def test_a_ca_file_is_trusted_and_the_connection_kept(trusting, serve, certified):
    body = bytes(range(256)) * 4000
    server = serve({"/": answer(body=body)}, certified())
    assert [(await get(trusting, server.url)).body for _ in range(3)] == [body] * 3
    assert connections(server) == 1


async def test_the_roots_of_the_system_are_trusted(fetcher, serve, certified, authority, monkeypatch):
    authority.cert_pem.write_to_path("roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "roots.pem")
    assert (await get(fetcher, serve({"/": "hello"}, certified()).url)).body == b"hello"


async def test_insecure_holds_for_its_own_request_alone(fetcher, serve, certified):
    server = serve({"/": "hello"}, certified("other.test"))
    assert (await get(fetcher, server.url, insecure=True)).body == b"hello"
    assert (await failure(fetcher, server.url)).reason == "tls"


@pytest.mark.parametrize("host", ["a.site.test", "a.site.test.", "xn--ls8h.site.test"])
async def test_the_host_is_named_to_the_server(trusting, serve, certified, names, host):
    context, named = certified("*.site.test"), []
    context.sni_callback = lambda _socket, name, _context: named.append(name)
    names.known[host] = ["127.0.0.1"]
    await get(trusting, serve({}, context).url.replace("127.0.0.1", host))
    assert named == [host.removesuffix(".")]


async def test_an_old_cipher_that_browsers_take_is_taken(trusting, serve, certified):
    context = certified()
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    assert (await get(trusting, serve({"/": "hello"}, context).url)).body == b"hello"


def presenting(key, certificate):
    Path("server.pem").write_bytes(key.bytes() + certificate.bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.pem")
    return context


async def test_each_fault_of_a_certificate_is_named(trusting, serve, certified, authority):
    stranger, leaf = trustme.CA(), authority.create_child_ca().issue_cert("127.0.0.1")
    contexts = {
        "expired": certified(not_after=datetime(2020, 1, 1, tzinfo=UTC)),
        "another host name": certified("other.test"),
        "self-signed": presenting(stranger.private_key_pem, stranger.cert_pem),
        "intermediate": presenting(leaf.private_key_pem, leaf.cert_chain_pems[0]),
    }
    for words, context in contexts.items():
        error = await failure(trusting, serve({}, context).url)
        assert error.reason == "tls"
        assert words in error.detail


@pytest.mark.parametrize(("reply", "words"), [(answer(400), "does not speak TLS"), (b"", "closed")])
async def test_a_server_without_tls_is_named(fetcher, reply, words):
    def answer_once():
        with listener.accept()[0] as client:
            client.recv(65536)
            client.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_once, daemon=True).start()
        error = await failure(fetcher, f"https://127.0.0.1:{listener.getsockname()[1]}/", insecure=True)
    assert error.reason == "tls"
    assert words in error.detail


@pytest.mark.parametrize("notify", [False, True])
async def test_a_body_may_end_with_or_without_close_notify(fetcher, serve, certified, notify):
    def until_close(seen):
        seen.socket.sendall(answer(body="hello", Content_Length=None))
        if notify:
            seen.socket.unwrap()

    server = serve({"/": until_close, "/cut": raw(answer(body="hello")[:-1], close=True)}, certified())
    assert (await get(fetcher, server.url, insecure=True)).body == b"hello"
    assert (await failure(fetcher, server.url + "cut", insecure=True)).reason == "truncated"


@pytest.mark.parametrize("name", ["missing.pem", "text.pem", "."])
def test_a_bad_ca_file_is_refused_at_once(name):
    Path("text.pem").write_text("not a certificate")
    with pytest.raises(LinkdbError, match=f"--ca-file {name}"):
        HttpFetcher(name)


async def test_a_ca_file_saved_on_windows_is_read(serve, certified, authority):
    Path("ca.pem").write_bytes(b"\xef\xbb\xbf" + authority.cert_pem.bytes().replace(b"\n", b"\r\n"))
    server = serve({"/": answer(Connection="close")}, certified())
    assert (await get(HttpFetcher("ca.pem"), server.url)).status == 200
