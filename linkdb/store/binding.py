"""Values in the forms that the sqlite3 module binds quickly.

For anything but a plain int, float or str it first searches for an adapter, which takes several times as
long as writing the value. That shows when every link of a crawl has a None.
"""

from collections.abc import Sequence
from math import nan
from typing import Any

NULL = nan
"""SQLite stores this as null."""

_PLAIN = {None: NULL, False: 0, True: 1}


def plain(values: Sequence[Any]) -> list[Any]:
    return list(map(_PLAIN.get, values, values))
