"""Runs the checks of an audit. A check is a canned query whose header has a weight and advice."""

import sqlite3
from dataclasses import dataclass
from itertools import islice
from typing import Any

from linkdb.report.canned import Query, canned
from linkdb.report.running import run
from linkdb.report.table import Table

WEIGHTS = ("high", "medium", "low")

NEEDS = {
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
    lacking = {need: why for need, (sql, why) in NEEDS.items() if not any(run(db, f"{sql} limit 1").rows)}
    checks = []
    for name, query in check_queries().items():
        assert query.weight
        not_checked = next((lacking[need] for need in query.needs if need in lacking), None)
        table = Table([], []) if not_checked else check_rows(db, name)
        rest = iter(table.rows)
        first = list(Table(table.columns, islice(rest, examples)).dicts())
        count = len(first) + sum(1 for _ in rest)
        checks.append(
            Check(name, query.title, query.description, query.weight, query.advice, count, not_checked, first)
        )
    return sorted(checks, key=lambda check: (not check.count, WEIGHTS.index(check.weight), -check.count))


def check_rows(db: sqlite3.Connection, name: str) -> Table:
    """All that a check finds, with its parameters at their defaults."""
    query = canned()[name]
    return run(db, query.sql, dict.fromkeys(query.parameters, ""))
