"""How a crawl begins: what it may replace, and what it says when it cannot."""

from pathlib import Path

import pytest

import linkdb
from tests.support.memory import HOME, OTHER, SITE, Stored, Web, fails, reply, sitemap, text
from tests.support.web import page

MAP = SITE + "/map.xml"


def test_a_crawl_that_reads_no_page_leaves_the_old_one_in_place():
    web = Web({"/": page(), "/map.xml": sitemap("/gone")})
    before = web.crawl().everything()
    with pytest.raises(linkdb.LinkdbError, match="no page was read"):
        web.crawl(targets=[], sitemap=[MAP], overwrite=True)
    assert Stored().everything() == before
    assert [path.name for path in Path().iterdir()] == ["crawl.db"]


def test_copies_that_a_user_keeps_beside_the_file_are_left_alone():
    copies = [Path(f"crawl.db-{suffix}") for suffix in ("old", "new", "lock")]
    for copy in copies:
        copy.write_text("mine")
    web = Web({"/": page()})
    web.crawl()
    web.crawl(overwrite=True)
    assert [copy.read_text() for copy in copies] == ["mine"] * 3


def test_a_sitemap_of_another_site_gets_a_note():
    Web({"/": page(), "/map.xml": sitemap(OTHER + "/a"), "*": page()}).crawl(sitemap=[MAP])
    with linkdb.open() as crawl:
        assert any(f"--remap {OTHER}={SITE}" in note for note in crawl.notes)


def test_a_sitemap_entry_is_no_trap_under_a_cap():
    web = Web({"/": page("/c/c/c/c/c"), "/map.xml": sitemap("/c/c/c/c/c"), "*": page()})
    assert web.crawl(sitemap=[MAP], max_links=9).pages == {"/", "/c/c/c/c/c"}


def test_passwords_and_addresses_in_robots_txt_and_sitemaps_are_not_stored():
    listed = "<urlset><url><loc>/</loc></url><url><loc>mailto:bob@example.com</loc></url></urlset>"
    web = Web({"/": page(), "/robots.txt": text("Sitemap: https://u:hush@site.test/map.xml")})
    web.serve({"/map.xml": reply(body=listed, content_type="application/xml")})
    assert web.crawl(sitemap=["auto"]).url("/", "in_sitemap") == (1,)
    assert not [secret for secret in (b"hush", b"bob@") if secret in Path("crawl.db").read_bytes()]


def test_a_remap_into_its_own_prefix_is_applied_once():
    web = Web({"/v2/": page("a", "/b"), "/v2/a": page(), "/v2/b": page()})
    assert web.crawl(remap=[f"{HOME}={HOME}v2/"]).pages == {"/v2/", "/v2/a", "/v2/b"}


def test_a_wrong_password_is_not_told_to_give_one():
    with pytest.raises(linkdb.LinkdbError, match="401: sign in again, and check the password"):
        Web({"/": reply(401)}).crawl("https://al:bad@site.test/")


def test_the_first_crawl_may_name_its_own_file_to_reuse():
    assert Web({"/": page()}).crawl(reuse="crawl.db").pages == {"/"}


def test_a_young_success_spares_its_host_even_robots_txt():
    web = Web({"/": page(OTHER + "/a"), OTHER + "/a": page()})
    before = web.crawl().everything()
    web.serve({OTHER + "/robots.txt": fails("connection")})
    assert web.crawl(reuse="crawl.db").everything() == before
    assert web.asked(OTHER + "/robots.txt") == []


@pytest.mark.parametrize("script", ["location = '/new' + location.hash", ""])
def test_an_anchor_is_looked_for_where_a_stub_leads(script):
    stub = f'<meta http-equiv=refresh content="0; url=/new"><script>{script}</script>'
    file = Web({"/": page("/old#a", "/old#b"), "/old": stub, "/new": "<p id=a>"}).crawl()
    assert file.findings == {"/old": ("redirect", "permanent"), "/old#b": ("broken", "missing-fragment")}


def test_a_listed_sitemap_that_is_down_is_not_passed_over():
    robots = text(f"Sitemap: {MAP}\nSitemap: {SITE}/more.xml")
    web = Web({"/": page(), "/robots.txt": robots, "/map.xml": sitemap("/"), "/more.xml": reply(500)})
    with pytest.raises(linkdb.LinkdbError, match=r"more\.xml: the server answered 500"):
        web.crawl(sitemap=["auto"])


def test_a_predicate_is_not_dropped_when_the_target_is_taken_from_the_file():
    web = Web({"/": page("/x")})
    web.crawl(exclude=[lambda url: "/x" in url])
    with pytest.raises(linkdb.LinkdbError, match="--exclude"):
        web.crawl(targets=[])
