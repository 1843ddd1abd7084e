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
        reader.judge(db)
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
            schema.unseal(db)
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
