"""A table as an Excel workbook, with a frozen header and filters. Text is always written as text."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from linkdb.report import escape
from linkdb.report.table import Table, as_text

MAX_ROWS = 1_048_576
"""Of one sheet, its header included."""
_MAX_CELL = 32_767
"""In UTF-16 code units."""
_MAX_NAME = 31
_MAX_EXACT = 10**15
_SAMPLE = 200


def write(table: Table, out: TextIO) -> None:
    write_sheets([("Sheet1", table)], out)


def write_sheets(tables: Iterable[tuple[str, Table]], out: TextIO) -> None:
    """A sheet for each table, under its name. Excel takes names of up to 31 characters."""
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        try:
            with Workbook(out.buffer, options) as book:
                for name, table in tables:
                    _write_table(book, name, table)
        except FileCreateError as error:
            raise error.args[0] from None


def _write_table(book: Any, name: str, table: Table) -> None:
    """Rows that do not fit in one sheet go on in `name 2`, and so on."""
    rows = iter(table.rows)
    sample = list(islice(rows, _SAMPLE))
    widths = [
        min(70, max(len(line) for cell in cells for line in as_text(cell).split("\n")) + 4)
        for cells in zip(table.columns, *sample, strict=True)
    ]
    lines = book.add_format({"text_wrap": True, "valign": "top"})
    later_names = (f"{name[: _MAX_NAME - 4]} {part}" for part in count(2))
    sheet, number = _add_sheet(book, name[:_MAX_NAME], table.columns, widths), 0
    for row in chain(sample, rows):
        if number == MAX_ROWS - 1:
            _add_filters(sheet, number, widths)
            sheet, number = _add_sheet(book, next(later_names), table.columns, widths), 0
        number += 1
        _write_row(sheet, number, row, lines)
    _add_filters(sheet, number, widths)


def _add_sheet(book: Any, name: str, columns: Sequence[str], widths: Sequence[int]) -> Any:
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    bold, top = book.add_format({"bold": True, "bottom": 1}), book.add_format({"valign": "top"})
    for index, (column, width) in enumerate(zip(columns, widths, strict=True)):
        sheet.set_column(index, index, width, top)
        _write_text(sheet, 0, index, column, bold)
    return sheet


def _add_filters(sheet: Any, last_row: int, widths: Sequence[int]) -> None:
    if widths:
        sheet.autofilter(0, 0, last_row, len(widths) - 1)


def _write_row(sheet: Any, number: int, row: Sequence[object], lines: Any) -> None:
    for index, cell in enumerate(row):
        if isinstance(cell, bool):
            sheet.write_boolean(number, index, cell)
        elif (isinstance(cell, int) and abs(cell) < _MAX_EXACT) or (
            isinstance(cell, float) and math.isfinite(cell)
        ):
            sheet.write_number(number, index, cell)
        elif text := as_text(cell):
            _write_text(sheet, number, index, text, lines if "\n" in text else None)


def _write_text(sheet: Any, number: int, index: int, text: str, style: Any) -> None:
    text = escape.text(text)
    if len(text) > _MAX_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * _MAX_CELL:
        text = units[: 2 * (_MAX_CELL - 1)].decode("utf-16-le", "ignore") + "…"
    if text.startswith("<r>") and text.endswith("</r>"):
        text = text[:-1] + "…" if len(text) == _MAX_CELL else text + " "  # XlsxWriter would take it for XML
    sheet.write_string(number, index, text, style)
