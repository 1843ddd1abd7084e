import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

from linkdb.cli import main
from tests.support.web import page


def crawl(*args):
    return main(["crawl", "--workers", "0", *args])


def test_the_report_goes_to_stdout_and_decides_the_exit_code(serve, capsys):
    site = serve({"/": page("/gone")})
    assert crawl(site.url, "-f", "json", "-q") == 1
    out, err = capsys.readouterr()
    assert (json.loads(out)["totals"]["broken"], err) == (1, "")


def test_a_file_gives_options_and_the_command_line_undoes_them(serve, monkeypatch):
    site = serve({"/": page("/#nowhere")})
    Path("linkdb.toml").write_text(
        f"targets = '{site.url}'\nfragments = false\nheader = 'T: ${{LINKDB_TOKEN}}'"
    )
    monkeypatch.setenv("LINKDB_TOKEN", "hunter2")
    assert (crawl(), site.seen[-1].headers["t"]) == (0, "hunter2")
    assert crawl("--fragments") == 1
    monkeypatch.delenv("LINKDB_TOKEN")
    assert (crawl(), main(["report"])) == (2, 1)


def test_a_bad_output_fails_before_any_request(serve):
    site = serve({"/": page()})
    assert (crawl(site.url, "-f", "jsn"), crawl(site.url, "-o", "no/a.json"), site.seen) == (2, 2, [])


def test_verbose_logs_each_request(serve, capsys):
    site = serve({"/": page("/a"), "/a": page()})
    assert crawl(site.url, "-v") == 0
    assert f"{site.url}a" in capsys.readouterr().err


def test_an_interrupt_is_130_and_says_how_to_resume(serve):
    asked, ended = threading.Event(), threading.Event()

    def slow(seen):
        asked.set()
        ended.wait(20)
        return page()

    site = serve({"/": page("/slow"), "/slow": slow})
    command = [sys.executable, "-m", "linkdb", "crawl", site.url, "--workers", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert asked.wait(20)
        process.send_signal(signal.SIGTERM)
        _, err = process.communicate(timeout=20)
    ended.set()
    assert process.returncode == 130
    assert "run the same command again to resume crawl.db" in err
