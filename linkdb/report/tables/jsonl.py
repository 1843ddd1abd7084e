"""A table as JSON Lines: one object to a line."""

from typing import TextIO

from linkdb.report.table import Table
from linkdb.report.tables.json import objects


def write(table: Table, out: TextIO) -> None:
    out.writelines(row + "\n" for row in objects(table))
