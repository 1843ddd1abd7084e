"""The value that every listing is, whatever format it will be printed in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]
    """Read once, and never held whole. Cells are SQLite's values, or booleans."""

    def dicts(self) -> Iterator[dict[str, Any]]:
        """The rows by column name. A name that SQL gave twice becomes `url`, `url:2`."""
        names: list[str] = []
        for column in self.columns:
            name, number = column, 1
            while name in names:
                number += 1
                name = f"{column}:{number}"
            names.append(name)
        return (dict(zip(names, row, strict=True)) for row in self.rows)


def as_text(cell: object) -> str:
    """NULL is empty, a blob is hexadecimal, and a boolean is `true` or `false`."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return cell.hex() if isinstance(cell, bytes) else str(cell)
