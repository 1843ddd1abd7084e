"""A URL longer than servers accept is stored cut, and is never requested."""

from pathlib import Path

import pytest

import linkdb
from linkdb import urls
from tests.support.memory import OTHER, SITE, Web, sitemap, to
from tests.support.web import page

LONG = "x" * urls.MAX_LENGTH
SECRET = "0123456789ABCDEF0123456789ABCDEF"


def asked_for_it(web):
    return [seen.url[:40] for seen in web.seen if "xxxx" in seen.url]


def assert_skipped_and_cut(web, **options):
    file = web.crawl(**options)
    assert set(file.skips.values()) == {"url-too-long"}
    assert file.findings == {}
    assert not file.complete
    assert asked_for_it(web) == []
    assert b"x" * 1000 not in Path("crawl.db").read_bytes()


def test_a_url_at_the_limit_is_checked():
    url = (SITE + "/" + LONG)[: urls.MAX_LENGTH]
    assert Web({"/": page(url)}).crawl().url(url) == ("broken", "http-error")


@pytest.mark.parametrize(
    "routes",
    [
        {"/": page(f"/{LONG}")},
        {"/": page(f"{OTHER}/?{LONG}#top")},
        {"/": page("a", extra=f'<base href="/{LONG}/">')},
        {"/": page("/hop"), "/hop": to(f"/{LONG}")},
        {"/": page("/hop"), "/hop": to(f"/{LONG}", Set_Cookie="a=1")},
    ],
    ids=["link", "other site", "base", "redirect", "redirect with a cookie"],
)
def test_a_longer_one_is_skipped(routes):
    assert_skipped_and_cut(Web(routes))


@pytest.mark.parametrize(
    ("href", "options"),
    [
        (f"{OTHER}/{LONG}", {"remap": [f"{OTHER}/={SITE}/"]}),
        (f"/a;jsessionid={SECRET}?{LONG}", {}),
        (f"/a?access_token={SECRET}&{LONG}", {"header": ["Authorization: Bearer abc"]}),
    ],
    ids=["remap", "session id", "token"],
)
def test_it_stays_skipped_when_its_start_is_rewritten(href, options):
    assert_skipped_and_cut(Web({"/": page(href)}), **options)


def test_a_sitemap_entry_in_another_scheme_is_cut():
    web = Web({"/": page(), "/map.xml": sitemap("/", f"ftp://site.test/{LONG}")})
    (skipped,) = web.crawl(sitemap=[SITE + "/map.xml"]).skips
    assert urls.is_cut(skipped)


def test_a_sitemap_entry_is_skipped_too():
    web = Web({"/": page(), "/map.xml": sitemap("/", f"/{LONG}")})
    assert_skipped_and_cut(web, sitemap=[SITE + "/map.xml"])


@pytest.mark.parametrize("path", ["/", "/map.xml"])
def test_a_target_or_sitemap_that_redirects_to_one_is_a_short_error(path):
    web = Web({"/": page(), path: to(f"/{LONG}")})
    with pytest.raises(linkdb.LinkdbError, match="longer than servers accept") as raised:
        web.crawl(sitemap=[SITE + "/map.xml"])
    assert len(str(raised.value)) < 500
    assert asked_for_it(web) == []


def test_robots_txt_that_redirects_to_one_has_no_rules():
    web = Web({"/": page(), "/robots.txt": to(f"/{LONG}")})
    assert web.crawl().complete
    assert asked_for_it(web) == []


def test_a_page_whose_links_resolve_to_far_more_than_its_size_is_not_read():
    swollen = page(*range(2000), extra=f'<base href="/{LONG[:30_000]}/">')
    web = Web({"/": page("/swollen"), "/swollen": swollen})
    file = web.crawl()
    assert file.skips == {"/swollen": "unreadable"}
    assert not file.complete
    assert Path("crawl.db").stat().st_size < 2_000_000
