import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

import linkdb
from linkdb.cli import main
from tests.support.web import page

COLUMNS = ["change", "url", "fragment", "old", "new"]


def crawl(site, db="crawl.db"):
    linkdb.crawl(site.url, db=db, workers=0).close()


@pytest.fixture
def site(serve):
    """Crawled twice into crawl.db, with one link mended and one broken in between."""
    site = serve({"/": page("/old")})
    crawl(site)
    site.routes["/"] = page(extra='<a href="/new">a | <b>&lt;b&gt;</b> \x1b[2J</a>')
    crawl(site)
    return site


def test_text_leads_with_what_is_newly_broken_and_where(site, capsys):
    assert main(["diff"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "Newly broken (1)",
        f"  {site.url}new  404",
        f'      on {site.url}:2 "a | <b> \ufffd[2J"',
        "",
        "Fixed (1)",
        f"  {site.url}old  404 -> not linked",
        "",
        "1 newly broken, 1 fixed.",
    ]


def test_every_table_format_has_the_same_rows(site, capsys):
    rows = [
        ["newly-broken", site.url + "new", None, None, "404"],
        ["fixed", site.url + "old", None, "404", "not linked"],
    ]
    objects = [dict(zip(COLUMNS, row, strict=True)) for row in rows]

    def printed(format):
        assert main(["diff", "-f", format]) == 1
        return capsys.readouterr().out

    whole = json.loads(printed("json"))
    assert (whole["changes"], whole["totals"]["fixed"], whole["totals"]["page-added"]) == (objects, 1, 0)
    assert list(map(json.loads, printed("jsonl").splitlines())) == objects
    assert [[cell or None for cell in row] for row in csv.reader(io.StringIO(printed("csv")))] == [
        COLUMNS,
        *rows,
    ]
    assert r"a \| \<b\>" in printed("markdown")
    assert main(["diff", "-o", "diff.xlsx"]) == 1
    sheet = openpyxl.load_workbook("diff.xlsx").active
    assert [[cell or None for cell in row] for row in sheet.values] == [COLUMNS, *rows]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_an_anchor_that_many_pages_lost_takes_one_line(serve, capsys, format):
    paths = [f"/{n}" for n in range(5)]
    site = serve({"/": page(*paths, extra="<p id=intro>"), "*": page(extra="<nav id=menu>")})
    crawl(site)
    site.routes.update({"/": page(*paths), "*": page()})
    crawl(site)
    assert main(["diff", "-f", format]) == 0
    out = capsys.readouterr().out
    intro, menu = (line for line in out.splitlines() if site.url in line)
    assert "/#intro" in intro and "/0#menu" in menu and "and on 4 more pages" in menu
    assert "6 anchors removed" in out and "csv" not in out


def test_markdown_fits_in_a_comment(serve, capsys):
    site = serve({"/": page()})
    crawl(site)
    site.routes["/"] = page(*(f"/{number}{'_' * 3000}" for number in range(40)))
    crawl(site)
    main(["diff", "--links", "-f", "markdown"])
    out = capsys.readouterr().out
    assert out.startswith("### Links: 40 newly broken, 40 links added.")
    assert out.count("And 15 more") == 2
    assert len(out) < 65_536


def test_one_argument_is_compared_with_db(site, capsys):
    crawl(site, "same.db")
    assert main(["diff", "same.db"]) == 0
    assert capsys.readouterr().out.endswith("Nothing newly broken, 1 still broken.\n")


def test_history_of_other_targets_is_passed_over(site, serve, capsys):
    crawl(serve({"/": page()}))
    assert main(["diff"]) == 2
    assert "no earlier crawl of the same target" in capsys.readouterr().err
    crawl(site)
    Path("crawl.history/stray.db").write_text("not a crawl")
    assert main(["diff"]) == 0
    assert "1 still broken" in capsys.readouterr().out


def test_a_missing_or_damaged_file_is_named(site, capsys):
    whole = Path("crawl.db").read_bytes()
    Path("damaged.db").write_bytes(whole[:8192] + bytes(len(whole) - 8192))
    for name in ("missing.db", "damaged.db"):
        assert main(["diff", name, "crawl.db"]) == 2
        assert name in capsys.readouterr().err
    assert not Path("missing.db").exists()
