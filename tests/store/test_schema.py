"""Files of today's format that an earlier release wrote, with its own options, views and reasons."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import linkdb
from linkdb.reasons import REASONS
from linkdb.settings.options import SCOPE_KEYS
from tests.support.memory import Stored, Web, after
from tests.support.web import page

OLDER_RULES = """
    drop view findings;
    create view findings as select 'stale' as url;
    drop view headers;
    delete from reasons where reason = 'missing-fragment';
    update reasons set verdict = 'skipped', meaning = 'stale' where reason = 'http-error';
    update _outcome set verdict = 'ok';
    update _crawl set rules = 'older';
    create view mine as select url from findings;
"""


@pytest.fixture
def web():
    return Web({"/": page("/gone", "/#lost", "/slow"), "/slow": after(10, page())})


def change(sql):
    with closing(sqlite3.connect("crawl.db")) as db:
        db.executescript(sql)


def test_older_views_and_reasons_give_way_to_todays_and_the_file_stays_as_it_is(web):
    web.crawl()
    questions = [
        "select * from findings",
        "select * from reasons",
        "select * from headers",
        "select * from totals",
    ]
    with linkdb.open() as crawl:
        expected = [crawl.query(sql) for sql in questions]
    change(OLDER_RULES)
    before = Path("crawl.db").read_bytes()
    with linkdb.open() as crawl:
        assert crawl.totals.broken == 2
        assert [len(crawl.query(sql)) for sql in questions] == list(map(len, expected))
        assert crawl.query("select * from reasons") == expected[1]
    assert Path("crawl.db").read_bytes() == before


def test_going_on_writes_todays_views_and_keeps_the_users_own(web):
    web.crawl(cancel_after=3)
    change(OLDER_RULES)
    file = web.crawl()
    assert file.everything() == web.crawl(db="whole.db").everything()
    assert set(file.column("select reason from reasons")) == set(REASONS)
    assert sorted(file.column("select url from mine")) == ["/", "/gone"]


@pytest.mark.parametrize(("options", "runs"), [({}, 2), ({"restart": True}, 1), ({"targets": []}, 2)])
def test_a_crawl_that_was_stored_before_an_option_existed_goes_on(web, options, runs):
    web.crawl(cancel_after=3)
    newer = {*SCOPE_KEYS, "max_variants", "max_page_size", "dead_after"} - {"targets"}
    change(
        f"update _crawl set settings = json_remove(settings, {', '.join(repr(f'$.{key}') for key in newer)})"
    )
    with linkdb.open() as stopped:
        assert stopped.totals.broken == 2
    assert len(web.crawl(**options).stops) == runs
    assert Stored().pages == {"/", "/slow"}
