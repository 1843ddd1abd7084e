"""The order of a crawl, and the bounds on what it holds in memory."""

from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb.crawler import frontier
from tests.crawler import test_properties as properties
from tests.crawler.contents import article
from tests.support.memory import OTHER, SITE, Stored, Web, after, reply, sitemap, to
from tests.support.sites import caps, paces, sites
from tests.support.web import page


def small_memory(entries, links):
    return patch.multiple(
        frontier, MAX_ENTRIES_IN_MEMORY=entries, MAX_REMEMBERED_LINKS=links, _ENTRIES_PER_LOAD=entries
    )


def tangled():
    def node(n):
        near = (f"/{(n * step + 1) % 60}" for step in (1, 7, 11))
        return page(
            *near, f"/hop{n % 9}", f"/gone{n % 5}", f"/{n // 2}#x", f"{OTHER}/{n % 20}", extra="<p id=x>"
        )

    pages = {f"/{n}": after(n % 3 / 10, node(n)) for n in range(60)}
    hops = {f"/hop{n}": to(f"/{n * 6}") for n in range(9)}
    return Web({"/": page(*(f"/{n}" for n in range(0, 60, 4))), **pages, **hops, OTHER + "/3": page()})


@pytest.mark.parametrize(("entries", "links"), [(3, 1000), (1000, 4), (1, 1)])
def test_a_frontier_that_outgrows_its_memory_gives_the_same_crawl_in_the_same_requests(entries, links):
    small, large = tangled(), tangled()
    with small_memory(entries, links):
        file = small.crawl()
    assert len(file.pages) == 61
    assert file.everything() == large.crawl(db="whole.db").everything()
    assert Counter(seen.url for seen in small.seen) == Counter(seen.url for seen in large.seen)


def test_a_frontier_that_is_in_the_file_still_keeps_every_connection_busy():
    web = Web({"/": page(*(f"/{n}" for n in range(80))), "*": after(1, page())})
    with small_memory(2, 2):
        web.crawl()
    assert web.seen[-1].at < 11


@properties.some
@given(sites(), caps(), paces(), st.integers(1, 3), st.integers(1, 6), st.integers(1, 40))
def test_a_random_site_is_crawled_and_resumed_alike_in_little_memory(
    site, limits, pace, entries, links, tenths
):
    with properties.new_folder():
        with small_memory(entries, links):
            properties.crawl(site, pace, cancel_after=tenths / 10, **limits)
            properties.crawl(site, pace, **limits)
        properties.assert_same(Stored(), properties.crawl(site, db="whole.db", **limits))


def test_a_link_is_not_confused_with_a_redirect_to_the_same_text():
    with_id = "/a;jsessionid=0123456789ABCDEF0123456789ABCDEF"
    web = Web({"/": page("/a"), "/a": to(with_id, 302), with_id: article("a", with_id, "/b")})
    web.serve({"/b": article("b", with_id)})
    assert web.crawl().column("select url from links where href like '/a;%'") == ["/a", "/a"]


def test_a_link_is_not_confused_with_another_that_was_remapped_to_the_same_text():
    web = Web({"/": page("/a/1", "/z", "/b/1", "/p"), "/p": page("/b/1"), "*": page()})
    file = web.crawl(remap=[f"{SITE}/a/={SITE}/b/", f"{SITE}/b/={SITE}/c/"])
    assert file.column("select url from links where href = '/b/1'") == ["/c/1", "/c/1"]


def test_no_level_waits_for_a_slow_page():
    ladder = {f"/{n}": after(0.1, page(f"/{n + 1}", f"/slow{n}")) for n in range(5)}
    web = Web({"/": page("/0"), **ladder, "/5": page(), "*": after(10, page())})
    web.crawl()
    assert web.requests("/5")[0].at < 1


@pytest.mark.parametrize("options", [{}, {"max_depth": 3}, {"max_pages": 100}])
def test_a_short_path_through_a_slow_page_still_decides_the_depth(options):
    web = Web({"/": page("/1", "/slow"), "/1": page("/2"), "/2": page("/3"), "/3": page("/deep")})
    web.serve({"/slow": after(10, page("/deep")), "/deep": page("/deeper"), "/deeper": page()})
    depths = dict(web.crawl(**options).rows("select url, depth from pages"))
    assert depths["/deep"] == 2
    assert depths["/deeper"] == 3


def test_clicks_count_hyperlinks_from_the_target_even_for_pages_in_a_sitemap():
    web = Web({"/": page("/hop", extra='<link rel="next" href="/next">'), "/hop": to("/a"), "/a": page("/b")})
    web.serve({"/map.xml": sitemap("/a", "/b", "/orphan"), "/orphan": page("/beyond"), "*": page()})
    file = web.crawl(sitemap=[SITE + "/map.xml"])
    clicks = dict(file.rows("select url, clicks from pages"))
    assert clicks == {"/": 0, "/a": 1, "/b": 2, "/next": None, "/orphan": None, "/beyond": None}
    assert file.column("select depth from pages where url like '%/b'") == [0]


@pytest.mark.parametrize(
    ("route", "pages"),
    [(to("/three.js/"), {"/three.js/", "/three.js/docs"}), (page("/other"), {"/three.js", "/other"})],
    ids=["folder", "file"],
)
def test_a_target_with_a_dot_in_its_name_is_a_folder_if_it_leads_into_one(route, pages):
    web = Web({"/three.js": route, "/three.js/": page("docs", "/other"), "*": reply(body=page())})
    assert web.crawl("/three.js").pages == pages
