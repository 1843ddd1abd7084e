"""Flaky or dead: the record of each failing URL passes from one crawl to the next."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.asking import Asker
from tests.support.memory import OTHER, Web, after, reply
from tests.support.web import page

FAR = OTHER + "/far"


@pytest.fixture
def web():
    return Web({"/": page("/gone", "/#lost", FAR), FAR: reply(503)})


def pass_days(days, path="crawl.db"):
    """Move every time in the record back."""
    back = "strftime('%Y-%m-%dT%H:%M:%fZ', {}, '-" + str(days) + " days')"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"update runs set started_at = {back.format('started_at')}")
        db.execute(
            f"update _failing set since = {back.format('since')}, down_since = {back.format('down_since')}"
        )


def crawl_every(days, times, web, **options):
    for _ in range(times):
        if Path("crawl.db").exists():
            pass_days(days)
        file = web.crawl(**options)
    return file


def streaks(file):
    return dict(file.rows("select url || coalesce('#' || fragment, ''), failed_crawls from findings"))


def test_a_finding_counts_the_crawls_in_a_row_that_had_it_and_dates_from_the_first(web):
    first = web.crawl()
    (started,) = first.column("select started_at from runs")
    assert set(streaks(first).values()) == {1}
    web.serve({"/": page("/gone", "/#lost", "/#new", FAR), FAR: page()})
    web.crawl()
    web.serve({FAR: reply(503)})
    third = web.crawl()
    assert streaks(third) == {"/gone": 3, "/#lost": 3, "/#new": 2, FAR: 1}
    assert third.column("select failing_since from findings where failed_crawls = 3") == [started] * 2


def test_going_on_with_a_crawl_does_not_count_as_another(web):
    web.crawl()
    web.crawl()
    assert set(streaks(web.crawl(recheck=True)).values()) == {2}


def test_the_record_passes_through_reuse_and_overwrite(web):
    web.crawl(db="1.db")
    web.crawl(db="2.db", reuse="1.db")
    assert set(streaks(web.crawl(reuse="2.db")).values()) == {3}
    assert set(streaks(web.crawl(overwrite=True)).values()) == {4}
    assert set(streaks(web.crawl(reuse="1.db")).values()) == {5}  # the later of the two has the record


def test_a_crawl_that_did_not_check_a_url_neither_ends_its_record_nor_adds_to_it(web):
    web.crawl()
    web.crawl(external=False)
    assert streaks(web.crawl())[FAR] == 2


@pytest.mark.parametrize(
    ("route", "days", "times", "options", "verdict"),
    [
        (reply(503), 4, 3, {}, "broken"),
        (after(100, page()), 4, 3, {}, "broken"),
        (reply(503), 30, 2, {}, "unverified"),
        (reply(503), 1, 5, {}, "unverified"),
        (reply(503), 1, 3, {"dead_after": "36h"}, "broken"),
        (reply(403), 4, 3, {}, "unverified"),
        (reply(429), 4, 3, {}, "unverified"),
    ],
    ids=["503", "timeout", "too few", "too soon", "dead-after", "403", "429"],
)
def test_another_sites_outage_is_broken_after_three_crawls_that_span_a_week(
    web, route, days, times, options, verdict
):
    web.serve({FAR: route})
    assert crawl_every(days, times, web, **options).findings[FAR][0] == verdict


def test_a_dead_link_stays_broken_until_it_answers_and_then_starts_anew(web):
    assert crawl_every(4, 4, web).findings[FAR][0] == "broken"
    web.serve({FAR: reply(403)})
    crawl_every(4, 1, web)
    web.serve({FAR: reply(503)})
    assert crawl_every(4, 2, web).findings[FAR][0] == "unverified"


def test_a_dead_link_is_found_through_reuse_alone(web):
    for week in range(3):
        file = web.crawl(db=f"{week}.db", reuse=f"{week - 1}.db")
        verdict = file.findings[FAR][0]
        pass_days(7, file.path)
    assert verdict == "broken"


@pytest.mark.parametrize("command", [["report"], ["why", "/gone"]])
def test_the_record_is_shown(web, capsys, command):
    (since,) = crawl_every(4, 3, web).column("select distinct failing_since from findings")
    shown = Asker(capsys).run(*command).out
    assert since[:10] in shown
    assert "3 crawls" in shown
