import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import trio

import linkdb
from tests.support.memory import HOME, OTHER, Stored, Web, after, reply, text, to
from tests.support.web import page


def varied():
    return Web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/": page(
                "/a#x", "/a#y", "/hop", "/gone", "/private", "mailto:a@site.test", OTHER + "/", "/slow"
            ),
            "/a": page("/gone", extra="<p id=x>"),
            "/hop": to("/a"),
            "/slow": after(10, page()),
            OTHER + "/": reply(403),
        }
    )


def change(sql):
    with closing(sqlite3.connect("crawl.db")) as db:
        db.executescript(sql)


def test_a_finished_crawl_is_one_sound_file_with_times_in_utc():
    file = varied().crawl()
    assert [path.name for path in Path().iterdir()] == ["crawl.db"]
    assert file.rows("pragma integrity_check") + file.rows("pragma journal_mode") == [("ok",), ("delete",)]
    assert file.column("pragma application_id") != [0]
    times = [*file.rows("select started_at, ended_at from runs")[0], *file.url("/a", "checked_at")]
    assert {datetime.fromisoformat(time).tzinfo for time in times} == {UTC}


def test_a_running_crawl_reads_as_it_will_once_it_is_sealed():
    live = []

    def look(progress):
        if progress.seconds > 3 and not live:
            live.append(Stored().everything())
            with linkdb.open() as running:
                live.append(running.totals)

    sealed = varied().crawl(on_progress=look, cancel_after=5, exists=["p"], accept=["403"])
    stored = sealed.everything()
    for rows in (live[0], stored):  # clicks are worked out when it stops
        rows["pages"] = [row[:7] + row[8:] for row in rows["pages"]]
    assert live[0] == stored
    with linkdb.open() as stopped:
        assert live[1] == stopped.totals
        assert (stopped.totals.pages, stopped.totals.broken) == (2, 2)


def test_a_reader_that_stays_does_not_keep_a_crawl_from_ending():
    readers = []

    def sit_down(progress):
        if progress.seconds > 3 and not readers:
            readers.append(sqlite3.connect("crawl.db"))
            readers[0].execute("select count(*) from links").fetchall()

    file = varied().crawl(on_progress=sit_down)
    readers[0].close()
    assert file.everything() == varied().crawl(db="whole.db").everything()


def test_a_crawl_that_is_still_open_does_not_stop_the_next():
    web = varied()
    web.crawl()
    with linkdb.open() as first:
        web.serve({"/gone": page()})
        assert "/gone" not in web.crawl(recheck=True).findings
        assert web.crawl("/a", mode="page").pages == {"/a"}
        assert first.query("select count(*) > 1 as many from pages") == [{"many": 1}]


@pytest.mark.parametrize("wait", [0.5, 3], ids=["starting", "running"])
@pytest.mark.parametrize("options", [{}, {"restart": True, "overwrite": True}])
async def test_a_second_writer_is_refused(autojump_clock, wait, options):
    web = varied()
    web.serve({"/": after(1, web.routes[HOME])})

    async def first():
        (await linkdb.acrawl(HOME, fetcher=web)).close()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(first)
        await trio.sleep(wait)
        for _ in range(2):
            with pytest.raises(linkdb.LinkdbError, match="another crawl is writing"):
                await linkdb.acrawl(HOME, fetcher=varied(), **options)
    assert (Stored().stops, len(Stored().pages)) == (["finished"], 3)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Path("crawl.db").write_text("my notes"),
        lambda: change("create table pages (url)"),
        lambda: change("pragma journal_mode = wal; pragma application_id = 7; create table runs (id)"),
    ],
    ids=["text", "database", "another application"],
)
def test_a_strangers_file_is_never_touched(make):
    make()
    before = Path("crawl.db").read_bytes()
    for attempt in (linkdb.open, varied().crawl, lambda: varied().crawl(restart=True, overwrite=True)):
        with pytest.raises(linkdb.LinkdbError, match="not a linkdb crawl"):
            attempt()
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"crawl.db": before}


def test_a_newer_format_is_refused_by_name():
    varied().crawl()
    change("pragma user_version = 99")
    for attempt in (linkdb.open, varied().crawl):
        with pytest.raises(linkdb.LinkdbError, match="version 99"):
            attempt()


def test_a_file_cut_short_is_one_error():
    varied().crawl()
    Path("crawl.db").write_bytes(Path("crawl.db").read_bytes()[:40_000])
    for attempt in (linkdb.open, varied().crawl):
        with pytest.raises(linkdb.LinkdbError, match=r"crawl\.db"):
            attempt()


@pytest.mark.parametrize("db", ["missing/crawl.db", "."])
def test_a_path_that_cannot_hold_a_file_is_one_error(db):
    with pytest.raises(linkdb.LinkdbError):
        varied().crawl(db=db)
    assert not list(Path().iterdir())


def test_a_name_may_hold_what_a_uri_cannot():
    name = "50% of #1? é.db"
    for _ in range(2):
        varied().crawl(db=name)
    with linkdb.open(name) as crawl:
        assert crawl.totals.pages == 3
    assert sorted(path.name for path in Path().iterdir()) == [name, "50% of #1? é.history"]


def test_a_crawl_that_stopped_in_mid_checkpoint_goes_on():
    web = varied()
    web.crawl(db="live.db", max_pages=1)
    with closing(sqlite3.connect("live.db", isolation_level=None)) as db:
        db.executescript(
            "pragma journal_mode = wal; create table pad as select zeroblob(999999); drop table pad"
        )
        size = Path("live.db").stat().st_size
        Path("crawl.db-wal").write_bytes(Path("live.db-wal").read_bytes())
    # As on a full disk: the first pages were copied from the log, and the file could not grow.
    Path("crawl.db").write_bytes(Path("live.db").read_bytes()[:size])
    assert Path("live.db").stat().st_size > size
    resumed = web.crawl()
    assert len(resumed.stops) == 2
    assert resumed.everything() == web.crawl(db="whole.db").everything()
