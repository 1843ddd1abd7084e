"""The Python API inside a caller's own event loop."""

import asyncio
import os
import signal
import tempfile
import threading
from pathlib import Path

import pytest
import trio

import linkdb
from linkdb.store import sealing
from tests.support.memory import HOME, Stored, Web, after
from tests.support.web import page


@pytest.mark.parametrize("name", ["crawl", "check"])
def test_awaiting_under_asyncio_says_what_to_do_instead(name):
    with pytest.raises(linkdb.LinkdbError, match=rf"asyncio\.to_thread\(linkdb\.{name}"):
        asyncio.run(getattr(linkdb, "a" + name)(HOME, fetcher=Web()))
    assert list(Path().iterdir()) == []


def test_that_advice_works():
    async def main():
        with await asyncio.to_thread(linkdb.crawl, HOME, fetcher=Web({"/": page("/gone")})) as crawl:
            return crawl.totals.broken

    assert asyncio.run(main()) == 1


@pytest.mark.parametrize("run", [lambda main: asyncio.run(main()), trio.run], ids=["asyncio", "trio"])
def test_the_first_ctrl_c_stops_a_crawl_inside_a_running_loop(run):
    def interrupt(_):
        os.kill(os.getpid(), signal.SIGINT)
        return after(15, page())

    async def cell():
        loops_handler = signal.getsignal(signal.SIGINT)
        try:
            linkdb.crawl(HOME, fetcher=web)
        finally:
            assert signal.getsignal(signal.SIGINT) is loops_handler

    web = Web({"/": page("/a"), "/a": interrupt})
    with pytest.raises(KeyboardInterrupt):
        run(cell)
    assert Stored().stops == ["interrupted"]
    assert Stored().skips == {"/a": "pending"}
    assert web.closed == 1


async def test_the_callers_tasks_run_while_the_file_is_sealed(monkeypatch):
    sealing_began, caller_ran = threading.Event(), threading.Event()
    seal = sealing.seal

    def seal_once_the_caller_has_run(db):
        sealing_began.set()
        assert caller_ran.wait(10)
        seal(db)

    async def callers_task():
        while not sealing_began.is_set():
            await trio.sleep(0.01)
        caller_ran.set()

    monkeypatch.setattr(sealing, "seal", seal_once_the_caller_has_run)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(callers_task)
        (await linkdb.acrawl(HOME, fetcher=Web({"/": page()}))).close()
    assert Stored().stops == ["finished"]


@pytest.fixture
def scratch(monkeypatch):
    """The folder for temporary files, beside a document with a broken link."""
    Path("README.md").write_text("[gone](gone.md) [far](https://other.test/)")
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("scratch"))


def files():
    return sorted(path.as_posix() for path in Path().rglob("*"))


@pytest.mark.parametrize(
    "check",
    [linkdb.check, lambda *args, **kw: trio.run(lambda: linkdb.acheck(*args, **kw))],
    ids=["check", "acheck"],
)
def test_a_check_leaves_no_file_once_it_is_closed(scratch, check):
    with check("README.md", external=False) as result:
        assert result.totals.broken == 1
    assert files() == ["README.md", "scratch"]


async def test_a_cancelled_check_leaves_no_file(scratch, autojump_clock):
    with trio.move_on_after(5) as scope:
        await linkdb.acheck("README.md", fetcher=Web({"*": after(10, page())}))
    assert scope.cancelled_caught
    assert files() == ["README.md", "scratch"]
