import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import linkdb
from linkdb.report.diff import compare
from linkdb.store import schema
from tests.support.web import answer, moved, page


@pytest.fixture
def between(serve):
    """Crawls a site, edits it (None deletes a route), crawls it again, and gives the rows with short URLs."""

    def run(routes, edits, *, before=None, links=False, **after):
        site = serve(routes)
        crawl(site.url, "old.db", **before or {})
        site.routes = {path: route for path, route in (routes | edits).items() if route is not None}
        crawl(site.url, "new.db", **after)
        return rows(links=links, strip=site.origin)

    return run


def crawl(target, db, **options):
    linkdb.crawl(target, db=db, workers=0, retries=0, **options).close()


def diff(old="old.db", new="new.db", links=False):
    return compare(Path(old), Path(new), links)


def rows(old="old.db", new="new.db", links=False, strip=""):
    changes = diff(old, new, links).changes()
    return [tuple(cell and cell.replace(strip, "") for cell in change) for change in changes]


def test_each_kind_of_change_is_listed_with_the_newly_broken_first(between):
    old = {
        "/": page("/a", "/b", "/c", "/left", "/kept#part", "/go"),
        "/a": page(),
        "/left": page(),
        "/kept": page(extra="<p id=part><meta name=description content=Before>"),
        "/go": moved("/kept"),
    }
    edits = {
        "/": page("/a", "/b", "/c", "/kept#part", "/go"),
        "/a": None,
        "/b": page(),
        "/kept": page(extra="<meta name=description content=After>"),
        "/go": moved("/b"),
    }
    assert between(old, edits) == [
        ("newly-broken", "/a", None, "ok", "404"),
        ("newly-broken", "/kept", "part", "ok", "missing-fragment"),
        ("fixed", "/b", None, "404", "ok"),
        ("still-broken", "/c", None, "404", "404"),
        ("page-added", "/b", None, "404", "Page"),
        ("page-removed", "/a", None, "Page", "404"),
        ("page-removed", "/left", None, "Page", "not linked"),
        ("anchor-removed", "/kept", "part", None, None),
        ("redirect-changed", "/go", None, "/kept", "/b"),
        ("meta-changed", "/kept", None, "description: Before", "description: After"),
    ]


def test_links_are_compared_by_page_whatever_their_order(between):
    old = {"/": page("/a", "/b", "/a#top"), "/a": page("/", "/b"), "/b": page()}
    assert between(old, {"/": page("/b", "/a", "/b#top"), "/a": page("/b", "/", "/b")}, links=True) == [
        ("link-added", "/b", "top", None, "/"),
        ("link-removed", "/a", "top", "/", None),
    ]


def test_a_broken_link_that_was_taken_out_is_fixed(between):
    assert between({"/": page("/gone", "/#nowhere")}, {"/": page()}) == [
        ("fixed", "/", "nowhere", "missing-fragment", "not linked"),
        ("fixed", "/gone", None, "404", "not linked"),
    ]


DEEP = {"/": page("/a"), "/a": page("/b", extra="<p id=x>"), "/b": page("/gone")}


@pytest.mark.parametrize(
    ("edits", "options"),
    [
        ({}, {"max_pages": 1}),
        ({}, {"max_depth": 0}),
        ({}, {"max_links": 1}),
        ({}, {"exclude": ["/a"]}),
        ({}, {"mode": "page"}),
        ({}, {"ignore_selector": ["a"]}),
        ({"/robots.txt": answer(body="User-agent: *\nDisallow: /a", content_type="text/plain")}, {}),
        ({"/a": answer(401)}, {}),
    ],
)
def test_what_was_left_unread_is_neither_removed_nor_added_nor_fixed(between, edits, options):
    assert between(DEEP, edits, links=True, **options) == [
        ("not-rechecked", "/gone", None, "404", "not reached")
    ]
    assert [row[0] for row in rows("new.db", "old.db", links=True)] == ["newly-broken"]


def test_a_page_that_fails_for_now_hides_what_is_behind_it(between):
    assert [row[:2] for row in between(DEEP, {"/a": answer(503)})] == [
        ("newly-broken", "/a"),
        ("not-rechecked", "/gone"),
    ]


def test_an_exclusion_elsewhere_does_not_hide_a_removed_page(between):
    old = {"/": page("/admin", "/left"), "/admin": page(), "/left": page()}
    assert between(old, {"/": page("/admin")}, exclude=["/admin"]) == [
        ("page-removed", "/left", None, "Page", "not linked")
    ]


@pytest.mark.parametrize(
    ("link", "edits", "options", "change", "now"),
    [
        ("/gone", {}, {"exclude": ["/gone"]}, "not-rechecked", "skipped: excluded"),
        ("/gone", {"/gone": answer(429)}, {}, "not-rechecked", "unverified: rate-limited"),
        ("/gone", {}, {"accept": ["404"]}, "fixed", "accepted: 404"),
        ("/a#x", {}, {"fragments": False}, "not-rechecked", "skipped: no-fragments"),
        ("/a#x", {"/a": page(extra="<p id=x>")}, {}, "fixed", "ok"),
    ],
)
def test_a_link_that_is_still_there_is_fixed_only_if_it_passed(between, link, edits, options, change, now):
    found = between({"/": page(link), "/a": page()}, edits, **options)
    assert [(row[0], row[4]) for row in found if row[3] in ("404", "missing-fragment")] == [(change, now)]


def test_sitemap_entries_are_not_missed_by_a_crawl_with_no_sitemap(serve):
    site = serve({"/": page(), "/orphan": page()})
    Path("map.txt").write_text(f"{site.url}orphan\n{site.url}dead\n")
    crawl(site.url, "old.db", sitemap=["map.txt"])
    crawl(site.url, "bare.db")
    assert [row[:2] for row in rows(new="bare.db", strip=site.origin)] == [("not-rechecked", "/dead")]
    Path("map.txt").write_text(site.url)
    crawl(site.url, "new.db", sitemap=["map.txt"])
    assert [row[:2] for row in rows(strip=site.origin)] == [("fixed", "/dead"), ("page-removed", "/orphan")]


def test_a_redirect_that_changes_kind_is_a_change(between):
    old = {"/": page("/go", "/a"), "/go": moved("/a", 302), "/a": page()}
    assert between(old, {"/go": moved("/a")}) == [
        ("redirect-changed", "/go", None, "/a (temporary)", "/a (permanent)")
    ]


def test_a_section_of_staging_compares_with_production(serve):
    live, staging = serve(), serve()
    for site, root, db in ((live, "/docs/", "old.db"), (staging, "/preview/7/", "new.db")):
        tags = (
            f'<link rel=canonical href="{live.url}docs/"><meta name=self content="{root}a">'
            f'<meta property=og:url content="{site.origin}{root}">'
        )
        site.routes |= {
            root: page("go", "gone", "/outside", extra=tags),
            root + "go": moved(f"{site.origin}{root}a"),
            root + "a": page(),
        }
        crawl(site.origin + root, db, external=False)
    assert [row[:2] for row in rows()] == [
        ("still-broken", staging.url + "outside"),
        ("still-broken", staging.url + "preview/7/gone"),
    ]
    assert diff().notes == [
        f"paths under {live.url}docs/ are compared with those under {staging.url}preview/7/"
    ]


def test_notes_name_another_scope_and_an_incomplete_crawl(between):
    between(DEEP, {}, max_pages=1, exclude=["/private"], extract=["heading=h1"])
    assert diff().notes == [
        "the crawls differ in scope: --exclude was not set, now /private; --max-pages was not set, now 1",
        "the new crawl (new.db) is not complete: 1 unread (max-pages)",
    ]


def test_an_unsealed_file_gives_the_same_changes_and_neither_file_is_changed(between):
    between(DEEP, {"/b": page("/lost")})
    shutil.copy("new.db", "open.db")
    with closing(sqlite3.connect("open.db", isolation_level=None)) as db:
        schema.update(db)
    before = {file: file.read_bytes() for file in Path().glob("*.db*")}
    assert rows(new="open.db", links=True) == rows(links=True) != []
    assert {file: file.read_bytes() for file in Path().glob("*.db*")} == before


def test_a_file_deleted_from_a_folder_is_removed_even_under_a_cap():
    Path("dist").mkdir()
    for name in ("index", "a", "b", "orphan"):
        Path(f"dist/{name}.html").write_text(page())
    crawl("dist", "old.db")
    Path("dist/orphan.html").unlink()
    crawl("dist", "new.db", max_pages=1)
    assert [row[:2] for row in rows()] == [("page-removed", "https://site.invalid/orphan.html")]


def test_anchors_are_not_lost_to_a_crawl_that_checks_no_fragments(between):
    assert between({"/": page("#x", extra="<p id=x>")}, {}, fragments=False) == []
