"""A file in format 1 is served, compared and taken as a baseline, and stays as it is.

format_1.db.gz is a crawl of `FILES`, written by the last version that had that format.
"""

import gzip
from pathlib import Path

import pytest

import linkdb
from linkdb.cli import main
from linkdb.report.diff import compare

FILES = {
    "index.html": '<title>Home</title><a href="a.html#nowhere">a</a> <a href="gone.html">gone</a>',
    "a.html": "<title>A</title><p id=top-tip>Tea",
}
OLD, NEW = Path("old.db"), Path("new.db")


@pytest.fixture(autouse=True)
def crawls():
    stored = gzip.decompress(Path(__file__).with_name("format_1.db.gz").read_bytes())
    OLD.write_bytes(stored)
    Path("dist").mkdir()
    for name, text in FILES.items():
        Path("dist", name).write_text(text)
    linkdb.crawl("dist", db=str(NEW)).close()
    yield
    assert OLD.read_bytes() == stored


@pytest.mark.parametrize("sides", [(OLD, NEW), (NEW, OLD)])
def test_it_is_either_side_of_a_diff(sides):
    diff = compare(*sides, links=True)
    assert [change.change for change in diff.changes()] == ["still-broken", "still-broken"]
    assert diff.notes == []


def test_it_is_a_baseline():
    with linkdb.crawl("dist", baseline=str(OLD)) as crawl:
        assert [finding.known for finding in crawl.findings()] == [True, True]


def test_it_is_served(client_of):
    with client_of(OLD) as web:
        assert "Failed: 2 problems." in web.get("/").text
        assert "suggestion" in web.get("/old/findings.json").json()["columns"]


def test_its_metadata_comes_with_a_note(capsys):
    assert main(["serve", str(OLD), "--write-metadata", "metadata.json"]) == 0
    assert "another version of linkdb wrote old.db" in capsys.readouterr().err
