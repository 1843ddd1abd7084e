"""A diff tells a change from the same thing at another address, or with another cause."""

from pathlib import Path
from urllib.parse import quote

import pytest

import linkdb
from linkdb.report.diff import compare
from tests.support.web import answer, moved, page

PDF = answer(body="%PDF", content_type="application/pdf")


def crawl(db, *targets, **options):
    linkdb.crawl(*targets, db=db, workers=0, retries=0, **options).close()


def rows(strip=""):
    changes = compare(Path("old.db"), Path("new.db")).changes()
    return [tuple(cell and cell.replace(strip, "") for cell in change) for change in changes]


@pytest.fixture
def between(serve):
    def run(old, new, **options):
        site = serve(old)
        crawl("old.db", site.url)
        site.routes = new
        crawl("new.db", site.url, **options)
        return rows(site.origin)

    return run


def test_a_site_that_names_its_own_origin_is_the_same_on_another(serve):
    for db in ("old.db", "new.db"):
        site = serve()
        share = f"https://social.invalid/?u={quote(site.url, safe='')}"
        image = f'<meta name=image content="{site.url.removeprefix("http:")}i.png">'
        site.routes = {
            "/": page(f"/share?u={quote(site.url, safe='')}", share, "/account", extra=image),
            "/account": moved(f"/help?from={site.url}account", 302),
            f"/help?from={site.url}account": page(),
        }
        crawl(db, site.url, external=False)
    changes = compare(Path("old.db"), Path("new.db"), links=True).changes()
    assert [change.change for change in changes] == ["still-broken"]
    with linkdb.open("new.db", baseline="old.db") as judged:
        assert judged.exit_code == 0


@pytest.mark.parametrize("origins", [1, 2])
def test_old_faults_stay_old_with_two_targets(serve, origins):
    routes = {"/docs/": page("gone"), "/blog/": page("lost")}
    for db in ("old.db", "new.db"):
        sites = [serve(routes) for _ in range(origins)]
        crawl(db, sites[0].url + "docs/", sites[-1].url + "blog/")
    assert [row[0] for row in rows()] == ["still-broken", "still-broken"]


def broken(rows):
    return [row for row in rows if row[0] in ("newly-broken", "still-broken", "fixed")]


def test_a_link_whose_page_came_without_its_anchor_is_still_broken(between):
    found = between({"/": page("/a#x")}, {"/": page("/a#x"), "/a": page()})
    assert broken(found) == [("still-broken", "/a", "x", "404", "missing-fragment")]


def test_a_link_that_lacked_its_anchor_and_now_its_page_is_still_broken(between):
    found = between({"/": page("/a#x"), "/a": page()}, {"/": page("/a#x")})
    assert broken(found) == [("still-broken", "/a", None, "missing-fragment", "404")]


def test_links_that_did_change_are_told_from_those_that_stayed_broken(between):
    without, with_page = {"/": page("/a", "/a#x")}, {"/": page("/a", "/a#x"), "/a": page()}
    assert broken(between(without, with_page)) == [
        ("fixed", "/a", None, "404", "ok"),
        ("still-broken", "/a", "x", "404", "missing-fragment"),
    ]
    assert broken(between(with_page, without)) == [
        ("newly-broken", "/a", None, "ok", "404"),
        ("still-broken", "/a", "x", "missing-fragment", "404"),
    ]


def test_the_faults_of_a_renamed_page_are_still_broken(between):
    tea = page("missing.png", "#nowhere", extra="<h1>Tea</h1>").replace("Page", "Tea")
    found = between({"/": page("/tea/"), "/tea/": tea}, {"/": page("/green/"), "/green/": tea})
    assert [row[:3] for row in broken(found)] == [
        ("still-broken", "/green/", "nowhere"),
        ("still-broken", "/green/missing.png", None),
    ]


def test_documents_that_vanished_are_listed_but_not_scripts(between):
    names = ["/kept.pdf", "/deleted.pdf", "/unlinked.pdf", "/moved.pdf", "/home.pdf"]
    old = {"/": page(*names, extra="<script src=/app.js></script>"), "*": PDF}
    new = {
        "/": page(*(name for name in names if name != "/unlinked.pdf")),
        "/kept.pdf": PDF,
        "/moved.pdf": moved("/kept.pdf"),
        "/home.pdf": moved("/"),
    }
    assert [row[1:] for row in between(old, new) if row[0] == "document-removed"] == [
        ("/deleted.pdf", None, "application/pdf", "404"),
        ("/home.pdf", None, "application/pdf", "redirect"),
        ("/unlinked.pdf", None, "application/pdf", "not linked"),
    ]


def test_a_document_behind_an_unread_page_has_not_vanished(between):
    site = {"/": page("/a"), "/a": page("/b.pdf"), "/b.pdf": PDF}
    assert between(site, site, max_pages=1) == []


def test_a_document_that_the_baseline_finds_in_place_has_not_vanished(between):
    assert (
        between({"/": page("/b.pdf"), "/b.pdf": PDF}, {"/": page(), "/b.pdf": PDF}, baseline="old.db") == []
    )


def test_an_outside_link_that_was_skipped_as_known_is_not_fixed(serve):
    other = serve()
    site = serve({"/": page(other.url + "rotten")})
    crawl("old.db", site.url, allow_private=True)
    crawl("new.db", site.url, allow_private=True, baseline="old.db", new_external=True)
    assert rows(other.origin) == [("not-rechecked", "/rotten", None, "404", "skipped: known-external")]


def test_a_file_that_other_hosting_serves_at_another_url_is_the_same_page():
    for folder, hosting in (("old", "plain"), ("new", "cloudflare")):
        Path(folder).mkdir()
        Path(folder, "index.html").write_text(page("a.html"))
        Path(folder, "a.html").write_text("<a href=gone></a>")
        crawl(f"{folder}.db", folder, hosting=hosting)
    assert [row[:2] for row in rows("https://site.invalid")] == [
        ("still-broken", "/gone"),
        ("redirect-changed", "/a.html"),
    ]


def test_an_old_dead_redirect_rule_is_known_in_a_folder_of_another_name():
    for folder in ("old", "new"):
        Path(folder).mkdir()
        Path(folder, "index.html").write_text(page())
        Path(folder, "_redirects").write_text("/rule /dead 301")
        crawl(f"{folder}.db", folder)
    with linkdb.open("new.db", baseline="old.db") as judged:
        assert [finding.known for finding in judged.findings()] == [True]
