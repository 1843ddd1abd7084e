"""Picks the entries that --show lists and that --fail-on fails, and reads them with their places.

Places come from one statement, since a crawl that is still running has no index to look each one up by.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from linkdb.reasons import REASONS, VERDICTS
from linkdb.report.finding import Finding, Hop, Place

_SIDES = {"": "1", "internal": "is_internal", "external": "not is_internal"}
_STATUS = re.compile(r"[1-9][0-9x]{2}")
# A redirect goes by its first status, a missing anchor by none, and nor does what is no finding.
_CAUSING_STATUS = """coalesce(case
    when fragment is not null or page_count is null then null
    when verdict = 'redirect' then (select first_status from urls where urls.url = entry_url)
    else status
end, '')"""
_KNOWN = """
    page_count is not null
    and exists (select 1 from known k where k.url = entry.url and k.fragment is entry.fragment)
"""


class Counts(NamedTuple):
    failing: int
    hidden: int
    """Those that fail the run, and that --show leaves out."""
    known: int


@dataclass(frozen=True)
class Selection:
    db: sqlite3.Connection
    show: Sequence[str]
    fail_on: Sequence[str]
    has_baseline: bool
    """Whether the connection has the table `known`."""

    def counts(self) -> Counts:
        tail = f"""
            select count(*) filter (where fails),
                count(*) filter (where fails and not {_matches(self.show)}),
                count(*) filter (where known and {_matches([*self.show, *self.fail_on])})
            from judged
        """
        return Counts(*self.db.execute(self._sql("chosen", "0") + tail).fetchone())

    def shown(self) -> Iterator[Finding]:
        return self._findings(_matches(self.show))

    def failing(self) -> Iterator[Finding]:
        return self._findings("fails")

    def occurrences(self) -> sqlite3.Cursor:
        """The rows of sql/occurrences.sql, which needs the function `page_wanted`."""
        listed = _matches(self.show)
        return self.db.execute(self._sql("chosen", listed) + self._sql("occurrences", listed))

    def _findings(self, listed: str) -> Iterator[Finding]:
        rows = self.db.execute(self._sql("chosen", listed) + self._sql("findings", listed))
        for entry, group in groupby(rows, key=lambda row: row[:13]):
            found_on = tuple(Place(*row[13:]) for row in group if row[13])
            *columns, is_internal, detail, fails, known = entry
            values: list[Any] = [*columns, bool(is_internal), detail, bool(fails), bool(known)]
            yield Finding(*values, hops=self._hops(entry[0]), found_on=found_on)  # type: ignore[misc]

    def _hops(self, url: str) -> tuple[Hop, ...]:
        rows = self.db.execute(
            "select hop_url, status, location from hops where url = ? order by step", (url,)
        )
        return tuple(Hop(*row) for row in rows)

    def _sql(self, name: str, listed: str) -> str:
        names = {outcome.rpartition(":")[2] for outcome in (*self.show, *self.fail_on)}
        verdicts = {
            v for one in names for v in (REASONS[one].verdicts or ["unread"] if one in REASONS else [one])
        }
        if "pending" in names:
            verdicts.add("unread")
        return _script(name).format(
            listed=listed,
            fail_on=_matches(self.fail_on),
            known=_KNOWN if self.has_baseline else "0",
            plain_urls=int(bool(verdicts & {"skipped", "ok"})),
            unread_pages=int("unread" in verdicts),
        )


@cache
def _script(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text("utf-8")


def _matches(outcomes: Sequence[str]) -> str:
    """A condition in SQL. Only known names reach it, since a stored list may come from anyone's file."""
    terms = ["0"]
    for outcome in outcomes:
        side, _, name = outcome.rpartition(":")
        if side in _SIDES and _STATUS.fullmatch(name):
            terms.append(f"{_CAUSING_STATUS} glob '{name.replace('x', '?')}' and {_SIDES[side]}")
        elif side in _SIDES and (name in VERDICTS or name in REASONS):
            terms.append(f"{'verdict' if name in VERDICTS else 'reason'} is '{name}' and {_SIDES[side]}")
    return f"({' or '.join(terms)})"
