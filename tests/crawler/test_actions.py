"""A crawl with credentials changes nothing, and stores no token."""

import logging
from pathlib import Path

import pytest

from tests.crawler.contents import article, pages
from tests.support.memory import HOME, OTHER, SITE, Web, after, reply, sitemap, text, to

TOKEN = "7c1f0e55aa93b2d4"
SIGNED_IN = {"header": ["Cookie: session=1"]}


def site(routes):
    return Web({"*": pages(article), **routes})


def stored():
    return b"".join(path.read_bytes() for path in Path().glob("crawl.db*")).decode("latin-1")


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/posts/7/delete">x</a>',
        '<img src="/posts/7/delete">',
        '<iframe src="/posts/7/delete"></iframe>',
        '<link rel="prefetch" href="/posts/7/delete">',
        "<style>a { background: url(/posts/7/delete) }</style>",
        '<a href="/hop">x</a>',
        '<a href="/hop-with-cookie">x</a>',
        '<a href="/stub">x</a>',
    ],
)
def test_an_action_is_never_requested_however_it_is_reached(markup):
    web = site(
        {
            "/": article("Home", "/docs/delete-a-project", body=markup),
            "/hop": to("/posts/7/delete"),
            "/hop-with-cookie": to("/posts/7/delete", Set_Cookie="a=1"),
            "/stub": '<meta http-equiv="refresh" content="0; url=/posts/7/delete">',
        }
    )
    file = web.crawl(robots="ignore", **SIGNED_IN)
    assert not web.asked("/posts/7/delete")
    assert "/docs/delete-a-project" in file.pages
    assert set(file.skips.values()) == {"action"}
    assert file.findings == {}
    assert file.complete


def test_a_sitemap_and_robots_txt_lead_to_no_action():
    web = site({"/map.xml": sitemap("/a", "/posts/7/delete"), "/robots.txt": to("/logout")})
    assert "/a" in web.crawl(sitemap=[SITE + "/map.xml"], **SIGNED_IN).pages
    assert not web.paths() & {"/posts/7/delete", "/logout"}


@pytest.mark.parametrize("attribute", ['data-method="delete"', 'data-turbo-method="post"', 'hx-post="/x"'])
def test_a_link_that_a_script_sends_by_another_method_is_an_action(attribute):
    web = site({"/": article("Home", body=f'<a href="/posts/8" {attribute}>x</a>')})
    assert web.crawl(**SIGNED_IN).rows("select url, reason from links") == [("/posts/8", "action")]
    assert not web.asked("/posts/8")


def test_actions_are_requested_without_credentials_or_when_allowed():
    web = site({"/": article("Home", "/api/delete", "/logout")})
    assert web.crawl().skips == {}
    assert web.crawl(allow=["/api/"], **SIGNED_IN).skips == {"/logout": "action"}
    assert web.asked("/api/delete")


def test_another_site_s_action_is_left_alone_too_since_its_link_may_carry_the_authority():
    web = site({"/": article("Home", OTHER + "/unsubscribe?list=1")})
    assert web.crawl(**SIGNED_IN).skips == {OTHER + "/unsubscribe?list=1": "action"}


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/a?sectok={0}">/a?sectok={0}</a>',
        '<a href="/login?next=%2Fa%3F_wpnonce%3D{0}">x</a>',
        '<a href="/a#access_token={0}">x</a>',
        '<a href="/gone?sig={0}">x</a>',
        '<a href="https://other.test/a?api_key={0}">x</a>',
        '<a href="app://open?token={0}">x</a>',
        '<a href="http://[/?token={0}">x</a>',
        '<a href="/a;jsessionid={0}">x</a>',
        '<a href="/hop">x</a>',
        '<a href="/headers">x</a>',
        '<link rel="stylesheet" href="/a.css">',
        '<link rel="canonical" href="/?token={0}">',
        '<meta property="og:url" content="/?token={0}">',
        '<meta name="csrf-token" content="{0}">',
        '<base href="/?token={0}"><a href="#top">x</a>',
        '<a href="/a?token={0}"><img src="/i.png" alt="/a?token={0}"></a>',
    ],
)
def test_no_token_reaches_the_file_or_the_log(markup, caplog):
    caplog.set_level(logging.DEBUG, "linkdb")
    web = site(
        {
            "/": article("Home", body=markup.format(TOKEN)),
            "/hop": to(f"/b?access_token={TOKEN}#access_token={TOKEN}"),
            "/headers": reply(body=article("H"), Link=f"</c?token={TOKEN}>; rel=canonical"),
            "/a.css": reply(body=f"a {{ background: url(/i?sig={TOKEN}) }}", content_type="text/css"),
            f"/gone?sig={TOKEN}": reply(404),
        }
    )
    web.crawl(**SIGNED_IN)
    assert TOKEN not in stored()
    assert TOKEN not in caplog.text


def test_a_signed_url_is_checked_with_its_real_signature():
    signed = f"{OTHER}/a.png?X-Amz-Signature={TOKEN}"
    web = Web({"/": article("Home", body=f'<img src="{signed}">'), signed: text("")})
    assert web.crawl(**SIGNED_IN).url(OTHER + "/a.png?X-Amz-Signature=hidden") == ("ok", None)


def token_site(name):
    def answer(path):
        if not path.endswith(f"?{name}={TOKEN}"):
            return reply(403)
        return after(1, article(path.partition("?")[0], *(f"/{n}?{name}={TOKEN}" for n in range(5))))

    return Web({"*": pages(answer)})


@pytest.mark.parametrize("name", ["token", "access_token"])
def test_a_site_that_repeats_the_typed_token_is_read(name):
    file = token_site(name).crawl(f"{HOME}?{name}={TOKEN}")
    assert len(file.pages) == 6
    assert TOKEN not in stored()


@pytest.mark.parametrize("name", ["token", "access_token"])
def test_a_resumed_crawl_still_sends_the_typed_token(name):
    web, target = token_site(name), f"{HOME}?{name}={TOKEN}"
    assert len(web.crawl(target, max_pages=2).pages) == 2
    assert len(web.crawl(target, max_pages=9).pages) == 6
