import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from linkdb.cli.app import run
from tests.support.shop import crawl_shop


def test_a_stored_crawl_is_judged_again(serve, capsys):
    crawl_shop(serve)
    assert run(["report", "--accept", "404", "--accept", "*/a=missing-fragment"]) == 0
    assert "Passed, but the crawl is not complete." in capsys.readouterr().out
    assert run(["report", "--show", "redirect", "-f", "json"]) == 1
    assert [one["verdict"] for one in json.loads(capsys.readouterr().out)["findings"]] == ["redirect"]


def test_an_editor_gets_a_spreadsheet_for_one_section(serve, capsys):
    site, _ = crawl_shop(serve)
    assert run(["report", "--page", "/a*", "-o", "a.xlsx"]) == 1
    header, *rows = openpyxl.load_workbook("a.xlsx").active.values
    assert header[:6] == ("page", "title", "line", "text", "url", "problem")
    assert [row[:3] for row in rows] == [(site.url + "a", "Page A", 2), (site.url + "a", "Page A", 3)]
    assert capsys.readouterr().out == ""


def test_each_output_is_written(serve, capsys):
    crawl_shop(serve)
    assert run(["report", "-f", "github", "-o", "-", "-o", "a.md", "-o", "b.json"]) == 1
    assert capsys.readouterr().out.startswith("::error ")
    assert Path("a.md").read_text().startswith("## Links")
    assert len(json.loads(Path("b.json").read_text())["findings"]) == 4


def test_a_table_is_written_whole_to_each_output(serve):
    crawl_shop(serve)
    assert run(["status", "-o", "a.json", "-o", "b.jsonl"]) == 0
    rows = json.loads(Path("a.json").read_text())
    assert len(rows) == 8
    assert list(map(json.loads, Path("b.jsonl").read_text().splitlines())) == rows


def test_the_format_may_be_a_function_of_ones_own(serve, capsys):
    crawl_shop(serve)
    Path("own_format.py").write_text("def count(crawl): return f'{crawl.totals.broken} to mend'")
    assert run(["report", "-f", "own_format:count"]) == 1
    assert capsys.readouterr().out == "3 to mend"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["-f", "yaml"], "choose from"),
        (["-f", "absent_module:f"], "cannot load"),
        (["--page", "a", "--group-by", "url"], "cannot go with"),
        (["--page", "re:("], "not a valid regular expression"),
        (["-f", "json", "-o", "a.md", "-o", "b.csv"], "nowhere to go"),
        (["--group-by", "page", "-o", "-", "-o", "a.xml"], "cannot print this as 'junit'"),
        (["--db", "none.db"], "no crawl file"),
    ],
)
def test_a_mistake_is_one_line(serve, capsys, args, words):
    crawl_shop(serve)
    assert run(["report", *args]) == 2
    out, err = capsys.readouterr()
    assert out == "" and words in err and err.count("\n") == 1


def test_the_text_report_imports_no_heavy_library(serve):
    crawl_shop(serve)
    code = "import sys; from linkdb.cli.app import run; run(['report']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.split()
    assert "linkdb.report.reports.text" in loaded
    assert not {"rich", "xlsxwriter", "httpx", "trio", "sqlite_utils"} & set(loaded)
