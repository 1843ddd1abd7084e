"""Documents too big to take in: each is refused by name, and the crawl goes on."""

import gzip

import pytest
import zstandard

from linkdb import urls
from linkdb.extract.model import MAX_LINKS
from linkdb.extract.tree import MAX_ELEMENTS
from tests.support.web import answer, page


def wide_window():
    options = zstandard.ZstdCompressionParameters(window_log=27)
    stream = zstandard.ZstdCompressor(compression_params=options).compressobj()
    return answer(body=stream.compress(b"<p>") + stream.flush(), Content_Encoding="zstd")


def endless(seen):
    seen.socket.sendall(answer(Content_Length=None))
    while True:
        seen.socket.sendall(b"<p>" * 50_000)


def bomb():
    return answer(body=gzip.compress(bytes(1 << 20)) * 2048, Content_Encoding="gzip")


@pytest.mark.parametrize(
    ("make", "reason", "cause"),
    [
        pytest.param(bomb, "too-large", "bytes", id="bomb"),
        pytest.param(lambda: endless, "too-large", "bytes", id="endless"),
        pytest.param(wide_window, "unreadable", "zstd", id="zstd-window"),
        pytest.param(lambda: "<p>" * (MAX_ELEMENTS + 1), "unreadable", "elements", id="start-tags"),
        pytest.param(lambda: "</p>" * (MAX_ELEMENTS + 1), "unreadable", "elements", id="end-tags"),
        pytest.param(
            lambda: page(*map("#{}".format, range(MAX_LINKS + 1))), "unreadable", "links", id="links"
        ),
        pytest.param(lambda: f"<img srcset='{'a, ' * (MAX_LINKS + 1)}'>", "unreadable", "links", id="srcset"),
    ],
)
def test_a_page_past_a_limit_is_checked_and_not_read(serve, crawl, make, reason, cause):
    result = crawl(serve({"/": page("/big", "/gone"), "/big": make()}))
    assert result.verdicts == {"/big": "ok", "/gone": "broken http-error"}
    assert result.unread == {"/big": reason}
    assert cause in result.query("select detail from skips")[0]["detail"]


def test_a_repeated_link_counts_once_toward_the_limit(serve, crawl):
    server = serve({"/": "<a href=/>x</a>" * (MAX_LINKS + 1)})
    assert crawl(server).query("select times_found from urls") == [{"times_found": MAX_LINKS + 1}]


def test_a_front_page_past_a_limit_does_not_stop_a_folder(write, crawl):
    write({"dist/index.html": "<p>" * (MAX_ELEMENTS + 1), "dist/a.html": page("gone")})
    result = crawl("dist")
    assert (result.verdicts, result.unread) == ({"/gone": "broken http-error"}, {"/": "unreadable"})


def test_running_out_of_memory_in_one_page_does_not_garble_the_next(serve, crawl, monkeypatch):
    resolve = urls.resolve

    def short_of_memory(base, href):
        if href == "/last?straw":
            raise MemoryError
        return resolve(base, href)

    monkeypatch.setattr(urls, "resolve", short_of_memory)
    routes = {
        "/": page("/big", "/a"),
        "/big": page("/x", "/last?straw"),
        "/a": page("/b"),
        "/b": page("/gone"),
    }
    result = crawl(serve(routes))
    assert result.verdicts == {"/big": "ok", "/a": "ok", "/b": "ok", "/gone": "broken http-error"}
    assert result.unread == {"/big": "unreadable"}
