"""What is sent, and how answers are understood."""

import socket
import struct
import subprocess
import sys

import pytest
import trio

from linkdb import urls
from linkdb.errors import LinkdbError
from tests.support.fetching import failure, get, opened, raw
from tests.support.web import HANG_UP, answer

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
HELLO = b"Content-Length: 5\r\n\r\nhello"


async def test_only_host_and_accept_encoding_are_added(fetcher, serve):
    server = serve({"/": "hello"})
    response = await get(fetcher, server.url, headers=(("User-Agent", "linkdb/1"),))
    assert (response.status, response.body) == (200, b"hello")
    assert server.seen[0].headers == {
        "host": server.origin.removeprefix("http://"),
        "accept-encoding": "gzip, deflate, br, zstd",
        "user-agent": "linkdb/1",
    }


async def test_a_given_host_header_replaces_the_usual_one(fetcher, serve):
    server = serve({"/": "hello"})
    await get(fetcher, server.url, headers=(("host", "staging.test"),))
    assert server.seen[0].headers["host"] == "staging.test"


@pytest.mark.parametrize("value", ["a\r\nX-More: b", "a\nb", "a\rb"])
async def test_a_line_break_in_a_header_is_never_sent(fetcher, serve, value):
    server = serve()
    with pytest.raises(LinkdbError, match="line break"):
        await get(fetcher, server.url, headers=(("X-Token", value),))
    assert server.seen == []


@pytest.mark.parametrize(
    "target", ["/100%", "/a|b[0]", "//a//b", "/?", "/a?b={c}|%zz`\\", "/%7e%2F", "/" * 60_000]
)
async def test_the_target_is_sent_exactly_as_given(fetcher, serve, target):
    server = serve()
    await get(fetcher, server.origin + target)
    assert [seen.path for seen in server.seen] == [target]


@pytest.mark.parametrize(
    "host", ["xn--ls8h.test", "xn--bcher-kva.test", "my_host.test", "dot.test.", "-a.test"]
)
async def test_every_host_that_browsers_take_is_reached(fetcher, serve, names, host):
    server = serve({"/": "hello"})
    names.known[host] = ["127.0.0.1"]
    assert (await get(fetcher, server.url.replace("127.0.0.1", host))).body == b"hello"
    assert server.seen[0].headers["host"] == f"{host}:{server.server_address[1]}"


async def test_an_ipv6_literal_is_reached(fetcher, serve):
    server = serve({"/": "hello"})
    try:
        socket.socket(socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    await get(fetcher, server.url.replace("127.0.0.1", "[::ffff:7f00:1]"))
    assert server.seen[0].headers["host"] == f"[::ffff:7f00:1]:{server.server_address[1]}"


ODD_ANSWERS = {
    "bare LF": b"HTTP/1.1 200 OK\nContent-Length: 5\n\nhello",
    "no reason": b"HTTP/1.1 200\r\n" + HELLO,
    "loose status line": b"http/1.1  200  \xe9\r\n" + HELLO,
    "claims HTTP/2": b"HTTP/2 200\r\n" + HELLO,
    "blank lines first": b"\r\n\r\n" + OK + HELLO,
    "repeated length": OK + b"Content-Length: 5\r\n" + HELLO,
    "listed length": OK + b"Content-Length: 5, 5\r\n\r\nhello",
    "space before colon": OK + b"Content-Length : 5\r\n\r\nhello",
    "line with no colon": OK + b"nonsense\r\nBad Name: x\r\n: y\r\n" + HELLO,
    "control in value": OK + b"X: a\x01\x00b\r\n" + HELLO,
    "empty value": OK + b"X:\r\n" + HELLO,
    "interim answers": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + OK + HELLO,
    "offers an upgrade": OK + b"Upgrade: h2,h2c\r\nConnection: Upgrade\r\n" + HELLO,
    "more than its length": OK + HELLO + b" world",
    "a second answer": OK + HELLO + OK + HELLO,
    "chunks": CHUNKED + b"2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nTrailer: z\r\n\r\n",
    "loose extensions": CHUNKED + b'2; a=b c\r\nhe\r\n003;\r\nllo\r\n0;a="\xe9\r\n\r\n',
    "bare LF in chunks": CHUNKED + b"2\nhe\n3\nllo\n0\n\n",
    "odd trailers": CHUNKED + b"5\r\nhello\r\n0\r\nno colon\r\nContent-Length: x\r\n folded\r\n\r\n",
    "space after chunk size": CHUNKED + b"5 \r\nhello\r\n0\r\n\r\n",
    "chunks and a length": OK
    + b"Content-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
    "chunked twice": OK + b"Transfer-Encoding: chunked\r\n" + CHUNKED[len(OK) :] + b"5\r\nhello\r\n0\r\n\r\n",
    "identity transfer": OK + b"Transfer-Encoding: identity\r\n" + HELLO,
}


@pytest.mark.parametrize("data", ODD_ANSWERS.values(), ids=ODD_ANSWERS)
@pytest.mark.parametrize("step", [3, 1000])
async def test_odd_answers_are_read_as_a_browser_reads_them(fetcher, serve, data, step):
    server = serve({"/": raw(*(data[start : start + step] for start in range(0, len(data), step)))})
    response = await get(fetcher, server.url)
    assert (response.status, response.body) == (200, b"hello")
    assert not {"link", "trailer"} & set(response.headers)


@pytest.mark.parametrize("head", [b"HTTP/1.0 200 OK\r\n", OK, OK + b"Content-Length: -1\r\n"])
async def test_a_body_with_no_length_ends_with_the_connection(fetcher, serve, head):
    server = serve({"/": raw(head + b"\r\nhel", b"lo", close=True)})
    assert (await get(fetcher, server.url)).body == b"hello"


async def test_values_are_unfolded_trimmed_and_kept_in_order(fetcher, serve):
    server = serve({"/": raw(OK + b"X: a\r\n\t b\r\nx:  c \r\n" + HELLO), "/plain": answer(X="c \t")})
    assert (await get(fetcher, server.url)).headers["x"] == ["a b", "c"]
    assert (await get(fetcher, server.url + "plain")).headers["x"] == ["c"]


async def test_a_status_outside_the_standard_is_kept(fetcher, serve):
    assert (await get(fetcher, serve({"/": answer(999)}).url)).status == 999


@pytest.mark.parametrize(
    ("location", "path"),
    [(b"/gr\xc3\xbc", "/gr%C3%BC"), (b"/gr\xfc", "/gr%FC"), (b"/\xed\xa0\x80", "/%ED%A0%80")],
)
async def test_the_bytes_of_a_location_survive(fetcher, serve, location, path):
    server = serve({"/": answer(301, Location=location.decode("latin-1"))})
    response = await get(fetcher, server.url)
    assert urls.resolve(server.url, response.header("location")) == server.origin + path


async def test_a_cookie_that_is_not_utf8_is_sent_back_as_it_came(fetcher, serve):
    server = serve({"/": answer(Set_Cookie="name=J\xfcrgen")})
    cookie = (await get(fetcher, server.url)).header("set-cookie")
    await get(fetcher, server.url, headers=(("Cookie", cookie),))
    assert server.seen[1].headers["cookie"] == "name=J\xfcrgen"


async def test_headers_may_be_large_but_not_endless(fetcher, serve):
    server = serve(
        {
            "/large": answer(X="x" * 250_000),
            "/huge": answer(X="x" * 270_000),
            "/interim": raw(b"HTTP/1.1 102 Wait\r\n\r\n" * 20_000),
            "/blank": raw(b"\r\n" * 200_000),
        }
    )
    assert len((await get(fetcher, server.url + "large")).header("x")) == 250_000
    for path in ("huge", "interim", "blank"):
        assert (await failure(fetcher, server.url + path)).reason == "protocol"


BAD_ANSWERS = {
    "another protocol": (b"SSH-2.0-OpenSSH\r\n", "protocol"),
    "no status": (b"HTTP/1.1 OK\r\n\r\n", "protocol"),
    "two lengths": (OK + b"Content-Length: 4\r\n" + HELLO, "protocol"),
    "half a head": (OK + b"Content-", "connection"),
    "short body": (OK + HELLO[:-1], "truncated"),
    "no last chunk": (CHUNKED + b"5\r\nhello\r\n", "truncated"),
    "bad chunk": (CHUNKED + b"5\r\nhello\r\nzz\r\n", "truncated"),
}


@pytest.mark.parametrize(("data", "reason"), BAD_ANSWERS.values(), ids=BAD_ANSWERS)
async def test_bad_answers_fail_with_their_reason(fetcher, serve, data, reason):
    assert (await failure(fetcher, serve({"/": raw(data, close=True)}).url)).reason == reason


async def test_an_endless_trailer_is_given_up_on(fetcher, serve):
    server = serve({"/": raw(CHUNKED + b"0\r\nX: " + b"x" * 1_000_000)})
    assert (await failure(fetcher, server.url)).reason == "truncated"


async def test_failed_connections_are_told_apart(fetcher, serve, closed_port):
    def reset(seen):
        seen.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(seen.socket.detach())

    server = serve({"/reset": reset, "/silent": HANG_UP})
    for url, words in [
        (f"http://127.0.0.1:{closed_port}/", "refused"),
        (server.url + "reset", "reset"),
        (server.url + "silent", "without answering"),
    ]:
        error = await failure(fetcher, url)
        assert error.reason == "connection"
        assert words in error.detail
        assert error.inconclusive is (words != "refused")
    assert len(server.seen) == 2


async def test_a_deadline_holds_against_a_server_that_never_pauses(fetcher, serve):
    def flood(seen):
        seen.socket.sendall(OK + b"\r\n")
        while True:
            seen.socket.sendall(bytes(1_000_000))

    async with opened(fetcher, serve({"/": flood}).url) as response:
        with trio.CancelScope() as scope:
            scope.cancel()
            for _ in range(40):
                await response.read()
    assert scope.cancelled_caught


def test_importing_the_fetcher_leaves_out_the_command_line_of_httpx():
    code = "import sys, linkdb.transport.http.fetcher; "
    code += "print({'rich', 'click', 'pygments', 'httpx._main'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
