"""The figures of a crawl."""

import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Totals:
    """`totals.pages` and `totals["pages"]` are the same, and `dict(totals)` has them all."""

    pages: int
    urls: int
    internal: int
    external: int
    links: int
    broken: int
    unverified: int
    redirects: int
    skipped: Mapping[str, int]
    """URLs that were not checked, by reason."""
    unread: Mapping[str, int]
    """Pages that were checked but not read, by reason."""
    failures: int
    """What fails the run: findings, assertions and fixtures."""
    complete: bool

    def keys(self) -> list[str]:
        return [field.name for field in fields(self)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


def read_figures(db: sqlite3.Connection) -> dict[str, Any]:
    """The view `totals`, with the skips by reason."""
    cursor = db.execute("select * from totals")
    figures = dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))
    figures |= {"complete": bool(figures["complete"]), "skipped": {}, "unread": {}}
    for stage, reason, number in db.execute(
        "select stage, reason, count(*) from skips group by stage, reason order by 3 desc, 2"
    ):
        figures["skipped" if stage == "check" else "unread"][reason] = number
    return figures
