"""Markup from which checkers have taken links that are not there, or missed some that are."""

import pytest

from tests.support.web import answer, page

GONE = "broken http-error"


@pytest.mark.parametrize(
    ("markup", "paths"),
    [
        pytest.param("<pre><code></code></pre><a href=/a>x</a>", "/a", id="after-a-code-block"),
        pytest.param("<pre><a href=/a rel=noopener>x</a> <a href=/b>y</a></pre>", "/a /b", id="inside-pre"),
        pytest.param("<script src=/a.js integrity=sha384-x+y/z= defer></script>", "/a.js", id="minified"),
        pytest.param("<IMG srcSet='/a.png 300w,/b.png 600w'>", "/a.png /b.png", id="srcset-without-spaces"),
        pytest.param("<img srcset='/i?t=a,%20b 2x'>", "/i?t=a,%20b", id="comma-in-a-srcset-query"),
        pytest.param("<p style='background:url(&quot;/a&quot;),url(/b)'>", "/a /b", id="background-layers"),
        pytest.param("<meta http-equiv=refresh content=\"0;URL='/a?b;c' x\">", "/a?b;c", id="quoted-refresh"),
        pytest.param("<link rel=stylesheet disabled href=/dark.css>", "/dark.css", id="switchable-sheet"),
        pytest.param("<a href='/s?a=1&copy=2&amp;b=3'>x</a>", "/s?a=1&copy=2&b=3", id="bare-ampersand"),
        pytest.param("<a href='\n  /a\n\tb \n'>x</a>", "/ab", id="href-wrapped-over-lines"),
        pytest.param("<meta property=og:site_name content=Bank.example><a href=/a>", "/a", id="site-name"),
        pytest.param("<style>@font-face{src:url(/f.eot?#iefix)}</style>", "/f.eot?#iefix", id="font-hack"),
    ],
)
def test_exactly_the_links_of_the_markup_are_found(serve, crawl, markup, paths):
    assert crawl(serve({"/": markup})).verdicts == dict.fromkeys(paths.split(), GONE)


def test_no_part_of_a_data_url_is_requested(serve, crawl):
    server = serve(
        {
            "/": "<source srcset='data:image/svg+xml;charset=UTF-8,%3Csvg%20a%3E'>"
            "<img src='data:image/svg+xml, <svg width=\"1\"/>'>"
            "<style>a{background:url(\"data:image/svg+xml,<g fill='url(/x)'/>\")}</style>"
        }
    )
    assert crawl(server).verdicts == {"data:": "skipped scheme"}
    assert [seen.path for seen in server.seen] == ["/robots.txt", "/"]


@pytest.mark.parametrize(
    ("href", "sent"),
    [
        pytest.param("/Build Your Rig/a.html", "/Build%20Your%20Rig/a.html", id="spaces-in-a-path"),
        pytest.param("/css?family=A:100, 200|B", "/css?family=A:100,%20200|B", id="space-and-bar-in-a-query"),
        pytest.param("/a//b", "/a//b", id="double-slash"),
        pytest.param(";view=1?a:b=:0::", "/;view=1?a:b=:0::", id="leading-semicolon"),
        pytest.param("/User%3A%24dude", "/User%3A%24dude", id="escaped-punctuation"),
        pytest.param("/it's/’", "/it's/%E2%80%99", id="apostrophes"),
        pytest.param("/100%/%zz", "/100%/%zz", id="percent-that-escapes-nothing"),
        pytest.param("/" + "a" * 20_000, "/" + "a" * 20_000, id="very-long"),
    ],
)
def test_an_address_is_sent_as_a_browser_sends_it(serve, crawl, href, sent):
    server = serve({"/": page(href), "/robots.txt": "User-agent: *\nDisallow: /no", sent: page()})
    assert crawl(server).verdicts == {sent: "ok"}


@pytest.mark.parametrize("name", ["under_score", "xn--ls8h", "-dash-"])
def test_a_host_name_that_only_browsers_take_is_asked(serve, crawl, name):
    other = serve({"/": page()})
    url = other.url.replace("127.0.0.1", f"{name}.localhost")
    assert crawl(serve({"/": page(url)})).verdicts == {url: "ok"}
    assert other.seen[-1].headers["host"].startswith(f"{name}.localhost:")


@pytest.mark.parametrize(
    ("name", "fragment"),
    [
        ("tangent%3A-x", "tangent%3A-x"),
        ("it’s", "it%e2%80%99s"),
        ("method.detail", "method.detail"),
        ("docs/rev-parse.txt---verify", "docs/rev-parse.txt---verify"),
        ("&lt;init&gt;(int[],a.B...)", "%3Cinit%3E(int%5B%5D,a.B...)"),
        ("x", ":~:text=a%20b,c"),
    ],
)
def test_a_fragment_with_punctuation_finds_its_anchor(serve, crawl, name, fragment):
    server = serve({"/": page(f"/a#{fragment}", "/a#other"), "/a": f'<a name="{name}"></a>'})
    assert crawl(server).verdicts == {f"/a#{fragment}": "ok", "/a#other": "broken missing-fragment"}


def test_an_icon_must_be_in_the_page_that_uses_it(serve, crawl):
    server = serve({"/": "<svg><symbol id=tick /><use href=#tick /><use xlink:href=#tikc /></svg>"})
    assert crawl(server).verdicts == {"/#tick": "ok", "/#tikc": "broken missing-fragment"}


@pytest.mark.parametrize(
    "markup", ["<base href=/elsewhere/>{}", "<template>{}</template>", "<iframe srcdoc='{}'></iframe>"]
)
def test_an_icon_is_not_looked_for_in_another_document(serve, crawl, markup):
    server = serve({"/": page("/", extra=markup.format("<svg><symbol id=tick /><use href=#tick /></svg>"))})
    assert crawl(server).verdicts == {"/": "ok"}


def test_an_icon_in_a_sprite_file_must_be_in_that_file(serve, crawl):
    sprite = answer(body="<svg><symbol id='x'/></svg>", content_type="image/svg+xml")
    server = serve(
        {"/": "<svg><use href=/a.svg#x /><use href=/a.svg#y /><use href=/b.svg#x /></svg>", "/a.svg": sprite}
    )
    assert crawl(server).verdicts == {
        "/a.svg#x": "ok",
        "/a.svg#y": "broken missing-fragment",
        "/b.svg#x": GONE,
    }


@pytest.mark.parametrize(("keep", "stored"), [(False, []), (True, ["ann@example.com"])])
def test_a_contact_in_a_meta_tag_is_stored_only_on_request(serve, crawl, keep, stored):
    server = serve({"/": "<meta name=reply-to content=ann@example.com><meta name=csrf-token content=s>"})
    assert [row["value"] for row in crawl(server, keep_contacts=keep).query("select * from meta")] == stored
