"""The real command, with real workers, stopped in every way."""

import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import linkdb
from tests.support.memory import Stored
from tests.support.web import page

COMMAND = [sys.executable, "-m", "linkdb", "crawl"]


@pytest.fixture
def site(serve):
    """Thirty pages and one, /held, that answers only once `release` is set."""

    def held(_):
        server.reached.set()
        server.release.wait(30)
        return page("/last#x")

    paths = [f"/{n}" for n in range(30)]
    server = serve({path: page("/gone", "/held", *paths) for path in paths})
    server.routes |= {"/": page(*paths), "/held": held, "/last": page()}
    server.reached, server.release = threading.Event(), threading.Event()
    yield server
    server.release.set()


@contextmanager
def running(*args, **options):
    with subprocess.Popen(
        [*COMMAND, *args],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def crawled(site, db="crawl.db", **options):
    linkdb.crawl(site.url, db=db, **{"workers": 0} | options).close()
    return Stored(db, site.origin)


@pytest.mark.parametrize(
    ("sent", "kill", "code"),
    [(signal.SIGINT, os.killpg, 130), (signal.SIGTERM, os.kill, 130), (signal.SIGKILL, os.kill, -9)],
    ids=["Ctrl-C", "SIGTERM", "kill -9"],
)
def test_a_signal_loses_nothing_and_leaves_no_worker(site, sent, kill, code):
    file = Stored(origin=site.origin)
    with running(site.url, "--workers", "2") as process:
        assert site.reached.wait(20)
        wait_until(lambda: Path("crawl.db").exists() and len(file.pages) == 31)
        kill(process.pid, sent)
        # Workers share its stderr, which therefore ends only when they have.
        _, errors = process.communicate(timeout=20)
    assert (process.returncode, "Traceback" in errors) == (code, False)
    assert file.stops == ["interrupted" if code == 130 else None]
    site.release.set()
    resumed = crawled(site).everything()
    assert {len(site.asked(f"/{n}")) for n in range(30)} == {1}
    assert [path.name for path in Path().iterdir()] == ["crawl.db"]
    assert resumed == crawled(site, "whole.db").everything()


def test_ctrl_c_before_the_first_page_leaves_nothing(site):
    with running(site.url + "held", "--workers", "0") as process:
        assert site.reached.wait(20)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=20)
    assert (process.returncode, "Traceback" in errors, list(Path().iterdir())) == (130, False, [])


def test_a_full_disk_is_one_line_and_the_crawl_goes_on_once_there_is_room(serve):
    def heavy(seen):
        return page(extra="".join(f'<a href="/">{seen.path} {n} {"x" * 80}</a>' for n in range(500)))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    site = serve({"/": page(*(f"/{n}" for n in range(40))), "*": heavy})
    with running(site.url, "--workers", "0", "-q", preexec_fn=small_disk) as process:
        _, errors = process.communicate(timeout=30)
    assert (process.returncode, errors.count("\n"), "disk" in errors) == (2, 1, True), errors
    resumed = crawled(site)
    assert site.asked("/") == ["GET"]
    assert resumed.everything() == crawled(site, "whole.db").everything()


DEADLY = """
import os, pathlib, signal

def once(page):
    if page.url.endswith("/7") and not pathlib.Path("killed").exists():
        pathlib.Path("killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)

def always(page):
    if page.url.endswith("/7"):
        os._exit(1)
"""


def test_the_jobs_of_a_killed_worker_are_done_again(site):
    site.release.set()
    Path("deadly.py").write_text(DEADLY)
    survived = crawled(site, workers=2, tasks=["deadly:once"])
    assert Path("killed").exists()
    assert survived.everything() == crawled(site, "whole.db", workers=1, tasks=["deadly:once"]).everything()


def test_a_page_that_kills_its_worker_is_unreadable_and_no_other_is(site):
    site.release.set()
    Path("deadly.py").write_text(DEADLY)
    file = crawled(site, workers=1, tasks=["deadly:always"])
    assert (file.skips, file.url("/7"), len(file.pages)) == ({"/7": "unreadable"}, ("ok", None), 32)
    assert (set(file.findings), file.complete) == ({"/gone", "/last#x"}, False)
