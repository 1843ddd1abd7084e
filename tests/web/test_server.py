import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

import linkdb
from linkdb.cli import main
from tests.support.web import page

LINKDB = [sys.executable, "-m", "linkdb"]


@contextmanager
def running(*args):
    with subprocess.Popen(
        [*LINKDB, *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def url_of(process):
    return re.search(r"http://127\.0\.0\.1:\d+/", process.stderr.readline())[0]


@pytest.fixture
def crawled(serve):
    linkdb.crawl(serve({"/": page("/gone")}).url, db="crawl.db", workers=0).close()


@pytest.mark.parametrize(("sent", "code"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_signal_ends_datasette_too_and_quietly(crawled, sent, code):
    with running("serve", "--port", "0") as process:
        url = url_of(process)
        assert "/gone" in httpx.get(url).text
        process.send_signal(signal.Signals[sent])
        assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == code
    with pytest.raises(httpx.ConnectError):
        httpx.get(url)


def test_a_taken_port_is_named(crawled, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 2
    assert capsys.readouterr().err == f"linkdb: port {port} is taken: choose another with --port\n"


def test_a_file_that_is_no_crawl_is_refused(capsys):
    Path("notes.db").write_text("not a crawl")
    assert main(["serve", "notes.db"]) == 2
    assert "notes.db is not a linkdb crawl" in capsys.readouterr().err


def test_a_running_crawl_is_shown_and_still_ends_as_one_file(serve):
    release = threading.Event()
    site = serve({"/": page("/gone", "/slow"), "/slow": lambda seen: release.wait(60) and page()})
    with running("crawl", site.url, "--workers", "0") as crawl:
        while not site.asked("/slow"):
            assert crawl.poll() is None
            time.sleep(0.02)
        with running("serve", "--port", "0") as server:
            url = url_of(server)
            while "/gone" not in (overview := httpx.get(url).raise_for_status().text):
                assert crawl.poll() is None
            assert "still running" in overview
            for path in (
                "crawl/broken",
                "crawl/links",
                "crawl",
                "crawl?sql=select+1",
                "-/url?url=/",
                "-/diff",
            ):
                assert "The crawl is still running" in httpx.get(url + path).text
            assert "/gone" in httpx.get(url + "crawl/broken.json").text
            assert (
                "broken-unfinished.csv" in httpx.get(url + "crawl/broken.csv").headers["content-disposition"]
            )
            release.set()
            assert crawl.wait(30) == 1
            assert "running" not in httpx.get(url + "crawl/broken").text
            assert "Failed: 1 problem." in httpx.get(url).text
            assert [file.name for file in Path().glob("crawl.db*")] == ["crawl.db"]


def test_a_killed_crawl_is_told_from_a_running_one(serve, client_of):
    release = threading.Event()
    site = serve({"/": page("/slow"), "/slow": lambda seen: release.wait(60) and page()})
    with running("crawl", site.url, "--workers", "0") as crawl:
        while not site.asked("/slow"):
            assert crawl.poll() is None
            time.sleep(0.02)
        with client_of(Path("crawl.db")) as web:
            assert "still running" in web.get("/crawl/broken").text
            crawl.kill()
            crawl.wait()
            assert "The crawl was killed" in web.get("/crawl/broken").text
            assert "Passed" not in web.get("/").text
    release.set()


def test_a_file_that_is_replaced_or_deleted_is_followed(serve, client_of):
    first, second = serve({"/": page()}), serve({"/": page()})
    linkdb.crawl(first.url, workers=0).close()
    with client_of(Path("crawl.db")) as web:
        assert first.url in web.get("/crawl").text
        linkdb.crawl(second.url, workers=0).close()
        for path in ("/", "/crawl", "/crawl?sql=select+url+from+pages"):
            assert first.url not in (text := web.get(path).text)
            assert second.url in text
        Path("crawl.db").unlink()
        assert (response := web.get("/crawl/broken")).status_code == 503
        assert "there is no crawl file" in response.text
