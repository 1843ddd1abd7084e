"""Built folders, whose links should fare as they will once published."""

import itertools
import os

from tests.support.web import page

GONE = "broken http-error"


def test_a_clean_url_with_a_dot_gains_an_extension_and_loses_none(write, crawl):
    write({"dist/index.html": page("v1.2", "a.b", "N. C. Co."), "dist/a.html": ""})
    write({"dist/v1.2.html": "", "dist/N. C. Co..html": ""})
    assert crawl("dist", clean_urls=True).verdicts == {"/v1.2": "ok", "/a.b": GONE, "/N.%20C.%20Co.": "ok"}


def test_a_folder_named_without_its_slash_keeps_its_query_and_has_its_anchors(write, crawl):
    write(
        {"dist/index.html": page("shop?item=1", "shop#pay", "shop#no"), "dist/shop/index.html": "<p id=pay>"}
    )
    assert crawl("dist").verdicts == {
        "/shop?item=1": "redirect permanent",
        "/shop#pay": "redirect permanent",
        "/shop#no": "broken missing-fragment",
    }


def test_a_hash_is_a_fragment_unless_it_is_escaped(write, crawl):
    write({"dist/index.html": page("#a", "/C%23.html#b", extra="<p id=a>"), "dist/C#.html": "<p id=b>"})
    assert crawl("dist").verdicts == {"/#a": "ok", "/C%23.html#b": "ok"}


def test_a_link_above_the_root_stays_in_the_folder(write, crawl):
    write({"dist/index.html": page("../a.css", "../b.css"), "dist/a.css": "", "b.css": ""})
    assert crawl("dist").verdicts == {"/a.css": "ok", "/b.css": GONE}


def test_a_folder_made_of_symbolic_links_is_read_whole(write, crawl):
    write({"store/index.html": page("api/#a"), "api/index.html": "<p id=a>", "api/orphan.html": page("gone")})
    os.mkdir("dist")
    os.symlink("../store/index.html", "dist/index.html")
    os.symlink("../api", "dist/api")
    assert crawl("dist").verdicts == {"/api/#a": "ok", "/api/gone": GONE}


def test_folders_that_all_link_to_each_other_are_not_walked_in_every_order(write, crawl):
    names = "abcdef"
    write({f"dist/{name}/index.html": page() for name in names})
    for here, there in itertools.permutations(names, 2):
        os.symlink(f"../{there}", f"dist/{here}/{there}")
    pages = crawl("dist").pages
    assert {f"/{name}/" for name in names} <= pages
    assert len(pages) <= len(names) ** 2


def test_a_sheet_that_imports_itself_through_a_loop_ends(write, crawl):
    write({"dist/index.html": "<link rel=stylesheet href=a.css>", "dist/a.css": "@import 'self/a.css';"})
    os.symlink(".", "dist/self")
    assert set(crawl("dist").verdicts) == {"/a.css", "/self/a.css", "/self/self/a.css"}
