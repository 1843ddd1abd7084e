"""Crawls of real servers, with real worker processes."""

import gzip
import threading
import time
import zlib
from pathlib import Path

import pytest

import linkdb
from linkdb.workers import feeder, pool, process
from tests.support.memory import Stored
from tests.support.web import answer, page

PATHS = [f"/{n}" for n in range(30)]
HANGING = """
import pathlib, time

def once(page):
    if page.url.endswith("/7") and not pathlib.Path("hung").exists():
        pathlib.Path("hung").touch()
        time.sleep(20)
        pathlib.Path("woke").touch()

def always(page):
    if page.url.endswith("/7"):
        time.sleep(20)
"""


@pytest.fixture
def started(monkeypatch):
    """The worker processes that are started."""
    workers = []

    class Counted(process.Process):
        def __init__(self):
            super().__init__()
            workers.append(self)

    monkeypatch.setattr(feeder, "Process", Counted)
    monkeypatch.setattr(pool, "default_workers", lambda: 2)
    return workers


def crawled(site, **options):
    linkdb.crawl(site.url, **options).close()
    return Stored(options.get("db", "crawl.db"), site.origin)


class Gauge:
    """A route that counts its requests in flight. Each waits until `limit` have been, and a moment more."""

    def __init__(self, limit):
        self.peak = self._open = 0
        self._limit = limit
        self._lock, self._full = threading.Lock(), threading.Event()

    def __call__(self, _):
        with self._lock:
            self._open += 1
            self.peak = max(self.peak, self._open)
            if self._open >= self._limit:
                self._full.set()
        self._full.wait(10)
        time.sleep(0.05)
        with self._lock:
            self._open -= 1
        return page()


def test_each_host_gets_as_many_requests_at_once_as_its_limit(serve, started):
    own, outside = Gauge(3), Gauge(2)
    other = serve(dict.fromkeys(PATHS[:12], outside))
    site = serve(
        {"/": page(*PATHS, *(other.origin + path for path in PATHS[:12]))} | dict.fromkeys(PATHS, own)
    )
    assert crawled(site, workers=2, concurrency=3, allow_private=True).findings == {}
    assert len(started) == 2
    assert own.peak == 3
    assert outside.peak == 2


def test_retry_after_holds_back_the_requests_that_were_queued(serve):
    refused = []

    def refuse_once(_):
        if refused:
            return page()
        refused.append(time.monotonic())
        return answer(429, Retry_After=1)

    site = serve({"/": page(*PATHS), "/3": refuse_once, "*": page()})
    assert crawled(site, workers=2, concurrency=1).findings == {}
    later = [seen.at for seen in site.seen if seen.at > refused[0]]
    assert len(later) > 20
    assert min(later) >= refused[0] + 1


def test_an_outage_takes_back_recent_failures_and_not_old_ones(serve, monkeypatch):
    real_time, skipped = time.time, []
    monkeypatch.setattr(time, "time", lambda: real_time() + sum(skipped))

    def ten_minutes_later(_):
        skipped.append(600)
        return page("/recent", "/last-good")

    def go_down(_):
        site.routes = {"*": answer(503)}
        return page(*PATHS)

    site = serve({"/": page("/old", "/later"), "/later": ten_minutes_later, "/last-good": go_down})
    site.routes |= dict.fromkeys(["/old", "/recent"], answer(500))
    with pytest.raises(linkdb.LinkdbError, match="went down"):
        crawled(site, workers=1, concurrency=1, retries=0)
    file = Stored(origin=site.origin)
    assert set(file.findings) == {"/old"}
    assert file.skips["/recent"] == "pending"


@pytest.fixture
def impatient(monkeypatch):
    Path("hanging.py").write_text(HANGING)
    monkeypatch.setitem(pool.PARSE_SECONDS, "fast", 1.5)


def test_a_hung_worker_is_replaced_and_its_pages_are_read(serve, started, impatient):
    file = crawled(serve({"/": page(*PATHS), "*": page()}), workers=1, tasks=["hanging:once"])
    assert Path("hung").exists()
    assert not Path("woke").exists()
    assert len(started) >= 2
    assert file.pages == {"/", *PATHS}


def test_a_page_that_always_hangs_its_worker_is_unreadable_and_no_other_is(serve, impatient):
    file = crawled(serve({"/": page(*PATHS), "*": page()}), workers=1, tasks=["hanging:always"])
    assert file.skips == {"/7": "unreadable"}
    assert file.findings == {}
    assert not file.complete


@pytest.mark.parametrize("workers", [0, 1])
def test_compressed_bodies_are_read_and_bombs_are_not(serve, workers):
    html = page("/gone", extra="text " * 1000).encode()
    bomb = gzip.compress(b" " * 30_000_000)
    bodies = {
        "/gzip": (gzip.compress(html), "gzip"),
        "/deflate": (zlib.compress(html), "deflate"),
        "/twice": (gzip.compress(zlib.compress(html)), "deflate, gzip"),
        "/bomb": (bomb, "gzip"),
        "/nested-bomb": (gzip.compress(bomb), "gzip, gzip"),
        "/cut": (gzip.compress(html)[:40], "gzip"),
    }
    routes = {path: answer(body=body, Content_Encoding=coding) for path, (body, coding) in bodies.items()}
    file = crawled(serve({"/": page(*bodies), **routes}), workers=workers, max_page_size="1MB", retries=0)
    assert file.skips == {"/bomb": "too-large", "/nested-bomb": "too-large", "/cut": "truncated"}
    read = file.rows("select page, bytes from links join pages on pages.url = page where links.status = 404")
    assert dict(read) == dict.fromkeys(["/gzip", "/deflate", "/twice"], len(html))


def test_a_compressed_body_that_was_cut_short_is_asked_for_again(serve):
    whole = gzip.compress(page("/gone", extra="text " * 1000).encode())
    bodies = [whole[:40], whole]
    site = serve({"/": page("/a"), "/a": lambda _: answer(body=bodies.pop(0), Content_Encoding="gzip")})
    assert set(crawled(site, workers=1).findings) == {"/gone"}


def test_workers_start_by_themselves_on_a_backlog_and_change_no_result(serve, started):
    paths = [f"/{n}" for n in range(150)]
    site = serve({"/": page(*paths), "*": page("/#lost", extra="<p>some <b>text</b>" * 3000)})
    file = crawled(site)
    assert len(started) == 2
    assert file.everything() == crawled(site, db="alone.db", workers=0).everything()
    assert len(started) == 2


def test_a_lone_page_starts_no_worker_unless_it_is_huge(serve, started):
    crawled(serve({"/": page()}))
    assert started == []
    assert crawled(serve({"/": page(extra="text " * 500_000)})).pages == {"/"}
    assert len(started) == 1
