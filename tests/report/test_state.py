import shutil
import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.shop import crawl_folder
from tests.support.web import page


def stopped(stop_reason):
    """A crawl with no fault, whose last run ended in this way."""
    crawl_folder({"index.html": page()}, exists="title").close()
    with closing(sqlite3.connect("crawl.db")) as db, db:
        db.execute("update _crawl set finished = 0")
        db.execute("update runs set stop_reason = ?", [stop_reason])
    return linkdb.open("crawl.db")


@pytest.mark.parametrize(
    ("stop_reason", "words"),
    [
        (None, "killed"),
        ("interrupted", "interrupted"),
        ("outage", "outage"),
        ("signed-out", "session ended"),
        ("error", "an error"),
    ],
)
def test_a_crawl_that_was_cut_short_passes_in_no_format(stop_reason, words):
    crawl = stopped(stop_reason)
    assert crawl.exit_code == 1
    for format in ("text", "markdown", "html", "json", "junit", "github"):
        assert "Passed" not in crawl.report(format)
        assert words in crawl.report(format)
    assert crawl.report("github").startswith("::error ")
    assert ElementTree.fromstring(crawl.report("junit").encode()).get("failures") == "1"


@pytest.mark.parametrize("command", [["report", "-f", "csv"], ["assert", "--exists", "title"]])
def test_a_table_of_a_crawl_that_was_cut_short_exits_1_and_says_why(capsys, command):
    stopped("interrupted").close()
    ran = Asker(capsys).run(*command)
    assert ran.code == 1
    assert "the crawl was interrupted" in ran.err


def test_a_stop_at_the_users_own_cap_keeps_its_exit_code():
    crawl = stopped("max-time")
    assert crawl.exit_code == 0
    assert crawl.report().endswith("Passed, but the crawl is not complete.\n")
    assert "--max-time" in crawl.notes[0]


def test_a_folder_is_not_said_to_resume():
    assert "from the start" in stopped("max-time").notes[0]


def test_a_running_crawl_is_told_from_a_killed_one(serve):
    reports = []

    def second_page(request):
        with linkdb.open("crawl.db") as running:
            reports.append((running.exit_code, running.report().splitlines()[-1]))
        return page()

    linkdb.crawl(serve({"/": page("/b"), "/b": second_page}).url, workers=0).close()
    assert reports[-1] == (1, "Unfinished: the crawl is still running.")


def read_one_row():
    """As a command does whose output is blocked: it has begun a listing, and goes no further."""
    crawl = linkdb.open("crawl.db")
    rows = crawl.db.execute("select * from links")
    rows.fetchone()
    return crawl, rows


def test_a_blocked_reader_keeps_no_results_out_of_the_file(serve):
    readers = []

    def slow_page(request):
        readers.append(read_one_row())
        return page("/gone")

    linkdb.crawl(serve({"/": page("/a", "/a", "/a"), "/a": slow_page}).url, workers=0).close()
    shutil.copy("crawl.db", "copy.db")
    assert readers
    assert linkdb.open("copy.db").totals.broken == 1


def test_a_blocked_reader_does_not_hold_up_the_next_crawl(serve):
    site = serve({"/": page("/a", "/b", "/c")})
    linkdb.crawl(site.url, workers=0).close()
    _crawl, rows = read_one_row()
    site.routes["/a"] = page()
    assert linkdb.crawl(site.url, workers=0).totals.broken == 2
    assert len(rows.fetchall()) == 2
