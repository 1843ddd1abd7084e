"""Running a crawl again on the same file."""

from pathlib import Path

import pytest

import linkdb
from tests.support.memory import HOME, OTHER, Stored, Web, after, reply, to
from tests.support.web import page


def slow_site():
    return Web({"/": page("/a", "/b"), "/a": page("/gone"), "/b": after(5, page("/c")), "/c": page()})


def history():
    return sorted(Path("crawl.history").glob("*"))


@pytest.mark.parametrize(
    ("stop", "reason"), [({"max_time": 2}, "max-time"), ({"cancel_after": 2}, "interrupted")]
)
@pytest.mark.parametrize(
    "again", [{}, {"targets": []}, {"concurrency": 1, "max_pages": 9, "show": "redirect"}]
)
def test_an_unfinished_crawl_goes_on_where_it_stopped(stop, reason, again):
    web = slow_site()
    file = web.crawl(**stop)
    assert (file.pages, file.skips["/b"], file.complete) == ({"/", "/a"}, "pending", False)
    assert web.crawl(**again).stops == [reason, "finished"]
    assert not web.paths() & {"/", "/a"}
    assert file.everything() == web.crawl(db="whole.db").everything()
    assert not history()


def test_stored_scope_rules_hold_when_no_target_is_given():
    web = slow_site()
    web.crawl(max_time=2, exclude=["/c"])
    assert web.crawl(targets=[]).skips == {"/c": "excluded"}


@pytest.mark.parametrize(
    ("targets", "options", "named"),
    [(["/a"], {}, "target"), ([], {"mode": "site"}, "--mode"), ([], {"exclude": ["x"]}, "--exclude")],
)
def test_another_scope_is_refused_until_restart(targets, options, named):
    web = slow_site()
    web.crawl(max_time=2)
    before = Path("crawl.db").read_bytes()
    with pytest.raises(linkdb.LinkdbError, match=f"{named}.*--restart"):
        web.crawl(*targets, **options)
    assert Path("crawl.db").read_bytes() == before
    assert web.crawl(*targets, restart=True, **options).stops == ["finished"]
    assert [Stored(old).stops for old in history()] == [["max-time"]]


def test_each_finished_crawl_moves_to_the_history_in_order():
    web = Web({"*": page()})
    for name in "abc":
        web.crawl("/" + name)
    assert [Stored(old).pages for old in (*history(), "crawl.db")] == [{"/a"}, {"/b"}, {"/c"}]
    assert {old.suffix for old in history()} == {".db"}


def test_overwrite_keeps_no_history():
    web = Web({"*": page()})
    web.crawl("/a")
    assert web.crawl("/b", overwrite=True).pages == {"/b"}
    assert [path.name for path in Path().iterdir()] == ["crawl.db"]


@pytest.mark.parametrize("options", [{}, {"overwrite": True}, {"restart": True}])
def test_a_crawl_that_fails_at_its_start_changes_no_file(options):
    web = Web({"/": page()})
    web.crawl()
    before = Path("crawl.db").read_bytes()
    with pytest.raises(linkdb.LinkdbError, match="404"):
        web.crawl("/typo", **options)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"crawl.db": before}


def test_max_time_that_ends_before_the_first_page_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="--max-time"):
        Web({"/": after(5, page())}).crawl(max_time=1)
    assert not list(Path().iterdir())


def test_a_selector_added_on_resuming_is_recorded_for_every_page():
    web = slow_site()
    web.crawl(max_time=2)
    file = web.crawl(exists=["a"])
    assert dict(file.rows("select page, found from assertions")) == {"/": 1, "/a": 1, "/b": 1, "/c": 0}


def test_recheck_asks_only_for_faults_and_their_pages_and_reads_what_it_now_finds():
    web = Web({"/": page("/ok", "/gone", "/hop", OTHER + "/"), "/ok": page(), "/hop": to("/end")})
    web.serve({OTHER + "/": reply(403)})
    assert len(web.crawl().findings) == 3
    web.serve({"/gone": page("/new"), "/new": page(), "/end": page(), OTHER + "/": page()})
    file = web.crawl(recheck=True)
    assert "/ok" not in web.paths()
    assert (file.stops, history()) == (["finished", "finished"], [])
    assert file.everything() == web.crawl(db="whole.db").everything()


def test_recheck_sees_a_fragment_that_has_been_added():
    web = Web({"/": page("/a#x", OTHER + "/#x"), "*": page()})
    assert len(web.crawl().findings) == 2
    web.serve({"*": page(extra="<p id=x>")})
    assert web.crawl(recheck=True).findings == {}


def test_recheck_sees_a_redirect_that_has_been_mended():
    web = Web({"/": page("/a", "/loop"), "/a": to("/gone"), "/loop": to("/loop"), "/b": page()})
    web.crawl()
    web.serve({"/a": to("/b"), "/loop": to("/b")})
    rechecked, whole = web.crawl(recheck=True).everything(), web.crawl(db="whole.db").everything()
    assert rechecked == whole


def test_recheck_replaces_the_links_of_a_page_that_was_mended_and_drops_what_only_they_led_to():
    web = Web({"/": page("/a", "/c"), "/a": page("/typo", "/old"), "/old": page("/older"), "/older": page()})
    web.serve({"/c": page("/d"), "/d": page("/deep"), "/deep": page()})
    web.crawl()
    web.serve({"/a": page("/deep")})
    file = web.crawl(recheck=True)
    assert web.asked("/c") == []
    assert dict(file.rows("select url, depth from pages")) == {"/": 0, "/a": 1, "/c": 1, "/d": 2, "/deep": 2}
    assert file.everything() == web.crawl(db="whole.db").everything()


def test_recheck_keeps_what_is_still_broken():
    web = Web({"/": page("/gone", "/a#x", "http://[", "/a"), "/a": page("/")})
    before = web.crawl().everything()
    assert web.crawl(HOME, recheck=True).everything() == before
    assert web.asked("/gone") == ["GET"]
