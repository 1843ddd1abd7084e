"""The figures of a crawl, and the notes that say what it left out."""

import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from linkdb import urls
from linkdb.reasons import REASONS
from linkdb.report.finding import counted
from linkdb.report.state import State

_ABOVE_BASE = """
    select count(*), min(href) from links
    where url in (select url from skips where reason = 'external' and instr(url, :root) = 1)
        and href like '/%' and href not like '//%'
"""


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


def left_out(
    db: sqlite3.Connection, figures: Mapping[str, Any], state: State, *, rendered: bool
) -> Iterator[str]:
    """One note for each kind of thing that was not checked, with its count and the option to use."""
    skipped = dict(figures["skipped"])
    if state.name != "finished":
        pending = skipped.pop("pending", 0)
        left = f", with {counted(pending, 'URL')} pending" if pending else ""
        yield f"{state.words}{left}; {state.advice}"
    for reason, number in db.execute(
        "select reason, count(*) from findings where verdict = 'unverified' group by 1 order by 2 desc, 1"
    ):
        yield _note(f"{counted(number, 'link')} not verified", reason)
    for reason, number in skipped.items():
        yield _note(f"{counted(number, 'URL')} not checked", reason)
    for reason, number in figures["unread"].items():
        yield _note(f"{counted(number, 'page')} not read for links", reason)
    if number := figures["unchecked_fragments"]:
        yield f"{counted(number, 'link')} with a #fragment that was not looked for; use --fragments"
    if number := figures["need_scripts"]:
        advice = "-v lists what the browser could not load" if rendered else "use --render"
        yield f"{counted(number, 'page')} with scripts and no content, which may hide links; {advice}"
    if number := figures["untyped"]:
        yield f"{counted(number, 'page')} read as HTML without being served as HTML; fix the Content-Type"


def above_base(db: sqlite3.Connection, base: str) -> Iterator[str]:
    """Links such as `/guide/` in a folder published under a path: they work in a preview, and not there."""
    root = f"{urls.origin(base)}/"
    if root == base:
        return
    number, example = db.execute(_ABOVE_BASE, {"root": root}).fetchone()
    if number:
        yield (
            f"{counted(number, 'unchecked link')} from the host's root, such as {example}, "
            f"may lack the base path {base.removeprefix(root[:-1])}"
        )


def _note(what: str, reason: str) -> str:
    if (about := REASONS.get(reason)) is None:
        return f"{what} ({reason})"
    return f"{what} ({reason}): {about.meaning}" + (f"; {about.advice}" if about.advice else "")
