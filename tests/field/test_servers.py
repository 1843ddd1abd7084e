"""Servers that browsers get along with, and that checkers have tripped over."""

import gzip
import zlib

import pytest

from tests.support.fetching import raw
from tests.support.web import HANG_UP, answer, moved, page

GONE = "broken http-error"
BODY = page("/gone").encode()
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKS = b"%x;a=b\r\n%b\r\n0\r\nX-Sum: 1\r\n\r\n" % (len(BODY), BODY)

ODD_PAGES = {
    "offers-an-upgrade": answer(body=BODY, Upgrade="h2,h2c", Connection="Upgrade"),
    "offers-an-upgrade-in-chunks": raw(
        HEAD + b"Upgrade: h2\r\nConnection: Upgrade, close\r\nTransfer-Encoding: chunked\r\n\r\n", CHUNKS
    ),
    "charset-as-content-encoding": answer(body=BODY, Content_Encoding="UTF-8"),
    "content-encoding-none": answer(body=BODY, Content_Encoding="none"),
    "deflate-without-a-wrapper": answer(body=zlib.compress(BODY, wbits=-15), Content_Encoding="deflate"),
    "comment-after-gzip": answer(body=gzip.compress(BODY) + b"<!-- cached -->", Content_Encoding="gzip"),
    "length-twice": HEAD + LENGTH * 2 + b"\r\n" + BODY,
    "length-and-chunks": HEAD + LENGTH + b"Transfer-Encoding: chunked\r\n\r\n" + CHUNKS,
    "no-reason-phrase": HEAD.replace(b" OK", b"") + LENGTH + b"\r\n" + BODY,
    "space-in-a-header-name": HEAD + b"X Frame Options: no\r\n" + LENGTH + b"\r\n" + BODY,
    "hundreds-of-headers": HEAD + b"Set-Cookie: a=b\r\n" * 500 + LENGTH + b"\r\n" + BODY,
    "unknown-charset": answer(body=BODY, content_type='Text/HTML;Charset="utf-8, latin9"'),
    "status-203": answer(203, BODY),
    "status-206": answer(206, BODY),
}


@pytest.mark.parametrize("oddity", ODD_PAGES)
def test_a_page_that_a_browser_shows_is_read(serve, crawl, oddity):
    server = serve({"/": page("/odd"), "/odd": ODD_PAGES[oddity]})
    assert crawl(server).verdicts == {"/odd": "ok", "/gone": GONE}


@pytest.mark.parametrize("status", [204, 205])
def test_an_answer_without_content_is_ok(serve, crawl, status):
    result = crawl(serve({"/": page("/a"), "/a": answer(status, Content_Encoding="gzip")}))
    assert (result.verdicts, result.unread) == ({"/a": "ok"}, {})


def test_a_body_sent_after_head_is_not_taken_for_the_next_answer(serve, crawl):
    other = serve({"*": raw(answer(body=answer(404)))})
    addresses = [f"{other.url}{number}" for number in range(6)]
    result = crawl(serve({"/": page(*addresses)}), external_concurrency=1)
    assert result.verdicts == dict.fromkeys(addresses, "ok")


def test_a_server_that_hangs_up_on_head_is_asked_by_get(serve, crawl):
    other = serve({"/": lambda seen: HANG_UP if seen.method == "HEAD" else page()})
    assert crawl(serve({"/": page(other.url)})).verdicts == {other.url: "ok"}


def test_a_server_that_is_choosy_about_accept_is_satisfied(serve, crawl):
    def wants(kind):
        return lambda seen: answer(200 if kind in seen.headers.get("accept", "") else 406)

    other = serve({"/page": wants("text/html"), "/file": wants("*/*")})
    addresses = [other.url + "page", other.url + "file"]
    assert crawl(serve({"/": page(*addresses)})).verdicts == dict.fromkeys(addresses, "ok")


def test_pages_beyond_an_added_slash_are_read_from_their_own_address(serve, crawl):
    routes = {"/": page("/a"), "/a": moved("/a/"), "/a/": page("b"), "/a/b": moved("b/"), "/a/b/": page("c")}
    moves = dict.fromkeys(["/a", "/a/b"], "redirect permanent")
    assert crawl(serve(routes)).verdicts == {**moves, "/a/b/c": GONE}


@pytest.mark.parametrize(
    ("location", "path"),
    [("/a b", "/a%20b"), ("/caf\xc3\xa9", "/caf%C3%A9"), ("/caf\xe9", "/caf%E9"), ("?p=2", "/old?p=2")],
)
def test_an_unescaped_location_is_followed(serve, crawl, location, path):
    server = serve({"/": page("/old"), "/old": moved(location), path: page()})
    assert crawl(server).query("select status, final_url from links") == [
        {"status": 200, "final_url": server.origin + path}
    ]


def test_a_location_with_a_mistyped_port_is_named(serve, crawl):
    result = crawl(serve({"/": page("/old"), "/old": moved("http://127.0.0.1:port/")}))
    assert result.verdicts == {"/old": "broken bad-redirect"}
    [row] = result.query("select detail from urls where verdict = 'broken'")
    assert "http://127.0.0.1:port/" in row["detail"]


def test_a_redirect_to_an_app_is_not_broken(serve, crawl):
    server = serve({"/": page("/join"), "/join": moved("zoommtg://join?id=1", 302)})
    assert crawl(server).verdicts == {"/join": "skipped scheme"}


@pytest.mark.parametrize("cookie", ['id="a b"', "id=a,b", 'id={"a":1}', "id=a=="])
def test_a_cookie_comes_back_as_it_was_set(serve, crawl, cookie):
    def gate(seen):
        let_in = seen.headers.get("cookie") == cookie
        return page() if let_in else moved("/gate", 302, Set_Cookie=f"{cookie}; SameSite=Lax; Partitioned")

    assert crawl(serve({"/": page("/gate"), "/gate": gate})).verdicts == {"/gate": "redirect temporary"}


def test_a_live_stream_is_checked_without_waiting_for_its_end(serve, crawl):
    stream = raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: 1\n\n")
    assert crawl(serve({"/": page("/live"), "/live": stream}), timeout=5).verdicts == {"/live": "ok"}


def test_the_links_of_an_error_page_are_not_taken(serve, crawl):
    server = serve({"/": page("/down"), "/down": answer(503, page("/help"))})
    assert crawl(server).verdicts == {"/down": GONE}
