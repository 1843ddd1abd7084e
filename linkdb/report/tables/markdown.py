"""A table in GitHub's Markdown, in which no cell holds markup."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from linkdb.report import escape
from linkdb.report.table import Table, as_text


def write(table: Table, out: TextIO) -> None:
    out.writelines(lines(table))


def lines(table: Table) -> Iterator[str]:
    if table.columns:
        yield _row(table.columns) + "|" + " --- |" * len(table.columns) + "\n"
        yield from map(_row, table.rows)


def _row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(escape.markdown(as_text(cell)) for cell in cells) + " |\n"
