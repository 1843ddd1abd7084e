from pathlib import Path

import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.web import answer, moved, page


@pytest.fixture
def site(serve):
    home = page("/old", extra="<nav></nav><meta name=description content=Tea>")
    return serve({"/": home, "/old": moved("/a"), "/a": page(extra="<blink></blink>")})


@pytest.fixture
def ask(site, capsys):
    linkdb.crawl(site.url, workers=0, exists=["nav"], absent=["marquee"]).close()
    site.seen.clear()
    return Asker(capsys, site.origin)


def test_with_no_arguments_it_lists_what_was_recorded(ask, site):
    ran = ask.run("assert", "-f", "csv")
    assert ran.out.split("\r\n")[:-1] == [
        "Selector,Exists,On page,Line",
        *("nav,true,/,3", "nav,false,/a,", "marquee,false,/,", "marquee,false,/a,"),
    ]
    assert (ran.code, ran.err, site.seen) == (1, "1 of 4 checks failed\n", [])


def test_filters_hide_rows_but_not_failures(ask):
    assert ask.rows("assert", "--exists", "nav", "--true", code=1) == [("nav", True, "/")]
    assert ask.rows("assert", "--absent", "nav", "--false", code=1) == [("nav", False, "/a", None)]
    assert len(ask.rows("assert", "--absent", "marquee", "--true", "--false")) == 2


def test_a_new_selector_is_read_once_and_kept(ask, site):
    ran = ask.run("assert", "--absent", "blink", "-H", "X-Key: 7", "--workers", "0")
    assert ran.code == 1
    assert "again" in ran.err and "'blink'" in ran.err
    assert ask.rows("assert", "--absent", "blink", "--true", code=1) == [("blink", True, "/a", 2)]
    assert [seen.headers["x-key"] for seen in site.seen if seen.path == "/a"] == ["7"]


def test_a_page_that_cannot_be_read_again_fails_under_any_filter(ask, site):
    site.routes["/a"] = answer(404)
    assert ask.rows("assert", "--absent", "video", "--true", "--workers", "0", code=1) == [
        ("video", "idk", "/a", None)
    ]


def test_fixtures_are_checked_with_no_request(ask, site):
    Path("seo.toml").write_text(
        """
        [[page]]
        url = "/"
        meta.description = "Coffee"
        [[page]]
        url = "/old"
        meta = { title = "Page", author = "Ann" }
        [[page]]
        url = "/nowhere"
        """
    )
    rows = ask.rows("assert", "--fixtures", "*.toml", code=1)
    assert [(*row[:3], row[3] and row[3].split(":")[0]) for row in rows] == [
        ("meta.description", False, "/", "fixture-mismatch"),
        ("meta.title", True, "/old", None),
        ("meta.author", False, "/old", "fixture-missing-key"),
        ("meta", False, "/nowhere", "fixture-no-page"),
    ]
    assert site.seen == []


def test_the_crawl_s_own_fixtures_are_listed_without_their_files(site, capsys):
    Path("seo.toml").write_text('[[page]]\nurl = "/"\nmeta.description = "Tea"')
    linkdb.crawl(site.url, workers=0, fixtures=["seo.toml"]).close()
    Path("seo.toml").unlink()
    assert Asker(capsys, site.origin).rows("assert") == [("meta.description", True, "/", None)]


def test_asserting_nothing_is_a_mistake(site, capsys):
    linkdb.crawl(site.url, workers=0).close()
    ask = Asker(capsys)
    assert "--exists" in ask.refusal("assert")
    assert "--exists" in ask.refusal("assert", "--exists", "a[")
    assert "--fixtures" in ask.refusal("assert", "--fixtures", "none/*.toml")


def test_pages_that_a_cap_left_unread_are_noted(site, capsys):
    linkdb.crawl(site.url, workers=0, max_pages=1, exists=["nav"]).close()
    assert "leaves out 1 page" in Asker(capsys).run("assert").err
