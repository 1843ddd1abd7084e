"""The changes that a comparison of two crawls found, read from the database that it filled."""

import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linkdb.report import finding
from linkdb.report.display import Display, readable
from linkdb.report.finding import Place
from linkdb.report.table import Table
from linkdb.store.reader import Facts

KINDS = (
    *("newly-broken", "fixed", "still-broken", "not-rechecked"),
    *("page-added", "page-removed", "document-removed", "anchor-removed", "redirect-changed", "meta-changed"),
)
LINK_KINDS = ("link-added", "link-removed")

_MATCHING = """
    select * from changes
    where change = :kind and (:words = '' or has_words(:words, url, fragment, old, new))
"""
_IN_ORDER = f"{_MATCHING} order by url, fragment, old, new"
_FOLDED_BY_FRAGMENT = f"""
    select change, min(url), fragment, old, new, count(*)
    from (select *, count(*) over (partition by fragment) as pages from ({_MATCHING}))
    group by fragment, iif(pages > 3, null, url)
    order by count(*) > 1, 2, 3
"""
_PLACES = """
    select page_count, page, line, col, text, file, source_file, source_line from places
    where url = ? and fragment is ?
    order by page, line, col
"""


class Change(NamedTuple):
    change: str
    url: str
    fragment: str | None
    old: str | None
    new: str | None

    @property
    def address(self) -> str:
        return finding.address(self.url, self.fragment)

    @property
    def is_of_old_crawl(self) -> bool:
        """Whether `url` is the old crawl's address, as it is for what the new crawl no longer has."""
        gone = ("page-removed", "document-removed", "link-removed")
        return self.change in gone or self.new in ("not linked", "not reached")


class Changes:
    """It keeps neither crawl file open."""

    def __init__(
        self, db: sqlite3.Connection, kinds: tuple[str, ...], notes: list[str], facts: Sequence[Facts]
    ) -> None:
        self._db = db
        weakref.finalize(self, db.close)
        db.create_function("has_words", 5, _has_words, deterministic=True)
        self._facts = facts
        self._displays = [Display(side) for side in facts]
        counts = dict(db.execute("select change, count(*) from changes group by change"))
        self.totals: dict[str, int] = {kind: counts.get(kind, 0) for kind in kinds}
        """How many there are of each kind of change that was looked for."""
        self.notes = notes
        """What a reader must know: another scope, or a crawl that is not complete."""

    @property
    def exit_code(self) -> int:
        return int(self.totals["newly-broken"] > 0)

    def changes(self, kind: str | None = None) -> Iterator[Change]:
        """All, or those of one kind, read as they are asked for: the newly broken first, then by URL."""
        for each in [kind] if kind else self.totals:
            yield from map(Change._make, self._db.execute(_IN_ORDER, {"kind": each, "words": ""}))

    def folded(self, kind: str, words: str = "") -> Iterator[tuple[Change, int]]:
        """The changes that have all the words, each with how many rows it stands for.

        An anchor that more than 3 pages lost, as when a theme changes, stands for all of them.
        """
        values = {"kind": kind, "words": readable(words).casefold()}
        if kind != "anchor-removed":
            return ((Change._make(row), 1) for row in self._db.execute(_IN_ORDER, values))
        return ((Change._make(row[:-1]), row[-1]) for row in self._db.execute(_FOLDED_BY_FRAGMENT, values))

    def places(self, change: Change) -> tuple[list[Place], int]:
        """The first few places that have a newly broken link, and how many other pages have it."""
        if change.change != "newly-broken":
            return [], 0
        rows = self._db.execute(_PLACES, (change.url, change.fragment)).fetchall()
        places = [Place(*row[1:]) for row in rows]
        return places, (rows[0][0] - len({place.page for place in places}) if rows else 0)

    def table(self, *, for_programs: bool) -> Table:
        """Every change, with made-up URLs as the other commands give them in a table."""
        table = Table(Change._fields, self.changes())
        for side in self._facts:
            table = Display(side, for_programs=for_programs).table(table)
        return table

    def shown(self, text: str) -> str:
        """The text, with the URLs of either crawl as a person would read them."""
        for display in self._displays:
            text = display.text(text)
        return readable(text)


def _has_words(words: str, url: str, fragment: str | None, old: str | None, new: str | None) -> bool:
    row = readable(f"{finding.address(url, fragment)} {old or ''} {new or ''}").casefold()
    return all(word in row for word in words.split())
