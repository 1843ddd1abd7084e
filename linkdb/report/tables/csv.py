"""A table as RFC 4180 CSV, in which no cell is a formula."""

import csv
from itertools import chain
from typing import TextIO

from linkdb.report import escape
from linkdb.report.table import Table, as_text

_FORMULA = frozenset("=+-@＝＋－＠")
_SUSPECT = _FORMULA | {" "}


def write(table: Table, out: TextIO) -> None:
    csv.writer(out).writerows(
        [
            cell if type(cell) is str and cell[:1] not in _SUSPECT and cell.isprintable() else _guarded(cell)
            for cell in row
        ]
        for row in chain([table.columns], table.rows)
    )


def _guarded(cell: object) -> object:
    if cell is None or type(cell) in (int, float):
        return cell
    text = escape.text(as_text(cell))
    # A spreadsheet takes whatever follows an apostrophe as text.
    return "'" + text if text.lstrip()[:1] in _FORMULA else text
