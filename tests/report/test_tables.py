import csv
import io
import json
import os
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb.report import escape
from linkdb.report.formats import FORMATS, TABLE_FORMATS, write_table
from linkdb.report.table import Table
from linkdb.report.tables import xlsx
from tests.support.shop import HOSTILE, Screen

TEXT_FORMATS = [name for name in TABLE_FORMATS if not FORMATS[name].binary]


def printed(format, columns, *rows, out=None):
    out = io.StringIO() if out is None else out
    write_table(Table(columns, iter(rows)), format, out)
    return out.getvalue()


def workbook(columns, rows):
    with open("table.xlsx", "w") as out:
        write_table(Table(columns, iter(rows)), "xlsx", out)
    return openpyxl.load_workbook("table.xlsx")


def test_text_aligns_numbers_wide_characters_and_cells_of_several_lines():
    assert printed("text", ["n", "name", "on"], (5, "日本", "a\nb"), (1234, "x", None)).splitlines() == [
        "   n  name  on",
        "----  ----  --",
        "   5  日本  a",
        "            b",
        "1234  x",
    ]


def test_text_gives_a_cell_to_a_line_where_the_terminal_is_too_narrow(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((40, 24)))
    url = "https://example.com/" + "x" * 60
    lines = printed("text", ["status", "url"], (404, url), (None, "b"), out=Screen()).splitlines()
    assert lines == ["status  404", f"   url  {url}", "", "   url  b"]


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_no_format_lets_a_control_character_through(format):
    text = printed(format, [HOSTILE], (HOSTILE + "\x9b\x00\ud800",))
    assert not set(text) & set("\x1b\x08\x9b\x00\u202e\ud800")
    assert "alert(1)" in text


@pytest.mark.parametrize("format", ["text", "json", "jsonl", "markdown"])
def test_no_line_is_a_command_to_a_ci_runner(format):
    text = printed(format, ["text"], (HOSTILE,), ("  ::stop-commands::x",))
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "\r=1", "\u202e=1"])
def test_csv_holds_no_formula(formula):
    (header,), (cell,) = csv.reader(io.StringIO(printed("csv", [formula], (formula,))))
    assert header[0] == cell[0] == "'"


def test_csv_keeps_numbers_nulls_blobs_and_lines():
    text = printed("csv", "abcde", (-1, None, b"\x00\xff", 'a,"b"\nc', True))
    assert text == 'a,b,c,d,e\r\n-1,,00ff,"a,""b""\nc",true\r\n'


@given(st.lists(st.tuples(st.text(), st.none() | st.integers() | st.booleans())))
def test_json_loses_nothing(rows):
    objects = [{"a": a, "b": b} for a, b in rows]
    assert json.loads(printed("json", "ab", *rows)) == objects
    assert [json.loads(line) for line in printed("jsonl", "ab", *rows).splitlines()] == objects


def test_json_has_a_place_for_blobs_infinities_and_repeated_names():
    text = printed("json", ["a", "a", "a"], (b"\x01", float("inf"), "##[x"))
    assert json.loads(text) == [{"a": "01", "a:2": None, "a:3": "##[x"}]


def test_markdown_holds_no_markup_but_links_a_bare_url():
    row = ("<b>*a*|[x](y)\n@team `c`", "https://example.com/a_b_c")
    assert printed("markdown", "ab", row).splitlines() == [
        "| a | b |",
        "| --- | --- |",
        r"| \<b\>\*a\*\|\[x\](y)<br>@&#8288;team \`c\` | <https://example.com/a_b_c> |",
    ]


def test_xlsx_has_typed_cells_a_frozen_header_and_filters():
    rich = "<r><t>a</t></r>"
    sheet = workbook("abcde", [("=1+1", 404, None, b"\xff", rich), ("a\x00\nb", 2**62, True, 0.5, "")]).active
    assert list(sheet.values) == [
        tuple("abcde"),
        ("=1+1", 404, None, "ff", rich + " "),
        ("a\ufffd\nb", str(2**62), True, 0.5, None),
    ]
    assert (sheet["A2"].data_type, sheet.freeze_panes, sheet.auto_filter.ref) == ("s", "A2", "A1:E3")


def test_xlsx_cuts_a_cell_that_excel_would_refuse():
    cell = workbook("a", [("😀" * 20_000,)]).active["A2"].value
    assert cell == "😀" * 16_383 + "…"


def test_xlsx_goes_on_in_a_new_sheet(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 3)
    book = workbook("n", [(n,) for n in range(4)])
    assert [[n for (n,) in sheet.values] for sheet in book] == [["n", 0, 1], ["n", 2, 3]]
    assert [sheet.auto_filter.ref for sheet in book] == ["A1:A3", "A1:A3"]


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_memory_does_not_grow_with_the_rows(format):
    def peak(count):
        with open("table", "w") as out:
            tracemalloc.start()
            write_table(Table("a", ((f"{n:0500}",) for n in range(count))), format, out)
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return most

    peak(1)
    assert peak(4000) < peak(1000) + 500_000
    assert Path("table").stat().st_size > 1000


@given(st.text(st.characters(max_codepoint=0xFFFF, exclude_characters="<&]")))
def test_inert_text_is_valid_xml_and_an_inert_line_is_one_line(raw):
    assert (ElementTree.fromstring(f"<a>{escape.text(raw)}</a>").text or "") == escape.text(raw)
    assert len(f"a{escape.line(raw)}z".splitlines()) == 1
