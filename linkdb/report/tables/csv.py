"""A table as RFC 4180 CSV, in which no cell is a formula.

It does not use the module `csv`, which quotes a character at a time. Listings of millions of links repeat
their cells and rows, so remembering the latest ones is several times faster.
"""

from functools import lru_cache
from itertools import chain, islice, starmap
from typing import TextIO

from linkdb.report import escape
from linkdb.report.table import Table, as_text

_FORMULA = frozenset("=+-@＝＋－＠")
_BATCH_ROWS = 500


def write(table: Table, out: TextIO) -> None:
    field = lru_cache(1000, typed=True)(_field)

    @lru_cache(1, typed=True)
    def line(*cells: object) -> str:
        # A lone empty cell is quoted, since readers skip a blank line.
        return ",".join(map(field, cells)) or '""'

    lines = starmap(line, chain([table.columns], table.rows))
    while batch := list(islice(lines, _BATCH_ROWS)):
        out.write("\r\n".join(batch) + "\r\n")


def _field(cell: object) -> str:
    if type(cell) in (int, float):
        return str(cell)
    text = cell if type(cell) is str and cell.isprintable() else escape.text(as_text(cell))
    if text.lstrip()[:1] in _FORMULA:
        text = "'" + text  # A spreadsheet takes whatever follows an apostrophe as text.
    if "," in text or '"' in text or "\n" in text:
        return '"' + text.replace('"', '""') + '"'
    return text
