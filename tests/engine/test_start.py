"""Crawls of a folder."""

from pathlib import Path

import pytest

import linkdb
from tests.support.memory import SITE, Stored, Web
from tests.support.web import page

BASE = SITE + "/v2/"


def crawl(files, web=None, **options):
    for name, content in files.items():
        Path("dist", name).parent.mkdir(parents=True, exist_ok=True)
        Path("dist", name).write_text(content)
    linkdb.crawl("dist", fetcher=web or Web(), **{"base_url": BASE} | options).close()
    return Stored(origin=BASE)


def test_every_file_is_a_start_page_and_is_read_once():
    files = {"index.html": page("a", "a/", "a/index.html#x", "a/?q"), "a/index.html": page("gone")}
    file = crawl(files | {"lone page.html": page(), "robots.txt": "User-agent: *\nDisallow: /"})
    assert sorted(file.rows("select url, depth, file from pages")) == [
        ("", 0, "dist/index.html"),
        ("a/", 0, "dist/a/index.html"),
        ("lone%20page.html", 0, "dist/lone page.html"),
    ]
    broken = file.rows("select url, times_found from findings where verdict = 'broken' order by url")
    assert (broken, file.complete) == ([("a/gone", 1), ("a/index.html", 1)], True)


def test_only_what_lies_outside_the_base_url_is_requested():
    web = Web({"*": page("/deeper")})
    file = crawl({"index.html": page(BASE + "gone", "../v1/")}, web)
    assert (web.paths(), set(file.findings)) == ({"/v1/"}, {"gone"})


@pytest.mark.parametrize(
    ("canonical", "base"), [(BASE + "index.html", BASE), ("file:///x/", "https://site.invalid/")]
)
def test_the_base_url_is_where_the_front_page_says_it_lives(canonical, base):
    crawl({"index.html": f'<link rel=canonical href="{canonical}">'}, base_url=None)
    assert Stored(origin="").pages == {base}


def test_clean_urls_find_a_file_without_its_extension():
    files = {"index.html": page("a#x"), "a.html": "<p id=x>"}
    assert set(crawl(files).findings) == {"a"}
    assert crawl(files, clean_urls=True).findings == {}


def test_a_capped_crawl_of_a_folder_goes_on():
    files = {f"{name}.html": page("c.html#x", "gone") for name in "abc"}
    assert crawl(files, max_pages=1).pages == {"a.html"}
    resumed = crawl(files, max_pages=9)
    assert len(resumed.stops) == 2
    assert resumed.everything() == crawl(files, restart=True).everything()


def test_a_folder_with_no_page_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="no HTML file"):
        crawl({"notes.txt": ""})
