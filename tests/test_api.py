import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trio

import linkdb
from tests.support.memory import HOME, SITE, Stored, Web, after, reply
from tests.support.web import page

ROOT = Path(__file__).parent.parent
MANUAL = (ROOT / "docs/api.md").read_text("utf-8")

SEAMS = """
import os, pathlib, linkdb

class Fetcher:
    async def fetch(self, request):
        found = request.url.endswith("/")
        return linkdb.Response(200 if found else 404, [("Content-Type", "text/html")], b"<a href=/gone>x</a>")

    async def aclose(self):
        pathlib.Path(f"closed-{os.getpid()}").touch()

def process(page):
    print("noise from a task")
    return os.getpid()

def reporter(crawl):
    return f"{crawl.totals.broken} to mend"
"""


@pytest.fixture
def web():
    return Web({"/": page("/a", "/gone", "/shut"), "/a": page("/#x"), "/shut": reply(403)})


def python(*args):
    return subprocess.run([sys.executable, *args], capture_output=True, text=True, timeout=60)


def pages_read(web):
    with linkdb.crawl(HOME, fetcher=web) as crawl:
        return crawl.totals.pages


def test_the_exports_are_pinned_and_documented():
    names = {"Crawl", "FetchError", "Fetcher", "LinkdbError", "Page", "Progress", "Request", "Response"}
    names |= {"Repair", "Repairs", "acheck", "acrawl", "check", "crawl", "open"}
    assert set(linkdb.__all__) == {*names, "__version__"}
    assert {getattr(linkdb, name).__name__ for name in names} == names
    assert not [name for name in names if f"linkdb.{name}" not in MANUAL]
    assert not hasattr(linkdb, "run")
    assert Path(linkdb.__file__).with_name("py.typed").exists()


def test_the_manuals_examples_run_as_a_plain_script():
    shutil.copytree(ROOT / "examples", "examples")
    Path("script.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.S)))
    ran = python("-W", "error", "script.py")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.count(" broken of ") == 1


def test_a_crawl_answers_questions_and_prints_nothing(web, capfd):
    Path("linkdb.toml").write_text("not even toml")
    with linkdb.crawl(HOME, fetcher=web, db=Path("old.db")) as old:
        assert (old.totals.pages, old.totals["broken"], old.exit_code) == (2, 3, 1)
        assert {finding.address for finding in old.findings()} == {
            SITE + p for p in ("/gone", "/shut", "/#x")
        }
        assert old.query("select url from pages where depth = ?", [1]) == [{"url": SITE + "/a"}]
        assert json.loads(old.report("json"))["totals"] == dict(old.totals)
        web.serve({"/gone": page()})
        with linkdb.crawl(HOME, fetcher=web) as new:
            assert [change.url for change in new.diff(old).changes("fixed")] == [SITE + "/gone"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_dept": 1}, "max.depth"),
        ({"concurrency": 0}, "concurrency"),
        ({"workers": 2, "tasks": [print]}, "module:attribute"),
    ],
)
def test_a_bad_option_is_refused_before_any_request(web, options, cause):
    with pytest.raises(linkdb.LinkdbError, match=cause):
        linkdb.crawl(HOME, fetcher=web, **options)
    assert (web.seen, list(Path().iterdir())) == ([], [])


def test_open_makes_no_file():
    with pytest.raises(linkdb.LinkdbError, match="no crawl file"):
        linkdb.open("typo.db")
    assert not list(Path().iterdir())


def test_crawl_works_under_asyncio_under_trio_and_in_a_thread(web):
    async def cell():
        return pages_read(web)

    with ThreadPoolExecutor(1) as thread:
        assert (asyncio.run(cell()), trio.run(cell), thread.submit(pages_read, web).result()) == (2, 2, 2)


def test_under_asyncio_workers_start_and_errors_arrive(serve):
    site = serve({"/": page("/gone")})

    async def cell(url):
        with linkdb.crawl(url, workers=1) as crawl:
            return crawl.totals.broken

    assert asyncio.run(cell(site.url)) == 1
    with pytest.raises(linkdb.LinkdbError, match="404"):
        asyncio.run(cell(site.url + "gone"))


async def test_two_crawls_can_run_at_once(web, autojump_clock):
    async def crawl(name):
        (await linkdb.acrawl(HOME, fetcher=web, db=name)).close()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(crawl, "a.db")
        nursery.start_soon(crawl, "b.db")
    assert Stored("a.db").pages == Stored("b.db").pages == {"/", "/a"}


def test_ctrl_c_stops_in_order_and_gives_the_handler_back(web):
    def interrupt(_):
        signal.raise_signal(signal.SIGINT)
        return after(30, page())

    web.serve({"/a": interrupt})
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        pages_read(web)
    assert (Stored().stops, web.closed, signal.getsignal(signal.SIGINT)) == (["interrupted"], 1, handler)


@pytest.mark.parametrize("pattern", [re.compile("/SH", re.I), lambda url: url.endswith("/shut")])
def test_a_pattern_may_be_a_regular_expression_or_a_predicate(web, pattern):
    assert web.crawl(exclude=[pattern]).skips == {"/shut": "excluded"}
    assert set(web.crawl(exclude=["re:/[a-z]+$"], allow=[pattern]).findings) == {"/shut"}
    assert set(web.crawl(include=[pattern]).findings) == {"/shut"}
    assert set(web.crawl(accept=[pattern]).findings) == {"/gone", "/#x"}
    assert set(web.crawl(accept=[(pattern, "404")]).findings) == {"/gone", "/#x", "/shut"}
    with linkdb.open(accept=[pattern]) as lenient, linkdb.open() as as_stored:
        assert (lenient.totals.broken, as_stored.totals.broken) == (2, 3)


def test_going_on_without_a_predicate_is_refused(web):
    def shut(url):
        return url.endswith("/shut")

    web.serve({"/a": after(5, page("/b/shut"))})
    web.crawl(exclude=[shut], max_time=1)
    with pytest.raises(linkdb.LinkdbError, match="exclude"):
        web.crawl(targets=[])
    assert set(web.crawl(exclude=[shut]).skips) == {"/shut", "/b/shut"}


@pytest.mark.parametrize("stop", [{}, {"max_time": 1}, {"cancel_after": 1}])
def test_a_fetcher_is_closed_once_however_the_crawl_ends(web, stop):
    web.serve({"/a": after(5, page())})
    web.crawl(**stop)
    assert web.closed == 1


class Faulty(linkdb.Response):
    async def read(self):
        raise ZeroDivisionError


def divide(_):
    raise ZeroDivisionError


@pytest.mark.parametrize(
    "route", [divide, Faulty(200, [("Content-Type", "text/html")])], ids=["fetch", "read"]
)
def test_a_fault_in_a_fetcher_is_blamed_on_no_link(web, route):
    web.serve({"/a": route})
    with pytest.raises(linkdb.LinkdbError, match=r"fetcher.*/a.*ZeroDivisionError"):
        web.crawl()
    web.serve({"/a": page()})
    assert (web.crawl().pages, len(Stored().stops)) == ({"/", "/a"}, 2)


def test_a_task_sees_each_page_once_and_its_result_is_stored(web):
    def summary(page):
        return {"title": page.title, "links": len(page.document.select("a")), "start": page.body[:2].decode()}

    results = web.crawl(tasks=[summary]).rows("select page, result from task_results order by page")
    assert [(url, json.loads(result)) for url, result in results] == [
        ("/", {"title": "Page", "links": 3, "start": "<!"}),
        ("/a", {"title": "Page", "links": 1, "start": "<!"}),
    ]


def test_two_tasks_of_one_name_both_keep_their_results(web):
    file = web.crawl(tasks=[lambda _: 1, lambda _: 2])
    assert sorted(file.column("select result from task_results")) == ["1", "1", "2", "2"]


@pytest.mark.parametrize("fault", [divide, lambda _: {1, 2}], ids=["raises", "not JSON"])
def test_a_task_that_fails_stops_the_crawl_until_it_is_mended(web, fault):
    def task(page):
        return fault(page) if fault and page.url.endswith("/a") else 1

    with pytest.raises(linkdb.LinkdbError, match=r"task.*/a"):
        web.crawl(tasks=[task])
    fault = None
    assert web.crawl(tasks=[task]).everything() == web.crawl(tasks=[task], db="whole.db").everything()


def test_progress_rises_to_the_totals_and_done_comes_last(web):
    web.serve({"/a": after(3, page())})
    events = []
    web.crawl(on_progress=events.append, on_done=lambda crawl: events.append(crawl.totals))
    *steps, totals = events
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert SITE + "/a" in {step.waiting for step in steps}
    assert steps[-1][:5] == (totals.urls, 0, totals.broken, totals.pages, totals.links)


def test_callbacks_may_be_named(web, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", [*sys.path])
    web.crawl(on_progress="builtins:print", on_done="builtins:print")
    assert re.fullmatch(r"(Progress.*\n)+<Crawl crawl.db>\n", capsys.readouterr().out)


def test_an_exception_from_a_callback_reaches_the_caller_and_the_crawl_can_go_on(web):
    web.serve({"/a": after(3, page())})
    with pytest.raises(ZeroDivisionError):
        web.crawl(on_progress=divide)
    assert (web.closed, web.crawl().pages) == (1, {"/", "/a"})


@pytest.mark.parametrize("workers", [0, 2])
def test_named_seams_work_from_python(serve, monkeypatch, workers):
    monkeypatch.setattr(sys, "path", [*sys.path])
    name, site = f"seams_{workers}", serve()
    Path(f"{name}.py").write_text(SEAMS)
    with linkdb.crawl(
        site.url, fetcher=f"{name}:Fetcher", tasks=[f"{name}:process"], workers=workers
    ) as crawl:
        assert crawl.report(f"{name}:reporter") == "1 to mend"
        (row,) = crawl.query("select result from task_results")
    assert (int(row["result"]) == os.getpid()) == (workers == 0)
    assert (len(list(Path().glob("closed-*"))), site.seen) == (1, [])


@pytest.mark.parametrize("workers", ["0", "1"])
def test_named_seams_work_from_the_command_line(serve, workers):
    site = serve()
    Path("seams.py").write_text(SEAMS)
    seams = ["--fetcher", "seams:Fetcher", "--task", "seams:process", "-f", "seams:reporter"]
    ran = python("-P", "-m", "linkdb", "crawl", site.url, "--workers", workers, *seams)
    assert (ran.returncode, ran.stdout.splitlines()[-1], site.seen) == (1, "1 to mend", []), ran.stderr
    assert Stored().column("select task from task_results") == ["seams:process"]


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("seam", [{"fetcher": "json:nothing"}, {"tasks": ["no_such_module:task"]}])
def test_a_seam_that_cannot_be_loaded_is_one_error(serve, monkeypatch, seam, workers):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(linkdb.LinkdbError, match="cannot load"):
        linkdb.crawl(serve({"/": page()}).url, workers=workers, **seam)
    assert not list(Path().iterdir())
