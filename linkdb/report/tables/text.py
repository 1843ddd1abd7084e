"""A table in aligned columns. No cell is cut or wrapped, so URLs stay clickable."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import TextIO

from linkdb.report import escape
from linkdb.report.table import Table, as_text
from linkdb.report.terminal import Terminal, width

_SAMPLE = 500
"""Rows that are looked at to size the columns."""
_WIDEST = 100
"""A longer cell pushes the rest of its own row aside, not the whole column."""
_GAP = "  "


def write(table: Table, out: TextIO) -> None:
    if not table.columns:
        return
    terminal = Terminal(out)
    rows = iter(table.rows)
    sample = list(islice(rows, _SAMPLE))
    names = [escape.line(name) for name in table.columns]
    columns = [[row[index] for row in sample] for index in range(len(names))]
    widths = [_width([name, *cells]) for name, cells in zip(names, columns, strict=True)]
    if terminal.columns and sample and len(names) > 1 and sum(widths) + 2 * len(names) - 2 > terminal.columns:
        _write_records(names, chain(sample, rows), terminal, out)
        return
    numeric = [all(type(cell) in (int, float) for cell in cells if cell is not None) for cells in columns]
    layout = [
        (size, right and any(cell is not None for cell in cells))
        for size, right, cells in zip(widths, numeric, columns, strict=True)
    ]
    out.write(terminal.paint(_align(names, layout), "bold") + "\n")
    out.write(terminal.paint(_GAP.join("-" * size for size in widths), "dim") + "\n")
    for row in chain(sample, rows):
        for pieces in zip_longest(*map(_lines, row), fillvalue=""):
            out.write(_align(pieces, layout) + "\n")


def _lines(cell: object) -> list[str]:
    return [escape.line(piece) for piece in escape.text(as_text(cell)).split("\n")]


def _width(cells: Iterable[object]) -> int:
    return min(_WIDEST, max(width(piece) for cell in cells for piece in _lines(cell)))


def _align(pieces: Sequence[str], layout: Sequence[tuple[int, bool]]) -> str:
    padded = []
    for piece, (size, right) in zip(pieces, layout, strict=True):
        space = " " * (size - width(piece))
        padded.append(space + piece if right else piece + space)
    return _GAP.join(padded).rstrip()


def _write_records(
    names: Sequence[str], rows: Iterable[Sequence[object]], terminal: Terminal, out: TextIO
) -> None:
    """One cell to a line, where the terminal is too narrow for a row."""
    size = max(map(width, names))
    for number, row in enumerate(rows):
        if number:
            out.write("\n")
        for name, cell in zip(names, row, strict=True):
            if cell not in (None, ""):
                label = terminal.paint(" " * (size - width(name)) + name, "dim")
                out.write(label + _GAP + f"\n{' ' * size}{_GAP}".join(_lines(cell)) + "\n")
