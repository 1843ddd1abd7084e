from pathlib import Path

import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.web import answer, moved, page


@pytest.fixture
def site(serve):
    return serve(
        {
            "/robots.txt": answer(body="User-agent: *\nDisallow: /docs/private", content_type="text/plain"),
            "/docs/": page("old", "private", "loop", "/outside", extra='<link rel=stylesheet href="a.css">'),
            "/docs/old": moved("/docs/middle"),
            "/docs/middle": moved("/docs/guide", 302),
            "/docs/guide": page("guide", "gone", "guide#lost", "guide#here", extra="<p id=here><p id=spare>"),
            "/docs/loop": moved("/docs/loop"),
            "/docs/a.css": answer(body="@import 'b.css';", content_type="text/css"),
            "/docs/b.css": answer(body="@import 'a.css';\np{background:url(x.png)}", content_type="text/css"),
            "/outside": page(),
        }
    )


@pytest.fixture
def ask(site, capsys):
    linkdb.crawl(site.url + "docs/", workers=0).close()
    return Asker(capsys, site.origin)


def told(ask, url, topic):
    return [row[1:4] for row in ask.rows("why", url) if row[0] == topic]


def test_the_click_path_goes_through_redirects(ask):
    assert told(ask, "gone", "path") == [
        ("/docs/", 2, 'a target, "to 1" by way of /docs/old'),
        ("/docs/guide", 3, '"to 2"'),
        ("/docs/gone", None, ""),
    ]


def test_the_click_path_ends_among_style_sheets_that_import_each_other(ask):
    assert [row[0] for row in told(ask, "x.png", "path")] == [
        "/docs/",
        "/docs/a.css",
        "/docs/b.css",
        "/docs/x.png",
    ]


def test_the_text_opens_with_the_verdict(ask, site):
    assert ask.run("why", site.url + "docs/gone").out.splitlines()[:2] == [
        "/docs/gone",
        "  broken (http-error): the server answered with an error (status 404)",
    ]


@pytest.mark.parametrize(
    "typed", ["gone", "/gone", "/docs/gone", "./gone", "{site}/docs/gone", "HTTP://{site}/docs/gone"]
)
def test_a_url_may_be_named_in_many_ways(ask, site, typed):
    ((url, _, verdict),) = told(ask, typed.format(site=site.origin.removeprefix("http://")), "verdict")
    assert (url, verdict.split()[0]) == ("/docs/gone", "broken")


def test_hops_are_told_of_any_url_on_the_way(ask):
    chain = [("/docs/old", None, "301"), ("/docs/middle", None, "302"), ("/docs/guide", None, "200")]
    assert told(ask, "old", "hop") == told(ask, "middle", "hop") == chain
    assert "from /docs/old, which is redirect (temporary)" in told(ask, "middle", "verdict")[0][2]
    assert "redirect-loop" in told(ask, "loop", "verdict")[0][2]


def test_links_that_arrive_by_a_redirect_are_listed(ask):
    assert ("/docs/", 2, '"to 1" by way of /docs/old') in told(ask, "guide", "link")


def test_what_was_left_out_names_the_option_that_would_change_it(ask):
    assert "--robots-ignore" in told(ask, "private", "verdict")[0][2]
    assert told(ask, "private", "robots")[0][2].startswith("not allowed")
    assert "--mode site" in told(ask, "/outside", "read")[0][2]


def test_a_fragment_has_its_own_story(ask):
    verdicts = {
        name: told(ask, f"guide#{name}", "verdict")[0][2] for name in ("lost", "here", "spare", "other")
    }
    assert verdicts["lost"].startswith("broken (missing-fragment)")
    assert verdicts["here"].startswith("ok")
    assert verdicts["spare"].endswith("has that anchor")
    assert verdicts["other"].endswith("has no such anchor")
    assert told(ask, "guide#lost", "link") == [("/docs/guide", 4, '"to 3"')]
    assert told(ask, "guide", "fragment") == [
        ("/docs/guide#lost", None, "broken (missing-fragment), in 1 link")
    ]


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("guide", "broken"),
        ("guide#other", "broken"),
        ("guide#spare", "ok"),
        ("guide#top", "ok"),
        ("a.css", "ok"),
    ],
)
def test_a_page_is_not_ok_if_a_fragment_of_it_is_missing(ask, typed, verdict):
    assert ask.rows("why", typed)[0][-1] == verdict


@pytest.mark.parametrize("typed", ["giude", "Guide", "guide/", "https://other.test/docs/guide"])
def test_an_unseen_url_gets_near_matches(ask, typed):
    assert told(ask, typed, "verdict")[0][2].startswith("never seen")
    assert told(ask, typed, "near")[0][0] == "/docs/guide"


def test_a_password_is_not_repeated(ask):
    assert "hunter2" not in ask.run("why", "https://ann:hunter2@other.test/").out


def test_a_file_of_the_folder_may_be_named(capsys):
    Path("dist/a b").mkdir(parents=True)
    Path("dist/index.html").write_text(page("a b/", "a b/index.html"))
    Path("dist/a b/index.html").write_text(page())
    Path("dist/alone").mkdir()
    Path("dist/alone/index.html").write_text(page())
    linkdb.crawl("dist", workers=0).close()
    ask = Asker(capsys, "https://site.invalid")
    assert sorted(row[1] for row in told(ask, "dist/a b/index.html", "link")) == [2, 3]
    assert told(ask, "dist/a b/index.html", "read")[0][2] == 'read for links, titled "Page"'
    assert told(ask, str(Path("dist/alone/index.html").absolute()), "path") == [
        ("/alone/", None, "a file of the folder")
    ]


def test_the_text_is_short_and_inert(serve, capsys):
    site = serve({"/": '<a href="/gone">\x1b[2J</a>' * 25})
    linkdb.crawl(site.url, workers=0).close()
    out = Asker(capsys).run("why", "gone").out
    assert "and 5 more" in out
    assert "\x1b" not in out


def test_a_squashed_twin_s_links_count(serve, capsys):
    site = serve({"/a": page()})
    twin = site.url.replace("http:", "https:") + "a"
    site.routes["/"] = page(twin)
    linkdb.crawl(site.url, workers=0, scheme_squash=True).close()
    assert told(Asker(capsys, site.origin), "a", "link") == [("/", 2, f'"to 1" by way of {twin}')]


def test_what_accept_forgives_says_so(site, capsys):
    linkdb.crawl(site.url + "docs/", workers=0, accept=["404"]).close()
    assert "ok: --accept forgives it (status 404)" in Asker(capsys).run("why", "gone").out
