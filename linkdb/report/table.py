"""The value that every listing is, whatever format it will be printed in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

_BATCH_ROWS = 1000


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

    def copies(self, number: int) -> Iterator["Table"]:
        """The table several times, to be read one after the other. The rows wait in a temporary file."""
        if number == 1:
            yield self
            return
        import pickle
        from tempfile import TemporaryFile

        with TemporaryFile() as spool:
            rows, batches = iter(self.rows), 0
            while batch := [tuple(row) for row in islice(rows, _BATCH_ROWS)]:
                pickle.dump(batch, spool)
                batches += 1
            for _ in range(number):
                spool.seek(0)
                yield Table(self.columns, (row for _ in range(batches) for row in pickle.load(spool)))


def as_text(cell: object) -> str:
    """NULL is empty, a blob is hexadecimal, and a boolean is `true` or `false`."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return cell.hex() if isinstance(cell, bytes) else str(cell)
