"""A table as a JSON array of objects, one to a line."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import TextIO

from linkdb.report.table import Table, as_text

# ASCII, so that no control or bidirectional character reaches a terminal, and nothing is lost for it.
_encode = json.JSONEncoder(default=as_text, allow_nan=False).encode


def write(table: Table, out: TextIO) -> None:
    write_array(objects(table), out)
    out.write("\n")


def objects(table: Table) -> Iterator[str]:
    for row in table.dicts():
        try:
            yield encode(row)
        except ValueError:  # SQLite has infinities, and JSON has none
            yield encode(
                {name: None if cell in (math.inf, -math.inf) else cell for name, cell in row.items()}
            )


def encode(value: object) -> str:
    # `#` cannot occur outside a string, and CI runners obey `##[command]` anywhere in a line.
    return _encode(value).replace("##", "#\\u0023")


def write_array(encoded: Iterable[str], out: TextIO, indent: str = "") -> None:
    opening = "["
    for item in encoded:
        out.write(f"{opening}\n{indent}  {item}")
        opening = ","
    out.write("[]" if opening == "[" else f"\n{indent}]")
