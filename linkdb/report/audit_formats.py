"""An audit as text, JSON, a workbook or a table of its checks. The web page is in audit_html.py."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TextIO

from linkdb.report import escape, formats, summary
from linkdb.report.audit import Check, check_rows, conclusion
from linkdb.report.display import Display
from linkdb.report.results import Crawl
from linkdb.report.table import Table, as_text
from linkdb.report.tables import json
from linkdb.report.terminal import Terminal

FORMATS = (*formats.TABLE_FORMATS, "html")

_COLOURS = {"high": "red", "medium": "yellow", "low": "cyan"}
_SHEET_NAME_LENGTH = 31
_DETAILS_PER_EXAMPLE = 2
_DETAIL_LENGTH = 80


def write_audit(crawl: Crawl, checks: Sequence[Check], format: str, out: TextIO) -> None:
    if format == "text":
        _write_text(crawl, checks, out)
    elif format == "json":
        json.write_array((json.encode(asdict(check)) for check in checks), out)
        out.write("\n")
    elif format == "html":
        from linkdb.report import audit_html

        audit_html.write(crawl, checks, out)
    elif format == "xlsx":
        from linkdb.report.tables.xlsx import write_sheets

        write_sheets(_sheets(crawl, checks), out)
    else:
        formats.write_table(_overview(checks), format, out)


def _overview(checks: Sequence[Check]) -> Table:
    rows = [
        (
            check.name,
            None if check.not_checked else check.count,
            check.weight,
            check.description,
            _advice(check),
        )
        for check in checks
    ]
    return Table(["name", "count", "weight", "description", "advice"], rows)


def _advice(check: Check) -> str:
    return f"Not checked: {check.not_checked}." if check.not_checked else check.advice


def _sheets(crawl: Crawl, checks: Sequence[Check]) -> Iterator[tuple[str, Table]]:
    display = Display(crawl.facts)
    yield "Summary", _overview(checks)
    for check in checks:
        rows = Table([_advice(check)], []) if check.not_checked else check_rows(crawl.db, check.name)
        yield check.name[:_SHEET_NAME_LENGTH], display.table(rows)


def _write_text(crawl: Crawl, checks: Sequence[Check], out: TextIO) -> None:
    terminal, display = Terminal(out), Display(crawl.facts)

    def prose(text: str, indent: str = "") -> str:
        width = terminal.columns or len(indent + text)
        return textwrap.fill(
            text, width, initial_indent=indent, subsequent_indent="    ", break_on_hyphens=False
        )

    for check in checks:
        if not check.count:
            continue
        weight = terminal.paint(f"({check.weight})", _COLOURS[check.weight])
        out.write(f"{terminal.paint(f'{check.name}: {check.count:,}', 'bold')} {weight}\n")
        out.write(prose(check.advice, "    ") + "\n")
        for example in check.examples:
            subject, details = _describe(example, display)
            out.write(f"    - {subject}  {terminal.paint(details, 'dim')}".rstrip() + "\n")
        if more := check.count - len(check.examples):
            out.write(terminal.paint(f"    and {more:,} more: linkdb query {check.name}", "dim") + "\n")
        out.write("\n")
    if clean := [check.name for check in checks if not (check.count or check.not_checked)]:
        out.write(prose(f"Nothing found: {', '.join(clean)}") + "\n")
    for why in dict.fromkeys(check.not_checked for check in checks if check.not_checked):
        names = ", ".join(check.name for check in checks if check.not_checked == why)
        out.write(prose(f"Not checked ({why}): {names}") + "\n")
    out.write(f"\nAudited {escape.line(summary.subject(crawl))}\n")
    out.write(terminal.paint(prose(conclusion(checks, crawl.totals)), "bold") + "\n")


def _describe(example: dict[str, Any], display: Display) -> tuple[str, str]:
    """A row on one line: the URL that it is about, then its first other cells with their names."""
    cells = {name: escape.line(display.text(as_text(cell))) for name, cell in example.items()}
    subject = cells.pop("url" if "url" in cells else next(iter(cells)))
    details = [f"{name}: {_shortened(cell)}" for name, cell in cells.items() if cell]
    return subject, ", ".join(details[:_DETAILS_PER_EXAMPLE])


def _shortened(cell: str) -> str:
    """Prose is cut. A URL is not, so that it can still be opened."""
    return cell if len(cell) <= _DETAIL_LENGTH or " " not in cell else cell[: _DETAIL_LENGTH - 1] + "…"
