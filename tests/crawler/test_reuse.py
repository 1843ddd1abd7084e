"""Crawls that lean on an earlier one: reuse and baseline."""

from pathlib import Path

import pytest

import linkdb
from tests.support.memory import OTHER, Web, after, reply, to
from tests.support.web import page

DATE = "Tue, 03 Mar 2020 10:00:00 GMT"


def tagged(body, tag='"1"'):
    return lambda seen: reply(304) if seen.headers.get("if-none-match") == tag else reply(body=body, ETag=tag)


def dated(body):
    return lambda seen: (
        reply(304) if seen.headers.get("if-modified-since") == DATE else reply(body=body, Last_Modified=DATE)
    )


def conditional(web):
    return {seen.url for seen in web.seen if {"if-none-match", "if-modified-since"} & set(seen.headers)}


@pytest.fixture
def web():
    home = page("/a#x", "/b", OTHER + "/ok", OTHER + "/gone", extra="<nav><a href=/menu>m</a></nav>")
    web = Web({"/": tagged(home), "/a": dated(page("/b#y", extra="<p id=x>")), "/b": tagged(page())})
    web.serve({OTHER + "/ok": page()})
    web.crawl(db="old.db")
    return web


def test_unchanged_pages_keep_their_rows_and_changed_ones_are_read(web):
    web.serve({"/b": tagged(page("/new", extra="<p id=y>"), '"2"')})
    before = Path("old.db").read_bytes()
    file = web.crawl(reuse="old.db")
    assert len(conditional(web)) == 3
    assert file.everything() == web.crawl(db="whole.db").everything()
    assert Path("old.db").read_bytes() == before


def test_young_outside_successes_are_not_asked_again_but_failures_are(web):
    web.crawl(reuse="old.db")
    assert (bool(web.asked(OTHER + "/ok")), bool(web.asked(OTHER + "/gone"))) == (False, True)
    web.crawl(reuse="old.db", max_age=0)
    assert web.asked(OTHER + "/ok")


@pytest.mark.parametrize("options", [{}, {"overwrite": True}])
def test_a_crawl_can_reuse_the_file_that_it_replaces(web, options):
    before = web.crawl().everything()
    assert web.crawl(reuse="crawl.db", **options).everything() == before
    assert len(conditional(web)) == 3


@pytest.mark.parametrize("options", [{"ignore_selector": ["nav"]}, {"exists": ["nav"]}])
def test_a_crawl_that_recorded_other_things_is_not_reused(web, options):
    file = web.crawl(reuse="old.db", **options)
    assert not conditional(web)
    assert file.everything() == web.crawl(db="whole.db", **options).everything()


def test_a_page_read_anew_for_its_anchors_may_then_be_reused_for_its_links():
    door = to("/docs/a", Set_Cookie="k=1")
    web = Web({"/docs/": page("/old#x", "b"), "/old": door, "/docs/b": after(1, page("a"))})
    web.serve({"/docs/a": tagged(page("/gone", extra="<p id=x>"))})
    web.crawl("/docs/", db="old.db", exists=["p"])
    file = web.crawl("/docs/", reuse="old.db", exists=["p"])
    assert file.everything() == web.crawl("/docs/", db="whole.db", exists=["p"]).everything()


def test_new_scope_rules_apply_to_links_that_are_kept(web):
    options = {"exclude": ["/b"], "external": False}
    assert web.crawl(reuse="old.db", **options).everything() == web.crawl(db="w.db", **options).everything()


def test_a_baseline_that_is_not_there_is_an_error():
    web = Web({"/": page()})
    with pytest.raises(linkdb.LinkdbError, match=r"typo\.db, which --baseline names"):
        web.crawl(baseline="typo.db")
    assert not web.seen


def test_a_file_to_reuse_that_is_not_there_yet_is_a_note():
    assert Web({"/": page()}).crawl(reuse="cache.db").complete
    with linkdb.open() as crawl:
        assert crawl.notes == ["--reuse took nothing from cache.db, because there is no such file yet"]


@pytest.mark.parametrize("now", ["https://site.test/", "https://staging.test/v2/"])
def test_a_baseline_forgives_old_faults_and_finds_pages_that_vanished(now):
    web = Web({"/": page("gone", "lost", "moved"), "/lost": page(), "/moved": page()})
    web.crawl(db="old.db")
    web.routes.clear()
    web.serve({now: page("gone", "fresh"), now + "moved": to(now)})
    web.crawl(now, baseline="old.db")
    with linkdb.open() as crawl:
        failing = {finding.url: finding.fails for finding in crawl.findings("broken")}
    assert failing == {now + "gone": False, now + "fresh": True, now + "lost": True}
