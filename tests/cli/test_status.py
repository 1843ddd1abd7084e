import time
from pathlib import Path

import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.web import HANG_UP, answer, moved, page


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("/a", "/gone", "/old", "/drop", "/a#lost", "/secret"),
            "/a": page("/gone", "/gone", "/err", extra='<footer><a href="/old">x</a></footer>'),
            "/old": moved("/gone"),
            "/err": answer(500),
            "/drop": HANG_UP,
        }
    )


@pytest.fixture
def ask(site, capsys):
    linkdb.crawl(site.url, retries=0, workers=0, exclude=["/secret"], ignore_selector=["footer"]).close()
    return Asker(capsys, site.origin)


def test_every_link_has_a_row_under_recluse_s_header(ask):
    lines = ask.run("status", "-f", "csv").out.splitlines()
    assert lines[0] == "Status code,URL,On page,With error"
    assert [(len(lines) - 1,)] == ask.rows("query", "select count(*) from links") == [(10,)]


def test_exclusions_win_over_inclusions(ask):
    assert ask.rows("status", "-i", "4XX,5xx", "-x", "40x") == [(500, "/err", "/a", None)]


def test_links_with_no_status_say_why(ask):
    rows = ask.rows("status", "-i", "idk")
    assert sorted((status, url, on, error.split(":")[0]) for status, url, on, error in rows) == [
        ("idk", "/drop", "/", "connection"),
        ("idk", "/old", "/a", "excluded"),
        ("idk", "/secret", "/", "excluded"),
    ]


def test_a_missing_fragment_keeps_its_page_s_status(ask):
    assert ask.rows("status", "-i", "200") == [
        (200, "/a", "/", None),
        (200, "/a#lost", "/", "missing-fragment: the page has no such anchor"),
    ]


def test_first_shows_the_redirect_and_how_it_ends(ask):
    assert ask.rows("status", "-i", "3xx") == []
    assert ask.rows("status", "-i", "3xx", "--first") == [(301, "/old", "/", "http-error: it ends in 404")]


@pytest.mark.parametrize(
    ("group", "rows"),
    [
        ("url", [(500, "/err", "/a"), (404, "/gone", "/\n/a"), (404, "/old", "/")]),
        ("page", [(404, "/gone\n/old", "/"), ("500\n404", "/err\n/gone", "/a")]),
        ("status", [(404, "/gone\n/old", "/\n/a"), (500, "/err", "/a")]),
        ("host", [("500\n404\n404", "/err\n/gone\n/old", "/\n/a")]),
    ],
)
def test_groups_join_their_cells(ask, group, rows):
    assert [row[:3] for row in ask.rows("status", "-i", "4xx,5xx", "--group-by", group)] == rows


def test_each_host_has_one_row(serve, capsys):
    site = serve({"/": page("http://a.test/", "http://b.test/", "https://a.test/z", "http://a.test:81/")})
    linkdb.crawl(site.url, external=False, workers=0).close()
    assert sorted(row[1] for row in Asker(capsys).rows("status", "--group-by", "host")) == [
        "http://a.test/\nhttps://a.test/z",
        "http://a.test:81/",
        "http://b.test/",
    ]


def test_a_dead_sitemap_entry_is_listed_with_no_page(serve, capsys):
    site = serve({"/": page()})
    Path("map.txt").write_text(site.url + "gone")
    linkdb.crawl(site.url, sitemap=["map.txt"], workers=0).close()
    assert Asker(capsys, site.origin).rows("status") == [(404, "/gone", None, None)]


@pytest.mark.parametrize("typed", ["4x", "x04", "4x4", "", "ok", "4040"])
def test_a_wrong_status_is_refused(capsys, typed):
    assert "--exclude" in Asker(capsys).refusal("status", "-x", typed)


def test_a_profile_is_crawled_first(site, capsys):
    ask = Asker(capsys, site.origin)
    assert ask.run("profile", "create", "shop", site.url, "--retries", "0", "--workers", "0").code == 0
    assert ask.rows("status", "-p", "shop", "-i", "500") == [(500, "/err", "/a", None)]


def test_an_unfinished_crawl_is_noted(site, capsys):
    site.routes["/a"] = lambda seen: time.sleep(5)
    with pytest.raises(ZeroDivisionError):
        linkdb.crawl(site.url, workers=0, on_progress=lambda progress: progress.pages and 1 / 0)
    ran = Asker(capsys, site.origin).run("status", "-i", "idk", "-f", "csv")
    assert "has not finished" in ran.err
    assert "idk,/a,/,pending" in ran.out
