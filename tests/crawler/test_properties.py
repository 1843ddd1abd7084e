"""Properties of crawls of random sites.

LINKDB_EXAMPLES=500 tries more of them, and LINKDB_SEED=random other ones each time.
"""

import os
import sqlite3
import tempfile
from collections import Counter
from contextlib import chdir, closing, contextmanager
from pathlib import Path

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from tests.support.memory import Stored
from tests.support.sites import (
    ADDRESSES,
    SECTION,
    Model,
    Node,
    RandomWeb,
    caps,
    edits,
    paces,
    sites,
    without_clicks_on_sheets,
)

some = settings(
    max_examples=int(os.environ.get("LINKDB_EXAMPLES", 15)),
    derandomize=os.environ.get("LINKDB_SEED") != "random",
    phases=[Phase.generate],  # shrinking a site takes minutes
    print_blob=True,
)


@contextmanager
def new_folder():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield


def crawl(site, pace=((0,), 8), **options):
    delays, slots = pace
    options |= {"concurrency": slots, "external_concurrency": slots, "retries": 0, "exists": ["p"]}
    return RandomWeb(site, delays).crawl(SECTION, **options)


def kill_after(seconds, site, pace, **options):
    """Leave in crawl.db only what had been committed by then."""

    def copy(progress):
        if progress.seconds >= seconds and Path("crawl.db").exists() and not Path("copy.db").exists():
            with closing(sqlite3.connect("crawl.db")) as live, closing(sqlite3.connect("copy.db")) as dead:
                live.backup(dead)

    crawl(site, pace, on_progress=copy, cancel_after=seconds + 0.3, **options)
    if Path("copy.db").exists():
        Path("copy.db").replace("crawl.db")


def assert_equal(name, found, expected):
    extra, missing = Counter(found) - Counter(expected), Counter(expected) - Counter(found)
    assert not (extra or missing), f"{name} has {list(extra)} in place of {list(missing)}"


def assert_same(file, expected):
    expected = expected.everything()
    for name, rows in file.everything().items():
        assert_equal(name, rows, expected[name])


@some
@given(
    sites(),
    caps(),
    st.lists(st.tuples(st.booleans(), st.integers(1, 20), paces()), min_size=1, max_size=3),
    paces(),
)
def test_a_crawl_stopped_and_resumed_equals_an_uninterrupted_one(site, limits, stops, last_pace):
    with new_folder():
        for killed, tenths, pace in stops:
            if killed:
                kill_after(tenths / 10, site, pace, **limits)
            else:
                crawl(site, pace, cancel_after=tenths / 10, **limits)
            if Path("crawl.db").exists() and Stored().stops[-1] == "finished":
                break
        else:
            crawl(site, last_pace, **limits)
        assert_same(Stored(), crawl(site, db="whole.db", **limits))


@some
@given(sites(cookies=False), paces(), st.sampled_from([1, 2, 10]), st.sampled_from([1, 2, 1000]))
def test_verdicts_depths_and_first_pages_are_those_of_a_plain_walk(site, pace, max_redirects, max_depth):
    site = without_clicks_on_sheets(site)
    model = Model(site, max_redirects, max_depth)
    assume(not model.shares_an_overlong_chain())
    with new_folder():
        crawl(site, pace, max_redirects=max_redirects, max_depth=max_depth)
        file = Stored(origin="")
        assert_equal("pages", file.rows("select url, depth from pages"), model.pages().items())
        assert_equal("clicks", file.rows("select url, clicks from pages"), model.clicks().items())
        assert_equal(
            "links", file.rows("select page, url, fragment, verdict, reason from links"), model.links()
        )
        firsts = file.rows("select url, first_page from urls where times_found")
        assert_equal("urls", firsts, model.first_pages().items())


@some
@given(sites(), edits(), caps(), caps(), paces())
def test_a_crawl_with_reuse_equals_one_without(site, changes, old_limits, limits, pace):
    # A young success on another site is taken on trust, so a change there needs a max_age of 0.
    max_age = "1d" if all(url.startswith(SECTION) for url in changes) else 0
    with new_folder():
        crawl(site, db="old.db", **old_limits)
        reusing = crawl(site | changes, pace, reuse="old.db", max_age=max_age, **limits)
        assert_same(reusing, crawl(site | changes, db="whole.db", **limits))


@some
@given(sites(), caps(), paces())
def test_a_crawl_whose_caps_are_lifted_equals_one_that_had_none(site, limits, pace):
    lifted = {name: value if name in ("mode", "max_redirects") else 1000 for name, value in limits.items()}
    with new_folder():
        crawl(site, pace, **limits)
        assert_same(crawl(site, pace, **lifted), crawl(site, db="whole.db", **lifted))


@some
@given(sites(), st.sets(st.sampled_from(ADDRESSES[:-1])), paces())
def test_a_recheck_after_failures_have_passed_equals_a_crawl_that_met_none(site, failing, pace):
    with new_folder():
        crawl(site | dict.fromkeys(failing, Node("dead")), pace)
        assert_same(crawl(site, pace, recheck=True), crawl(site, db="whole.db"))
