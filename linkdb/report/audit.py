"""Runs the checks of an audit. A check is a canned query whose header has a weight and advice."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from linkdb.report.canned import Query, canned
from linkdb.report.finding import counted
from linkdb.report.running import run
from linkdb.report.table import Table
from linkdb.report.totals import Totals
from linkdb.store import reader

WEIGHTS = ("high", "medium", "low")

NEEDS = {
    "pages": ("select 1 from pages", "the crawl read no pages"),
    "page facts": ("select 1 from pages where indexable is not null", "the file does not record this"),
    "clicks": ("select 1 from pages where clicks is not null", "the crawl has no front page to click from"),
    "sitemap": ("select 1 from urls where in_sitemap", "the crawl had no sitemap; crawl with --sitemap auto"),
}
"""For each thing that a check may need: SQL that gives a row if the crawl has it, and what to say if not."""


@dataclass(frozen=True)
class Check:
    """What one check found."""

    name: str
    """Also the name of the canned query that lists its rows."""
    title: str
    description: str
    weight: str
    advice: str
    count: int
    not_checked: str | None
    """Why the check could not be made. Its count is then 0, which is no pass."""
    examples: list[dict[str, Any]]


def check_queries() -> dict[str, Query]:
    return {name: query for name, query in canned().items() if query.weight}


def run_checks(db: sqlite3.Connection, examples: int = 0) -> list[Check]:
    """Every check, with its first rows. Those that found something come first, by weight and count."""
    checks = []
    for name, query in check_queries().items():
        assert query.weight
        not_checked = why_not_checked(db, query)
        table = Table([], []) if not_checked else check_rows(db, name)
        rest = iter(table.rows)
        first = list(Table(table.columns, islice(rest, examples)).dicts())
        count = len(first) + sum(1 for _ in rest)
        checks.append(
            Check(name, query.title, query.description, query.weight, query.advice, count, not_checked, first)
        )
    return sorted(checks, key=lambda check: (not check.count, WEIGHTS.index(check.weight), -check.count))


def why_not_checked(db: sqlite3.Connection, query: Query) -> str | None:
    """Why a query's rows, or its lack of them, say nothing about this crawl. None if they do."""
    return next(filter(None, (_why_lacking(db, need) for need in query.needs)), None)


def _why_lacking(db: sqlite3.Connection, need: str) -> str | None:
    if reader.facts(db).is_source:  # each need is of something that only a site has
        return "the file is of source documents, not of a site"
    sql, why = NEEDS[need]
    return None if list(run(db, f"{sql} limit 1").rows) else why


def check_rows(db: sqlite3.Connection, name: str) -> Table:
    """All that a check finds, with its parameters at their defaults."""
    query = canned()[name]
    return run(db, query.sql, dict.fromkeys(query.parameters, ""))


def conclusion(checks: Sequence[Check], totals: Totals) -> str:
    found = sum(check.count > 0 for check in checks)
    made = sum(not check.not_checked for check in checks)
    sentence = f"{found} of {counted(made, 'check')} found something, on {counted(totals.pages, 'page')}."
    return sentence if totals.complete else f"{sentence} The crawl is not complete: `linkdb report` says why."
