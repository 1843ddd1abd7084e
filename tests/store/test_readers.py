"""Reading a file must not keep a crawl's results in its log, and a file that has a log must stay readable."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import linkdb
from tests.support.memory import Stored, Web, after
from tests.support.web import page


def late_fault():
    return Web(
        {"/": page("/slow", "/a", "/b"), "/slow": after(10, page("/gone")), "/a": page(), "/b": page()}
    )


def once_running(action):
    done = []

    def on_progress(progress):
        if progress.seconds > 3 and not done:
            done.append(action())

    return on_progress


def copied_alone():
    shutil.copy("crawl.db", "copy.db")
    return Stored("copy.db")


def stop_in_mid_query(db):
    cursor = db.execute("select * from _url")
    cursor.fetchone()
    return cursor


@pytest.mark.parametrize("stopped_before", [False, True], ids=["running", "stopped"])
def test_our_own_reader_leaves_the_finished_file_whole(stopped_before, caplog):
    web = late_fault()
    with ExitStack() as readers:

        def read():
            return stop_in_mid_query(readers.enter_context(linkdb.open()).db)

        if stopped_before:
            web.crawl(cancel_after=3)
            readers.callback(read().close)
        web.crawl(on_progress=once_running(read))
        assert [path.name for path in Path().iterdir()] == ["crawl.db"]
        assert set(copied_alone().findings) == {"/gone"}
    assert "another program" not in caplog.text


def test_another_programs_reader_gets_a_warning_and_the_file_alone_does_not_pass(caplog):
    with ExitStack() as readers:

        def read():
            return stop_in_mid_query(readers.enter_context(closing(sqlite3.connect("crawl.db"))))

        file = late_fault().crawl(on_progress=once_running(read))
        assert "another program is reading crawl.db" in caplog.text
        assert "crawl.db-wal" in caplog.text
        assert set(file.findings) == {"/gone"}
        with linkdb.open(copied_alone().path) as copy:
            assert copy.exit_code == 1
            assert "Passed" not in copy.report()


def test_a_file_left_in_wal_mode_opens_in_a_read_only_folder(report_from_read_only_folder):
    Path("shelf").mkdir()
    late_fault().crawl(db="shelf/crawl.db")
    with closing(sqlite3.connect("shelf/crawl.db")) as db:
        db.execute("pragma journal_mode = wal")
    assert report_from_read_only_folder("shelf")["totals"]["broken"] == 1


def test_a_killed_crawls_log_is_read_in_a_read_only_folder(report_from_read_only_folder):
    def copy():
        for name in ("crawl.db", "crawl.db-wal"):
            shutil.copy(name, "shelf")

    Path("shelf").mkdir()
    late_fault().crawl(on_progress=once_running(copy))
    totals = report_from_read_only_folder("shelf")["totals"]
    assert totals["pages"] == 3
    assert totals["broken"] == 0
