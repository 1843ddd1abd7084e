import gzip
from pathlib import Path

import pytest

import linkdb
from tests.support.memory import HOME, OTHER, SITE, Web, reply, sitemap, text, to
from tests.support.web import page

MAP = SITE + "/map.xml"


def test_entries_are_start_pages_and_dead_ones_are_findings():
    web = Web({"/docs/": page(), "/lone": page("/docs/deep"), "/docs/deep": page(), "/old": to("/docs/new")})
    web.serve({"/docs/new": page(), "/a.pdf": reply(content_type="application/pdf")})
    web.serve({MAP: sitemap("/lone", "/old", "/dead", "/a.pdf")})
    file = web.crawl("/docs/", sitemap=[MAP])
    assert file.rows("select url, depth, in_sitemap from pages order by url") == [
        ("/docs/", 0, 0),
        ("/docs/deep", 1, 0),
        ("/docs/new", 0, 1),
        ("/lone", 0, 1),
    ]
    assert file.findings == {"/dead": ("broken", "http-error"), "/old": ("redirect", "permanent")}
    assert file.skips == {"/a.pdf": "not-html"}


def test_with_no_target_the_hosts_of_the_entries_are_the_site():
    Path("list.txt").write_text(f"\ufeff{SITE}/a\r\n\r\n{OTHER}/b\r\n")
    web = Web({"/a": page("/c", "https://third.test/"), "*": page()})
    assert web.crawl(targets=[], sitemap=["list.txt"]).pages == {"/a", "/c", OTHER + "/b"}
    assert web.crawl(targets=[], sitemap=["list.txt"], mode="page").pages == {"/a", OTHER + "/b"}


def test_with_a_target_an_entry_on_another_site_is_only_checked():
    file = Web({MAP: sitemap(OTHER + "/b"), "*": page()}).crawl(sitemap=[MAP])
    assert (file.pages, file.url(OTHER + "/b")) == ({"/"}, ("ok", None))


def test_an_index_that_lists_itself_ends():
    packed = reply(body=gzip.compress(f"{SITE}/b\n".encode()), content_type="application/gzip")
    web = Web({MAP: sitemap(MAP, "/1.xml", "/2.gz", index=True), "/1.xml": sitemap("/a"), "/2.gz": packed})
    web.serve({"*": page()})
    assert web.crawl(sitemap=[MAP]).pages == {"/", "/a", "/b"}
    assert web.asked(MAP) == ["GET"]


@pytest.mark.parametrize("name", ["/named.xml", "/sitemap.xml", "/sitemap-index.xml", "/sitemap_index.xml"])
@pytest.mark.parametrize("robots", ["obey", "ignore"])
def test_auto_looks_in_robots_txt_and_under_the_usual_names(name, robots):
    web = Web({"/robots.txt": text(f"Sitemap: {SITE}/named.xml"), name: sitemap("/a"), "*": page()})
    assert web.crawl(sitemap=["auto"], robots=robots).pages == {"/", "/a"}


def test_auto_names_all_that_it_tried():
    with pytest.raises(linkdb.LinkdbError, match=r"robots.txt.*sitemap.xml.*sitemap-index.*sitemap_index"):
        Web({"/": page()}).crawl(sitemap=["auto"])


@pytest.mark.parametrize(
    "route",
    [
        reply(404),
        page(),
        reply(body="<urlset><url><loc>", content_type="text/xml"),
        sitemap("/x", index=True),
    ],
    ids=["missing", "a page", "cut short", "a missing part"],
)
def test_a_sitemap_that_cannot_be_read_is_an_error_that_leaves_no_file(route):
    with pytest.raises(linkdb.LinkdbError, match=r"map\.xml"):
        Web({"/": page(), MAP: route}).crawl(sitemap=[MAP])
    assert not list(Path().iterdir())


def test_entries_are_remapped_excluded_and_capped_like_links():
    web = Web({MAP: sitemap(*(f"https://live.test/{name}" for name in "abc")), "*": page()})
    file = web.crawl(sitemap=[MAP], remap=[f"https://live.test/={HOME}"], exclude=["/a"], max_pages=2)
    assert (file.pages, file.skips) == ({"/", "/b"}, {"/a": "excluded", "/c": "max-pages"})


def test_a_crawl_of_a_sitemap_in_which_no_page_can_be_read_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="no page was read"):
        Web({MAP: sitemap("/dead")}).crawl(targets=[], sitemap=[MAP])


def test_a_host_that_only_keeps_the_sitemaps_is_another_site():
    index, first, second = (f"{OTHER}/{name}.xml" for name in ("index", "1", "2"))
    web = Web({index: sitemap(first, second, index=True), first: sitemap("/a"), second: sitemap("/b")})
    web.serve({"/a": page(OTHER + "/down"), "/b": page(), OTHER + "/down": reply(500)})
    file = web.crawl(targets=[], sitemap=[index])
    assert (file.pages, file.findings) == ({"/a", "/b"}, {OTHER + "/down": ("unverified", "http-error")})
    file = web.crawl(targets=[], sitemap=[index], external=False)
    assert (file.pages, file.skips) == ({"/a", "/b"}, {OTHER + "/down": "external"})
