import os
import subprocess
import sys
from pathlib import Path

import pytest

from linkdb.cli.output import choose_outputs, print_tables
from linkdb.errors import LinkdbError
from linkdb.report.table import Table
from tests.support.shop import crawl_folder
from tests.support.web import page

TABLE = Table(["name"], [("café",)])


def print_table(table, format, file):
    print_tables(table, choose_outputs(format, file and [file]))


@pytest.mark.parametrize(
    ("format", "name", "start"),
    [
        (None, "a.CSV", b"\xef\xbb\xbfname\r\ncaf\xc3\xa9"),
        (None, "a.md", b"| name |"),
        (None, "a.xlsx", b"PK"),
        (None, "summary", b"name\n----"),
        ("jsonl", "a.csv", b'{"name"'),
    ],
)
def test_the_extension_picks_the_format_unless_one_is_given(format, name, start):
    print_table(TABLE, format, Path(name))
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("output", [None, Path("-")])
def test_csv_on_a_pipe_has_no_bom(capsysbinary, output):
    print_table(TABLE, "csv", output)
    assert capsysbinary.readouterr().out == "name\r\ncafé\r\n".encode()


@pytest.mark.parametrize(
    ("format", "name", "words"),
    [
        ("xlsx", None, "needs a file"),
        ("junit", None, "choose from text, csv"),
        (None, "a.html", "choose from text, csv"),
        (None, "a.pdf", "names no format"),
        (None, "none/a.csv", "no folder none"),
        ("csv", ".", "it is a folder"),
        ("csv", "new.db", "crawl file"),
    ],
)
def test_what_cannot_be_written_is_refused(format, name, words):
    with pytest.raises(LinkdbError, match=words):
        print_table(TABLE, format, name and Path(name))
    assert os.listdir() == []


def test_a_crawl_file_is_never_written_over_whatever_its_name():
    crawl_folder({"index.html": page()}, db="site.sqlite").close()
    Path("alias.csv").symlink_to("site.sqlite")
    before = Path("site.sqlite").read_bytes()
    for name in ("site.sqlite", "alias.csv"):
        with pytest.raises(LinkdbError, match="crawl file"):
            print_table(TABLE, "csv", Path(name))
    assert Path("site.sqlite").read_bytes() == before


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_failure_halfway_leaves_the_old_file(name):
    def rows():
        yield from [("row",)] * 1000
        raise LinkdbError("halfway")

    Path(name).write_text("old")
    with pytest.raises(LinkdbError, match="halfway"):
        print_table(Table(["a"], rows()), None, Path(name))
    assert (os.listdir(), Path(name).read_text()) == ([name], "old")


def test_a_replaced_file_keeps_its_mode_and_its_links():
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    print_table(TABLE, None, Path("link.csv"))
    assert Path("link.csv").is_symlink() and Path("private.csv").stat().st_mode & 0o777 == 0o600
    assert "café" in Path("private.csv").read_text("utf-8")


def test_a_closed_pipe_ends_quietly_and_keeps_the_exit_code():
    crawl_folder({"index.html": page("/gone")}).close()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "linkdb", "report"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
