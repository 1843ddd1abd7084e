"""A diff as text for a terminal, Markdown for a pull request, and JSON. Other formats are plain tables."""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from linkdb.report import escape, formats
from linkdb.report.diff_changes import Change, Changes
from linkdb.report.finding import counted
from linkdb.report.tables import json
from linkdb.report.terminal import Terminal

_COLOURS = {"newly-broken": "red", "fixed": "green", "not-rechecked": "yellow"}
_UNCHANGED_IN_TEXT = 10
"""Old faults are not to bury the news. Every change is listed."""

_MARKDOWN_ROWS, _MARKDOWN_CELL, _MARKDOWN_NOTES = 25, 300, 10
_MARKDOWN_ROOM = 50_000
"""For all the tables. GitHub refuses a comment of over 65,536 characters."""


def write(diff: Changes, format: str, out: TextIO) -> None:
    if format == "text":
        out.writelines(line + "\n" for line in _text(diff, Terminal(out)))
    elif format == "markdown":
        out.writelines(line + "\n" for line in _markdown(diff))
    elif format == "json":
        out.write(f'{{\n  "totals": {json.encode(diff.totals)},\n  "notes": {json.encode(diff.notes)},')
        out.write('\n  "changes": ')
        json.write_array(json.objects(diff.table(for_programs=True)), out, indent="  ")
        out.write("\n}\n")
    else:
        formats.write_table(diff.table(for_programs=formats.FORMATS[format].for_programs), format, out)


def _found(diff: Changes) -> dict[str, int]:
    return {kind: count for kind, count in diff.totals.items() if count}


def heading(kind: str) -> str:
    return kind.replace("-", " ").capitalize()


def tally(kind: str, count: int) -> str:
    """`2 newly broken`, `2 pages removed`."""
    noun, _, verb = kind.partition("-")
    if noun in ("page", "document", "anchor", "redirect", "link"):
        return f"{counted(count, noun)} {verb}"
    return f"{count:,} {kind.replace('-', ' ')}"


def _summary(diff: Changes) -> str:
    counts = [tally(kind, count) for kind, count in _found(diff).items()]
    if not counts:
        return "No changes."
    return ", ".join(counts if diff.exit_code else ["Nothing newly broken", *counts]) + "."


def _linked_from(diff: Changes, change: Change) -> list[str]:
    places, more = diff.places(change)
    return [*(diff.shown(str(place)) for place in places), *[counted(more, "more page")] * (more > 0)]


def _text(diff: Changes, terminal: Terminal) -> Iterator[str]:
    for kind, count in _found(diff).items():
        yield terminal.paint(f"{heading(kind)} ({count:,})", "bold", _COLOURS.get(kind, "cyan"))
        shown = min(count, _UNCHANGED_IN_TEXT) if kind == "still-broken" else count
        for change, rows in islice(diff.folded(kind), shown):
            where = escape.line(diff.shown(change.address))
            values = escape.line(_elsewhere(rows) or diff.shown(_values(change)))
            yield f"  {where}  {terminal.paint(values, 'dim')}".rstrip()
            if kind == "newly-broken":
                yield from (f"      on {escape.line(place)}" for place in _linked_from(diff, change))
        if count > shown:
            yield terminal.paint(f"  and {count - shown:,} more, which -f csv lists", "dim")
        yield ""
    for note in diff.notes:
        yield f"{terminal.paint('note:', 'yellow')} {escape.line(note)}"
    yield terminal.paint(_summary(diff), "bold", "red" if diff.exit_code else "green")


def _elsewhere(rows: int) -> str:
    return f"and on {rows - 1:,} more pages" if rows > 1 else ""


def _values(change: Change) -> str:
    old, new = change.old, change.new
    if change.change in ("link-added", "link-removed"):
        return f"on {old or new}"
    if change.change == "page-added":
        return f'"{new}"' if new else ""
    if change.change == "page-removed":
        return f'"{old}" -> {new}' if old else f"-> {new}"
    if old == new or (old is None and change.change == "newly-broken"):
        return new or ""
    nothing = "no redirect" if change.change == "redirect-changed" else "(none)"
    return f"{old or nothing} -> {new or nothing}"


def _markdown(diff: Changes) -> Iterator[str]:
    yield f"### Links: {_summary(diff)}"
    for note in diff.notes[-_MARKDOWN_NOTES:]:
        yield f"\n> **Note:** {_cell(note)}"
    room = _MARKDOWN_ROOM
    for kind, count in _found(diff).items():
        leads = kind == "newly-broken"
        title = f"{heading(kind)} ({count:,})"
        yield f"\n**{title}**\n" if leads else f"\n<details><summary>{title}</summary>\n"
        yield "| URL | Old | New |" + " Linked from |" * leads
        yield "|" + " --- |" * (3 + leads)
        shown = 0
        for change, rows in islice(diff.folded(kind), _MARKDOWN_ROWS):
            cells = [_cell(diff.shown(text or "")) for text in (change.address, change.old, change.new)]
            cells[0] = f"{cells[0]} {_elsewhere(rows)}".rstrip()
            if leads:
                cells.append("<br>".join(map(_cell, _linked_from(diff, change))))
            row = f"| {' | '.join(cells)} |"
            if len(row) > room:
                break
            yield row
            room, shown = room - len(row), shown + rows
        if count > shown:
            yield f"\nAnd {count - shown:,} more, which `linkdb diff -f csv` lists."
        if not leads:
            yield "\n</details>"


def _cell(text: str) -> str:
    # The space keeps a URL that was cut from becoming a link.
    return escape.markdown(text if len(text) <= _MARKDOWN_CELL else text[:_MARKDOWN_CELL] + " …")
