import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import linkdb
from linkdb.report.canned import canned
from tests.support.asking import Asker
from tests.support.web import page

COUNTING = "with recursive n(i) as (select 1 union all select i + 1 from n)"


@pytest.fixture
def ask(capsys):
    Path("dist").mkdir()
    Path("dist/index.html").write_text(page("gone"))
    linkdb.crawl("dist", workers=0).close()
    return Asker(capsys, "https://site.invalid")


def test_the_canned_queries_are_listed_with_no_crawl_file(capsys):
    ask = Asker(capsys)
    assert [row[0] for row in ask.rows("query")] == list(canned())
    assert "--param url" in ask.run("query").out


def test_parameters_are_text(ask):
    statement = "select :a, typeof(:b), ':c' -- :d"
    assert ask.rows("query", statement, "--param", "a=x=y", "--param", "b=1") == [("x=y", "text", ":c")]


@pytest.mark.parametrize(
    "statement",
    [
        "select value from json_each('[1]');",
        "select user_version - 1 from pragma_user_version",
        "select min(cid) + 1 from pragma_table_info('urls')",
    ],
)
def test_table_functions_and_reading_pragmas_work(ask, statement):
    assert ask.rows("query", statement) == [(1,)]


@pytest.mark.parametrize(
    "statement",
    [
        "create table mine(x)",
        "create temp table mine(x)",
        "delete from runs returning *",
        "with x as (select 1) update runs set version = 0",
        "update sqlite_master set sql = ''",
        "attach 'other.db' as other",
        "vacuum into 'other.db'",
        "pragma user_version = 9",
        "/* */ PRAGMA journal_mode(wal)",
        "pragma writable_schema = on",
        "begin immediate",
    ],
)
def test_nothing_can_be_written(ask, statement):
    before = Path("crawl.db").read_bytes(), sorted(os.listdir())
    ask.refusal("query", statement)
    assert (Path("crawl.db").read_bytes(), sorted(os.listdir())) == before


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["brokn"], "did you mean 'broken'"),
        (["links"], "select * from links"),
        (["commands/status"], "no canned query"),
        (["selec 1"], "syntax error"),
        (["select 1; select 2"], "one statement"),
        (["/* nothing */"], "no statement"),
        (["select :a"], "--param a="),
        (["select ?"], "no name"),
        (["select 1", "--param", "a=1"], "no parameter 'a'"),
        (["links-to"], "--param url="),
        (["slowest", "--param", "limt=1"], "it takes limit"),
        (["slowest", "--param", "limit=few"], "whole number"),
        (["slowest", "--param", "limit"], "NAME=VALUE"),
        (["slowest", "--param", "limit=1", "--param", "limit=2"], "twice"),
        ([f"{COUNTING} select json(iif(i < 5000, i, 'x')) from n", "-f", "csv"], "malformed JSON"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(ask, args, cause):
    assert cause in ask.refusal("query", *args)


def test_rows_are_streamed_and_ctrl_c_stops_a_query_that_gives_no_more(ask):
    statement = f"{COUNTING} select i from n where i <= 20001"
    command = [sys.executable, "-u", "-m", "linkdb", "query", statement, "-f", "jsonl"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert any("19000" in line for line in process.stdout)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[1] == ""
            assert process.returncode == 130
        finally:
            process.kill()
