import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import linkdb
from linkdb.cli import main
from linkdb.report.canned import canned
from linkdb.web.names import NAMES
from tests.support.web import page


@pytest.fixture
def site(serve):
    site = serve({"/": page("/gone")})
    linkdb.crawl(site.url, db="crawl.db", workers=0).close()
    return site


def python(*args):
    return subprocess.run([sys.executable, "-m", *args], capture_output=True, text=True, check=True).stdout


def test_each_public_name_and_column_is_described(site):
    with closing(sqlite3.connect("crawl.db")) as db:
        names = db.execute(
            "select name from sqlite_master where type != 'index'"
            " and name not glob '_*' and name not glob 'sqlite_*'"
        )
        actual = {name: [row[1] for row in db.execute(f"pragma table_info({name})")] for (name,) in names}
    assert {name: list(about.columns) for name, about in NAMES.items()} == actual
    assert all(set(about.facets) <= set(about.columns) for about in NAMES.values())


def test_written_metadata_gives_plain_datasette_the_queries_in_a_read_only_folder(site, tmp_path):
    assert main(["serve", "--write-metadata", "metadata.json"]) == 0
    written = Path("metadata.json").read_text()
    assert json.loads(written)["databases"]["crawl"]["queries"].keys() == canned().keys()
    assert str(tmp_path) not in written
    tmp_path.chmod(0o555)
    try:
        answer = python(
            "datasette", "crawl.db", "-m", "metadata.json", "--get", "/crawl/broken.json?_shape=array"
        )
        listed = python("sqlite_utils", "crawl.db", "select url from findings")
    finally:
        tmp_path.chmod(0o755)
    assert [row["url"] for row in json.loads(answer) + json.loads(listed)] == [site.url + "gone"] * 2
    assert sorted(os.listdir()) == ["crawl.db", "metadata.json"]


def test_metadata_is_never_written_over_a_crawl(site, capsys):
    before = Path("crawl.db").read_bytes()
    assert main(["serve", "--write-metadata", "crawl.db"]) == 2
    assert ".json" in capsys.readouterr().err
    assert Path("crawl.db").read_bytes() == before
