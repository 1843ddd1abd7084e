"""Parts of a site that never end, and the honest sites that look like them."""

from datetime import date, timedelta

import pytest

from tests.crawler.contents import article, pages
from tests.support.memory import SITE, Web, reply

NOFOLLOW = '<meta name="robots" content="noindex,nofollow">'
GONE = {"/gone": ("broken", "http-error")}


def calendar(path):
    day = date.fromisoformat(path.split("/")[2])
    links = [f"/cal/{day + timedelta(step)}/" for step in (-30, -1, 1, 30)]
    return article("Events", *links, body=f"<h2>{day:%A %d %B %Y}</h2>")


def test_a_calendar_ends_and_the_rest_of_the_site_is_checked():
    web = Web({"/": article("Home", "/cal/2026-05-01/", "/gone"), "/gone": reply(404), "*": pages(calendar)})
    file = web.crawl()
    assert file.findings == GONE
    assert set(file.skips.values()) == {"trap"}
    assert not file.complete
    assert len(web.seen) < 1000


def test_a_dated_archive_is_read_to_its_end():
    days = [f"/news/{date(2020, 1, 1) + timedelta(n):%Y/%m/%d}/" for n in range(700)]
    routes = {day: article(day, following) for day, following in zip(days, [*days[1:], "/gone"], strict=True)}
    assert Web({"/": article("Home", days[0]), **routes}).crawl().findings == GONE


def test_a_listing_that_offers_a_next_page_for_ever_ends_at_its_second_empty_page():
    def listing(path):
        number = int(path.partition("=")[2] or 1)
        return article(f"Items {number}" if number <= 50 else "No items", f"/?page={number + 1}")

    file = Web({"*": pages(listing)}).crawl()
    assert file.skips == {"/?page=52": "repeated"}


@pytest.mark.parametrize("says_so", [{"head": NOFOLLOW}, {"X_Robots_Tag": "nofollow"}])
def test_a_tool_page_is_checked_but_its_links_are_not(says_so):
    tool = article("History", "/only-in-an-old-revision", head=says_so.get("head", ""), body='<p id="a">')
    web = Web({"/": article("Home", "/w?do=history#a", "/a"), "/a": article("A", "/gone", head=NOFOLLOW)})
    web.serve({"/w?do=history": reply(body=tool, X_Robots_Tag=says_so.get("X_Robots_Tag"))})
    file = web.crawl()
    assert file.findings == GONE
    assert file.skips == {"/w?do=history": "nofollow"}
    assert "/only-in-an-old-revision" in web.crawl(allow=["do=history"]).findings


@pytest.mark.parametrize("first_run", [{}, {"max_pages": 1}])
def test_a_staging_site_that_says_nofollow_throughout_is_read(first_run):
    web = Web({"/": article("Home", "/?p=1", head=NOFOLLOW), "/?p=1": article("One", "/gone", head=NOFOLLOW)})
    web.crawl(**first_run)
    assert web.crawl(max_pages=9).findings == GONE


def test_a_page_with_the_same_text_and_a_new_link_is_followed():
    web = Web({"/": article("Home", "/a?v=1", "/a?v=2"), "/b": article("B")})
    web.serve({"/a?v=1": article("A", "/b"), "/a?v=2": article("A", "/gone")})
    assert web.crawl().findings == GONE


def test_allow_lifts_a_trap():
    web = Web({"/": article("Home", "/x/x/x/x/x/"), SITE + "/x/x/x/x/x/": article("X", "/gone")})
    assert web.crawl().skips == {"/x/x/x/x/x/": "trap"}
    assert web.crawl(allow=["/x/"]).findings == GONE


def test_a_series_that_ends_only_at_the_default_depth_is_named():
    def listing(path):
        return article(path, f"/list/{int(path.rpartition('/')[2] or 0) + 1}")

    web = Web({"*": pages(listing)})
    assert "--exclude '/list/*'" in str(web.crawl().rows("select * from _note"))
    assert "--exclude" not in str(web.crawl(max_depth=3, db="shallow.db").rows("select * from _note"))
