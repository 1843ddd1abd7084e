import os
import subprocess
import sys
from pathlib import Path

import pytest

from linkdb.cli import main
from linkdb.cli.app import COMMANDS
from linkdb.settings import profiles
from linkdb.version import __version__


def linkdb(*args, stdout=subprocess.PIPE, **env):
    command = [sys.executable, "-m", "linkdb", *args]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | env)


def test_the_version(capsys):
    assert (main(["--version"]), capsys.readouterr().out) == (0, f"linkdb {__version__}\n")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_80_columns(name, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main([name, "--help"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith(f"Usage: linkdb {name}")
    assert [line for line in lines if len(line) > 80] == []


@pytest.mark.parametrize("args", [["--help"], [".", "--no-external", "--exclude", "x", "-c", "0"]])
def test_reading_the_arguments_loads_no_heavy_library(args):
    result = linkdb("crawl", *args, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "linkdb.cli.options" in loaded
    assert not loaded & {"typer", "rich", "trio", "httpx", "turbohtml", "tomlkit", "sqlite_utils"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["crwl"], "did you mean 'crawl'"),
        (["crawl", "--exlude", "x"], "--exclude"),
        (["--db=a.db", "report"], "options go after the command: linkdb report --db"),
        (["report", "a.db"], "'a.db'; name a crawl file with --db"),
        (["report", "--page", "a.html", "b.html"], "'b.html'; quote a value"),
        (["report", "--fail-on", "4040"], "not a verdict, a reason or a status"),
        (["report", "--group-by", "host"], "--group-by: expected url or page"),
        (["crawl", "--offline"], "use --no-external"),
        (["crawl", "--strict=no"], "--strict takes no value"),
        (["serve", "--port", "65536"], "from 0 to 65535"),
        (["why"], "is missing"),
        (["why", "\udcff"], "not valid text"),
        (["profile", "lst"], "did you mean 'list'"),
        (["crawl", "http://ed:se/cret@site.invalid"], "'http://site.invalid', write / as %2F"),
        (["crawl", "--retries"], "--retries"),
        (["crawl", ".", "-c", "0"], "--concurrency: expected"),
        (["crawl", ".", "--no-recurse", "--mode", "site"], "--no-recurse"),
        (["crawl", "--config", "a\x1b[2J\nb"], r"cannot read a\x1b[2J\nb"),
        (["crawl", "-p", "none"], "no profile"),
    ],
)
def test_a_mistake_is_one_line_and_exit_2(args, message, capsys):
    assert main(args) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_no_arguments_is_the_help_and_exit_2(capsys):
    assert main([]) == 2
    assert "\nCommands:\n" in capsys.readouterr().err


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = linkdb("profile", "where", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        result = linkdb("profile", "where", stdout=full)
    assert (result.returncode, result.stderr) == (2, "linkdb: No space left on device\n")


def test_text_that_the_terminal_cannot_hold_is_escaped():
    profiles.create("a", "# 日\n")
    assert linkdb("profile", "show", "a", PYTHONIOENCODING="ascii").stdout == "# \\u65e5\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("cr", "crawl"),
        ("crawl --max-pages", "--max-pages"),
        ("crawl --mode si", "site"),
        ("crawl -p d", "docs"),
    ],
)
def test_the_shell_completes(typed, offered):
    profiles.create("docs", "")
    words = {"COMP_WORDS": f"linkdb {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert linkdb(_LINKDB_COMPLETE="complete_bash", **words).stdout.split() == [offered]


def test_a_settings_file_cannot_hide_that_it_is_in_use(capsys):
    Path("linkdb.toml").write_text("quiet = true")
    assert main(["query"]) == 0
    assert capsys.readouterr().err == "Using the settings in linkdb.toml\n"
    assert main(["query", "-q"]) == 0
    assert capsys.readouterr().err == ""
