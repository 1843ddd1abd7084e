"""What `assert` lists: each page against each selector, and the pages' meta tags against fixtures."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from linkdb.report.canned import sql
from linkdb.report.running import select
from linkdb.settings.fixtures import Checked


class Result(NamedTuple):
    subject: str
    """A selector, or `meta.KEY` of a fixture."""
    exists: bool | None
    """Whether the page has the element, or the value that the fixture states. None if that is not known."""
    page: str
    problem: str | None
    """None if it passed."""
    line: int | None = None
    """That of the first element that matches."""


def unrecorded(db: sqlite3.Connection, selectors: Iterable[str]) -> list[str]:
    """The selectors that some page has not been matched against."""
    statement = f"select 1 from ({sql('commands/assert')}) where found is null limit 1"
    return [one for one in dict.fromkeys(selectors) if any(select(db, statement, {"selector": one}))]


def unread_pages(db: sqlite3.Connection) -> int:
    """How many pages a cap or a fault kept the crawl from reading, so that no selector sees them."""
    statement = (
        "select count(*) from skips join reasons using (reason) where stage = 'read' and not asked_for"
    )
    return int(db.execute(f"{statement} and reason != 'not-html'").fetchone()[0])


def selector_results(
    db: sqlite3.Connection, exists: Sequence[str], absent: Sequence[str]
) -> Iterator[Result]:
    for selector in dict.fromkeys([*exists, *absent]):
        problems = {
            None: "the page could not be read again for this selector",
            True: "it must be absent" if selector in absent else None,
            False: "it must exist" if selector in exists else None,
        }
        for recorded, page, line in select(db, sql("commands/assert"), {"selector": selector}):
            found = None if recorded is None else bool(recorded)
            yield Result(selector, found, page, problems[found], line)


def recorded_meta(db: sqlite3.Connection) -> list[Checked]:
    """The results of the fixtures that the crawl itself was given."""
    return [Checked(*row) for row in select(db, "select url, key, reason, detail from fixtures")]


def fixture_results(checked: Iterable[Checked]) -> Iterator[Result]:
    for url, key, reason, detail in checked:
        yield Result(f"meta.{key}" if key else "meta", reason is None, url, reason and f"{reason}: {detail}")
