"""Picks the entries that --show lists and that --fail-on fails, and reads them with their places."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from linkdb.reasons import REASONS, VERDICTS
from linkdb.report.finding import Finding, Hop, Occurrence, Place, address

PageFilter = Callable[[str, str | None, str | None], bool]
"""Whether a page is wanted, given its URL, its file and its source file."""

_SIDES = {"": "1", "internal": "is_internal", "external": "not is_internal"}
_STATUS = re.compile(r"[1-9][0-9x]{2}")
_KNOWN = """
    is_finding and exists (select 1 from known k where k.url = entry.url and k.fragment is entry.fragment)
"""
_FINDING_COLUMNS = 21
"""Those of `finding` in sql/chosen.sql."""
_PLACE_COLUMNS = len(Place._fields)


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
        return Counts(*self.db.execute(self._chosen("0") + tail).fetchone())

    def shown(self) -> Iterator[Finding]:
        return self._findings(_matches(self.show))

    def failing(self) -> Iterator[Finding]:
        return self._findings("fails")

    def occurrences(self, wanted: PageFilter | None) -> Iterator[Occurrence]:
        """Every place of what is shown, on the wanted pages or on all."""
        self.db.create_function("page_wanted", 3, wanted or (lambda *_: True))
        tail = _script("occurrences").format(all_pages=int(wanted is None))
        finding_of = lru_cache(1000)(self._finding)
        for row in self.db.execute(self._chosen(_matches(self.show)) + tail):
            finding = finding_of(row[:_FINDING_COLUMNS])
            title, link_fragment, page = row[_FINDING_COLUMNS : _FINDING_COLUMNS + 3]
            place = Place(*row[-_PLACE_COLUMNS:]) if page else None
            yield Occurrence(
                finding, row[0], address(finding.url, finding.fragment or link_fragment), place, title
            )

    def _findings(self, listed: str) -> Iterator[Finding]:
        rows = self.db.execute(self._chosen(listed) + _script("findings"))
        for columns, group in groupby(rows, itemgetter(slice(_FINDING_COLUMNS))):
            places = (row[-_PLACE_COLUMNS:] for row in group)
            yield self._finding(columns, tuple(Place(*place) for place in places if place[0]))

    def _finding(self, columns: Sequence[Any], found_on: tuple[Place, ...] = ()) -> Finding:
        fields = dict(zip(Finding.__match_args__, columns[2:], strict=False))
        fields |= {name: bool(fields[name]) for name in ("is_internal", "fails", "known")}
        fields["alternatives"] = tuple(json.loads(fields["alternatives"])) if fields["alternatives"] else ()
        has_hops = columns[1]
        return Finding(**fields, hops=self._hops(fields["url"]) if has_hops else (), found_on=found_on)

    def _hops(self, url: str) -> tuple[Hop, ...]:
        statement = "select hop_url, status, location from hops where url = ? order by step"
        return tuple(Hop(*row) for row in self.db.execute(statement, (url,)))

    def _chosen(self, listed: str) -> str:
        """sql/chosen.sql, for the entries that meet the condition `listed`."""
        names = {outcome.rpartition(":")[2] for outcome in (*self.show, *self.fail_on)}
        verdicts = {verdict for name in names for verdict in _verdicts_of(name)}
        return _script("chosen").format(
            listed=listed,
            fail_on=_matches(self.fail_on),
            known=_KNOWN if self.has_baseline else "0",
            plain_urls=int(bool(verdicts & {"skipped", "ok"})),
            unread_pages=int("unread" in verdicts),
        )


@cache
def _script(name: str) -> str:
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text("utf-8")


def _verdicts_of(name: str) -> Sequence[str]:
    """The verdicts of the entries that a verdict or a reason can match."""
    if name == "pending":
        return ["skipped", "unread"]
    return (REASONS[name].verdicts or ["unread"]) if name in REASONS else [name]


def _matches(outcomes: Sequence[str]) -> str:
    """A condition in SQL. Only known names reach it, since a stored list may come from anyone's file."""
    terms = ["0"]
    for outcome in outcomes:
        side, _, name = outcome.rpartition(":")
        if side in _SIDES and (term := _term(name)):
            terms.append(f"{term} and {_SIDES[side]}")
    return f"({' or '.join(terms)})"


def _term(name: str) -> str | None:
    if name in VERDICTS:
        return f"verdict is '{name}'"
    if name in REASONS:
        return f"reason is '{name}'"
    if _STATUS.fullmatch(name):
        return f"is_finding and is_own and coalesce(causing_status, '') glob '{name.replace('x', '?')}'"
    return None
