import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import linkdb
from linkdb.errors import LinkdbError
from linkdb.report.baseline import known_findings
from linkdb.store import reader, schema
from linkdb.urls import path
from tests.support.web import answer, moved, page


def crawl(site, db, **options):
    linkdb.crawl(site.url, db=db, workers=0, retries=0, **options).close()


def known(baseline="old.db"):
    with closing(reader.connect(Path("new.db"))) as db:
        known_findings(db, Path(baseline))
        return {(path(url), fragment) for url, fragment in db.execute("select url, fragment from known")}


@pytest.mark.parametrize("sealed", [True, False])
def test_a_finding_is_known_only_if_each_of_its_pages_had_it(serve, sealed):
    crawl(serve({"/": page("/a", "/same", "/spread", "/a#old"), "/a": page("/same")}), "old.db")
    crawl(
        serve({"/": page("/a", "/same", "/spread", "/a#old", "/a#new", "/new"), "/a": page("/spread")}),
        "new.db",
    )
    for file in () if sealed else ("old.db", "new.db"):
        with closing(sqlite3.connect(file, isolation_level=None)) as db:
            schema.update(db)
    assert known() == {("/same", None), ("/a", "old")}


@pytest.mark.parametrize(
    ("before", "now", "is_known"),
    [
        (answer(404), answer(500), True),
        (answer(404), answer(401), True),
        (answer(401), answer(429), True),
        (answer(401), answer(404), False),
        (moved("/"), moved("/"), True),
        (moved("/", 302), moved("/"), False),
        (moved("/"), answer(404), False),
    ],
)
def test_a_finding_that_got_worse_is_not_known(serve, before, now, is_known):
    crawl(serve({"/": page("/x"), "/x": before}), "old.db")
    crawl(serve({"/": page("/x"), "/x": now}), "new.db")
    assert known() == ({("/x", None)} if is_known else set())


def test_findings_with_no_page_compare_by_url(serve):
    site = serve({"/": page()})
    for db, entries in (("old.db", ["dead"]), ("new.db", ["dead", "newer"])):
        Path("map.txt").write_text("\n".join(site.url + entry for entry in entries))
        crawl(site, db, sitemap=["map.txt"])
    assert known() == {("/dead", None)}


def test_a_baseline_that_is_no_crawl_is_refused(serve):
    crawl(serve({"/": page()}), "new.db")
    Path("notes.txt").write_text("not a crawl")
    with pytest.raises(LinkdbError, match=r"notes\.txt is not a linkdb crawl"):
        known("notes.txt")


@pytest.mark.parametrize("has_page", [(False, True), (True, False)])
def test_a_link_that_is_broken_for_another_reason_is_known(serve, has_page):
    for db, there in zip(("old.db", "new.db"), has_page, strict=True):
        crawl(serve({"/": page("/a#x")} | ({"/a": page()} if there else {})), db)
    assert known() == {("/a", "x" if has_page[1] else None)}


def test_a_page_that_vanished_is_not_excused_by_a_missing_anchor(serve):
    crawl(serve({"/": page("/a#x"), "/a": page()}), "old.db")
    crawl(serve({"/": page("/a#x")}), "new.db", baseline="old.db")
    assert known() == set()


TEA = page("/gone", "cup.png", "#nowhere", extra="<h1>Tea</h1>").replace("Page", "Tea")


def test_old_faults_of_a_page_that_was_only_renamed_are_known(serve):
    crawl(serve({"/": page("/tea/#pot"), "/tea/": TEA}), "old.db")
    crawl(serve({"/": page("/green/#pot"), "/green/": TEA}), "new.db")
    assert known() == {("/gone", None), ("/green/cup.png", None), ("/green/", "nowhere"), ("/green/", "pot")}


@pytest.mark.parametrize(
    "pages", [{"/tea/": TEA, "/green/": TEA}, {"/green/": page("/gone", extra="<h1>Coffee</h1>")}]
)
def test_an_old_fault_on_a_copy_or_on_another_page_is_new(serve, pages):
    crawl(serve({"/": page("/tea/"), "/tea/": TEA}), "old.db")
    crawl(serve({"/": page(*pages), **pages}), "new.db")
    assert ("/gone", None) not in known()


@pytest.mark.parametrize(("rule", "exit_code"), [("/tea.html /index.html 301", 0), ("", 1)])
def test_a_page_that_was_removed_with_a_redirect_rule_passes(rule, exit_code):
    Path("dist").mkdir()
    Path("dist/index.html").write_text(page())
    Path("dist/tea.html").write_text(page())
    linkdb.crawl("dist", db="old.db").close()
    Path("dist/tea.html").unlink()
    Path("dist/_redirects").write_text(rule)
    with linkdb.crawl("dist", baseline="old.db", fail_on="broken,redirect") as judged:
        assert judged.exit_code == exit_code
