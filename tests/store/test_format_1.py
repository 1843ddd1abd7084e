"""Files that linkdb 0.1.0 wrote. Each holds that release's own views, so plain SQLite shows what it said."""

import lzma
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import httpx
import pytest

import linkdb
from linkdb.web.server import serving
from tests.fixtures.format_1 import site
from tests.support.asking import Asker
from tests.support.memory import OTHER, SITE, Stored

NAMES = ["finished", "stopped", "killed", "capped", "folder"]
OLD_VIEWS = [
    *("links", "urls", "findings", "pages", "hops", "anchors", "meta", "robots", "robots_decisions", "skips"),
    *("assertions", "task_results", "hosts", "runs", "fixtures", "totals"),
]
ERROR_ELSEWHERE = OTHER + "/error"
"""It answers 500, which was `broken` and is now `unverified`."""


def unpack(name, path="crawl.db"):
    for packed in Path(site.__file__).parent.glob(f"{name}*.xz"):
        Path(path + packed.stem.removeprefix(name)).write_bytes(lzma.decompress(packed.read_bytes()))


def contents(folder="."):
    """SQLite's index of the log is left out, as any reader may rebuild it."""
    return {file.name: file.read_bytes() for file in Path(folder).glob("*.db*") if file.suffix != ".db-shm"}


def as_judged_today(view, row, has_error_elsewhere):
    if view == "totals":
        return row | {
            "broken": row["broken"] - has_error_elsewhere,
            "unverified": row["unverified"] + has_error_elsewhere,
        }
    if row.get("url") == ERROR_ELSEWHERE and row.get("verdict") == "broken":
        return row | {"verdict": "unverified"}
    if row.get("checked_at") == "1970-01-01T00:00:00Z":  # an invalid URL, which was never requested
        return row | {"checked_at": None}
    return row


@pytest.mark.parametrize("name", NAMES)
def test_every_view_has_the_rows_that_the_old_release_gave(name):
    unpack(name)
    unpack(name, "plain.db")
    with closing(sqlite3.connect("plain.db")) as old, linkdb.open() as new:
        old.row_factory = sqlite3.Row
        assert old.execute("pragma user_version").fetchone()[0] == 1
        (moved,) = old.execute("select count(*) from findings where url = ?", [ERROR_ELSEWHERE]).fetchone()
        for view in OLD_VIEWS:
            cursor = old.execute(f"select * from {view}")
            columns = ", ".join(column[0] for column in cursor.description)
            expected = Counter(tuple(as_judged_today(view, dict(row), moved).items()) for row in cursor)
            found = Counter(tuple(row.items()) for row in new.query(f"select {columns} from {view}"))
            assert (view, found - expected) == (view, expected - found)


def test_the_files_hold_one_of_each_kind_of_row():
    unpack("finished")
    file = Stored()
    reasons = set(file.column("select reason from links union select reason from skips"))
    assert reasons >= {"missing-fragment", "redirect-loop", "permanent", "temporary", "robots", "excluded"}
    assert file.column("select count(*) > 0 from _answer where id < 0") == [1]  # a chain with a cookie
    assert set(file.column("select found from assertions")) == {0, 1}
    assert len(file.rows("select * from task_results")) == len(file.pages)
    unpack("capped")
    assert set(file.skips.values()) >= {"max-pages", "max-links"}
    unpack("killed")
    assert Path("crawl.db-wal").stat().st_size > 0
    assert file.stops == [None]


@pytest.mark.parametrize("name", NAMES)
def test_every_command_reads_it_and_none_changes_it(name, capsys):
    unpack(name)
    site.write_folder()
    before, ask = contents(), Asker(capsys, SITE)
    for command, code, shown in [
        (["report"], 1, "/gone"),
        (["report", "-f", "html"], 1, "/gone"),
        (["status", "-f", "csv"], None, "404,"),
        (["find", "gone"], None, "/gone"),
        (["why", "/gone"], None, "404"),
        (["query", "select title from pages"], None, "Home"),
        (["audit"], None, "title"),
        (["fix"], 1, ""),
        (["diff", "crawl.db", "crawl.db"], None, ""),
        *([(["assert"], None, "blink")] if name != "folder" else []),
    ]:
        ran = ask.run(*command)
        assert ran.code in ((0, 1) if code is None else (code,)), (command, ran.err)
        assert shown in ran.out, command
    assert contents() == before


@pytest.mark.parametrize("name", ["finished", "killed"])
def test_it_can_be_browsed(name):
    unpack(name)
    before = contents()
    with serving([Path("crawl.db")], 0) as server, httpx.Client(trust_env=False, timeout=60) as client:
        answer = client.get(server.url.rstrip("/") + "/crawl/findings.json", follow_redirects=True)
    assert SITE + "/gone" in answer.text
    assert contents() == before


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_in_a_read_only_folder(name, report_from_read_only_folder):
    Path("shelf").mkdir()
    unpack(name, "shelf/crawl.db")
    unpack(name)
    before = contents("shelf")
    with linkdb.open() as writable:
        assert report_from_read_only_folder("shelf")["totals"] == dict(writable.totals)
    assert {file.name for file in Path("shelf").iterdir()} == set(before)


def assert_like_a_fresh_crawl(**options):
    """In all that the old release recorded."""
    site.crawl(db="whole.db", **options)
    for sql in [
        "select page, url, fragment, href, tag, text, line, col, verdict, reason, final_url from links",
        "select url, verdict, reason, status, final_url, times_found, first_page from urls",
        "select url, fragment, verdict, reason, times_found, page_count, first_page from findings",
        "select url, depth, clicks, title, in_sitemap from pages",
        "select page, selector, found from assertions",
        *(f"select * from {view}" for view in ("hops", "anchors", "meta", "skips", "task_results", "totals")),
    ]:
        assert sorted(Stored().rows(sql), key=repr) == sorted(Stored("whole.db").rows(sql), key=repr), sql


@pytest.mark.parametrize(
    ("name", "options"), [("stopped", {}), ("killed", {}), ("capped", {}), ("finished", {"recheck": True})]
)
def test_going_on_with_it_gives_the_result_of_a_fresh_crawl(name, options):
    unpack(name)
    site.crawl(**options)
    assert Stored().column("select version from runs") == ["0.1.0", linkdb.__version__]
    assert Stored().column("pragma user_version") == [2]
    assert [file.name for file in Path().iterdir()] == ["crawl.db"]
    assert_like_a_fresh_crawl()


def test_a_signed_in_crawl_starts_afresh_since_its_queue_may_hold_actions():
    unpack("signed_in")
    site.crawl(header=["Authorization: Bearer abc"])
    assert Stored().column("select version from runs") == [linkdb.__version__]


@pytest.mark.parametrize("name", ["finished", "stopped", "killed"])
def test_a_fresh_crawl_moves_it_whole_to_the_history_and_carries_its_failures(name):
    unpack(name)
    with linkdb.open() as old:
        totals = dict(old.totals)
    site.crawl(restart=True)
    (earlier,) = Path("crawl.history").iterdir()
    with linkdb.open(earlier) as old:
        assert dict(old.totals) == totals
    assert Stored().column("select failed_crawls from findings where url = ?", SITE + "/gone") == [2]


@pytest.mark.parametrize(("name", "code"), [("finished", 0), ("stopped", 1), ("killed", 1)])
def test_as_a_baseline_it_forgives_what_it_had_found(name, code):
    unpack(name, "old.db")
    before = contents()
    site.crawl(baseline="old.db", exists=[], absent=[])
    with linkdb.open() as crawl:
        assert crawl.exit_code == code
        assert SITE + "/gone" not in {finding.url for finding in crawl.failures()}
    assert before.items() <= contents().items()


def test_it_is_either_side_of_a_diff(monkeypatch):
    unpack("finished", "old.db")
    monkeypatch.setitem(site.PAGES, "/gone", "<title>Back</title><h1>Back</h1>")
    site.crawl()
    with linkdb.open() as new, linkdb.open("old.db") as old:
        assert [change.url for change in new.diff(old).changes("fixed")] == [SITE + "/gone"]
        assert [change.url for change in old.diff(new).changes("newly-broken")] == [SITE + "/gone"]


@pytest.mark.parametrize("name", ["finished", "killed"])
def test_reuse_takes_its_answers_but_not_what_an_older_release_extracted(name, monkeypatch):
    unpack(name, "old.db")
    monkeypatch.setitem(site.PAGES, "/listed", "<title>Read anew</title>")
    site.crawl(reuse="old.db", max_age="36500d")
    assert Stored().column("select title from pages where url like '%/listed'") == ["Read anew"]
    with linkdb.open() as crawl:
        assert any("linkdb 0.1.0 read them" in note for note in crawl.notes)
    assert_like_a_fresh_crawl()


def test_a_folder_is_crawled_afresh_with_the_settings_in_the_file():
    unpack("folder")
    site.write_folder()
    shutil.copy("dist/orphan.html", "dist/gone.html")
    linkdb.crawl(recheck=True).close()
    assert "dist/gone.html" in Stored().column("select file from pages")


def test_a_selector_can_be_recorded_in_it(monkeypatch):
    unpack("finished")
    monkeypatch.setattr(site, "SLOW_SECONDS", 0)
    linkdb.api.record_selectors("crawl.db", ["footer"], fetcher=site.FETCHER, workers=0)
    assert Stored().column("select page from assertions where selector = 'footer' and found") == ["/"]
    assert Stored().column("select finished from totals") == [1]
