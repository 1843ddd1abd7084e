"""The notes that say what a crawl left out: how much, where, and which option would change it."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from linkdb import urls
from linkdb.reasons import REASONS
from linkdb.report.finding import counted, some_of
from linkdb.report.state import State

_NAMED_URLS = 3
_NAMED_PAGES = 5
_NAMED_HOSTS = 5
_ROUTINE_SKIPS = ("external", "known-external", "scheme", "not-a-resource")
"""Every site has these, and examples of them would tell nothing."""
_ROBOTS_REASONS = ("robots", "robots-unavailable", "crawl-delay")

_UNVERIFIED_COUNTS = """
    select reason, count(*) from findings where verdict = 'unverified' group by reason order by 2 desc, 1
"""
_UNVERIFIED = """
    select url || coalesce('#' || fragment, '') from findings where verdict = 'unverified' and reason = ?
"""
_UNCHECKED = "select url from skips where stage = 'check' and reason = ?"
_UNREAD = """
    select coalesce((select file from urls where urls.url = skips.url), url)
    from skips where stage = 'read' and reason = ?
"""
_SCRIPT_SHELLS = "select coalesce(file, url) from pages where needs_scripts"
_UNTYPED = (
    "select distinct coalesce(a.file, u.url) from _answer a join _url u on u.id = a.url where a.sniffed"
)
_ABOVE_BASE = """
    select distinct href from links
    where url in (select url from skips where reason = 'external' and instr(url, ?) = 1)
        and href like '/%' and href not like '//%'
"""
_REFUSED_BY_ROBOTS = "select coalesce(final_url, url) from urls where verdict = 'skipped' and reason = ?"


def left_out(
    db: sqlite3.Connection, figures: Mapping[str, Any], state: State, *, rendered: bool
) -> Iterator[str]:
    """One note for each kind of thing that was not checked. `figures` is what `read_figures` gives."""
    skipped = dict(figures["skipped"])
    if state.name != "finished":
        pending = skipped.pop("pending", 0)
        left = f", with {counted(pending, 'URL')} pending" if pending else ""
        yield f"{state.words}{left}; {state.advice}"
    for reason, number in db.execute(_UNVERIFIED_COUNTS):
        names = _names(db, number, _NAMED_URLS, _UNVERIFIED, reason)
        yield f"{counted(number, 'link')} not verified {_cause(db, reason)}{names}"
    for reason, number in skipped.items():
        names = "" if reason in _ROUTINE_SKIPS else _names(db, number, _NAMED_URLS, _UNCHECKED, reason)
        yield f"{counted(number, 'URL')} not checked {_cause(db, reason)}{names}"
    for reason, number in figures["unread"].items():
        names = _names(db, number, _NAMED_PAGES, _UNREAD, reason)
        yield f"{counted(number, 'page')} not read for links {_cause(db, reason)}{names}"
    if number := figures["unchecked_fragments"]:
        yield f"{counted(number, 'link')} with a #fragment that was not looked for; use --fragments"
    if number := figures["need_scripts"]:
        advice = "-v lists what the browser could not load" if rendered else "use --render"
        names = _names(db, number, _NAMED_PAGES, _SCRIPT_SHELLS)
        yield f"{counted(number, 'page')} with scripts and no content, which may hide links; {advice}{names}"
    if number := figures["untyped"]:
        names = _names(db, number, _NAMED_PAGES, _UNTYPED)
        what = f"{counted(number, 'page')} read as HTML without being served as HTML"
        yield f"{what}; fix the Content-Type{names}"


def above_base(db: sqlite3.Connection, base_url: str) -> Iterator[str]:
    """Links such as `/gone/` in a folder that is published under a path. Only its host can judge them."""
    host_root = f"{urls.origin(base_url)}/"
    if host_root != base_url and (hrefs := sorted(href for (href,) in db.execute(_ABOVE_BASE, [host_root]))):
        what = f"{counted(len(hrefs), 'unchecked link')} from the host's root may lack the base path"
        yield f"{what} {urls.path(base_url)}. Affected: {some_of(hrefs[:_NAMED_URLS], len(hrefs))}"


def _cause(db: sqlite3.Connection, reason: str) -> str:
    """`(reason): its meaning; its advice`."""
    if (about := REASONS.get(reason)) is None:
        return f"({reason})"
    advice = _robots_advice(db, reason) if reason in _ROBOTS_REASONS else about.advice
    return f"({reason}): {about.meaning}" + (f"; {advice}" if advice else "")


def _robots_advice(db: sqlite3.Connection, reason: str) -> str:
    """The options that would have these URLs checked, ready to paste."""
    counts = Counter(urls.site(url) for (url,) in db.execute(_REFUSED_BY_ROBOTS, [reason]))
    hosts = sorted(counts, key=lambda host: (-counts[host], host))
    options = " ".join(f"--robots-ignore {host}" for host in hosts[:_NAMED_HOSTS])
    others = f" (and {counted(more, 'more host')})" if (more := len(hosts[_NAMED_HOSTS:])) else ""
    first = "use --recheck or, " if reason == "robots-unavailable" else ""
    return f"{first}to check anyway, use {options}{others}"


def _names(db: sqlite3.Connection, number: int, most: int, statement: str, *parameters: str) -> str:
    """The end of a note, which names the first of the `number` things that `statement` lists."""
    names = [name for (name,) in db.execute(f"{statement} order by 1 limit {most}", parameters)]
    return f". Affected: {some_of(names, number)}" if names else ""
