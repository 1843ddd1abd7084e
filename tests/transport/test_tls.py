import shutil
import socket
import ssl
import subprocess
import threading
from datetime import UTC, datetime
from pathlib import Path

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from linkdb.errors import LinkdbError
from linkdb.transport.http.fetcher import HttpFetcher
from tests.support.fetching import connections, failure, get, raw
from tests.support.web import answer


async def test_a_ca_file_is_trusted_and_the_connection_kept(trusting, serve, certified):
    body = bytes(range(256)) * 4000
    server = serve({"/": answer(body=body)}, certified())
    assert [(await get(trusting, server.url)).body for _ in range(3)] == [body] * 3
    assert connections(server) == 1


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"])
async def test_the_roots_of_the_system_are_trusted(
    fetcher, serve, certified, authority, monkeypatch, variable
):
    authority.cert_pem.write_to_path("roots.pem")
    monkeypatch.setenv(variable, "roots.pem")
    assert (await get(fetcher, serve({"/": "hello"}, certified()).url)).body == b"hello"


async def test_insecure_holds_for_its_own_request_alone(fetcher, serve, certified):
    server = serve({"/": "hello"}, certified("other.test"))
    assert (await get(fetcher, server.url, insecure=True)).body == b"hello"
    assert (await failure(fetcher, server.url)).reason == "tls"


@pytest.mark.parametrize("host", ["a.site.test", "a.site.test.", "xn--ls8h.site.test", "my_app.site.test"])
async def test_the_host_is_named_to_the_server(trusting, serve, certified, names, host):
    context, named = certified("*.site.test"), []
    context.sni_callback = lambda _socket, name, _context: named.append(name)
    names.known[host] = ["127.0.0.1"]
    await get(trusting, serve({}, context).url.replace("127.0.0.1", host))
    assert named == [host.removesuffix(".")]


@pytest.mark.parametrize("host", ["my_app.other.test", "my_app.a.site.test", "my_site.test"])
async def test_a_host_with_an_underscore_still_needs_its_certificate(trusting, serve, certified, names, host):
    names.known[host] = ["127.0.0.1"]
    error = await failure(trusting, serve({}, certified("*.site.test")).url.replace("127.0.0.1", host))
    assert "another host name" in error.detail


@pytest.fixture
def openssl_server(authority):
    """The address of OpenSSL's own test server, since one in Python cannot renegotiate."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    command = ["openssl", "s_server", "-www", "-tls1_2", "-cert", "server.pem", "-accept", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield next(line for line in server.stdout if line.startswith("ACCEPT")).split()[1]
        server.kill()


async def test_a_server_may_renegotiate(trusting, openssl_server):
    assert b"1 server renegotiates" in (await get(trusting, f"https://{openssl_server}/reneg")).body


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


async def test_each_fault_of_a_certificate_is_named(trusting, serve, certified):
    stranger = trustme.CA()
    contexts = {
        "expired": certified(not_after=datetime(2020, 1, 1, tzinfo=UTC)),
        "another host name": certified("other.test"),
        "self-signed": presenting(stranger.private_key_pem, stranger.cert_pem),
    }
    for words, context in contexts.items():
        error = await failure(trusting, serve({}, context).url)
        assert error.reason == "tls"
        assert words in error.detail


def naming_its_issuer(leaf, issuer):
    """The certificate of `leaf` as a public authority would issue it: with the address of the issuer's."""
    plain = x509.load_pem_x509_certificate(leaf.cert_chain_pems[0].bytes())
    address = x509.UniformResourceIdentifier("http://ca.test/issuer.der")
    access = x509.AccessDescription(x509.AuthorityInformationAccessOID.CA_ISSUERS, address)
    builder = x509.CertificateBuilder(
        plain.issuer,
        plain.subject,
        plain.public_key(),
        1,
        plain.not_valid_before_utc,
        plain.not_valid_after_utc,
    ).add_extension(x509.AuthorityInformationAccess([access]), critical=False)
    key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    return trustme.Blob(builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))


async def test_a_missing_intermediate_is_told_from_an_unknown_root(fetcher, trusting, serve, authority):
    intermediate = authority.create_child_ca()
    leaf = intermediate.issue_cert("127.0.0.1")
    public = serve({}, presenting(leaf.private_key_pem, naming_its_issuer(leaf, intermediate)))
    private = serve({}, presenting(leaf.private_key_pem, leaf.cert_chain_pems[0]))
    assert (await failure(fetcher, public.url)).reason == "missing-intermediate"
    assert (await failure(fetcher, private.url)).reason == "tls"
    assert (await failure(trusting, private.url)).reason == "missing-intermediate"
    assert public.seen == []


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
    assert error.inconclusive is (not reply)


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
