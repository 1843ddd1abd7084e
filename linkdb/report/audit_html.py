"""An audit as one web page, which loads nothing and has no script."""

import html
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TextIO

from linkdb.report import escape, summary
from linkdb.report.audit import Check, check_rows, conclusion
from linkdb.report.display import Display, readable
from linkdb.report.reports.html_head import head
from linkdb.report.results import Crawl
from linkdb.report.table import as_text

MAX_ROWS = 1000
"""Of one check."""
_UNFOLDED_ROWS = 25

_STYLE = """
.high { --tone: var(--red); } .medium { --tone: var(--amber); } .low { --tone: var(--teal); }
.scroll { overflow-x: auto; }
.audit { width: 100%; border-collapse: collapse; }
.audit th, .audit td { padding: .35rem 1rem .35rem 0; text-align: start; vertical-align: top; }
.audit th { color: var(--quiet); font-size: 13px; white-space: nowrap; }
.audit td { border-top: 1px solid var(--rule); overflow-wrap: break-word; white-space: pre-line; }
.audit td:has(.url) { min-width: 16rem; overflow-wrap: anywhere; }
.audit .number { width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.badge { white-space: nowrap; }
"""


def write(crawl: Crawl, checks: Sequence[Check], out: TextIO) -> None:
    subject = _text(summary.subject(crawl))
    crawled = _text(crawl.run["started_at"])[:16].replace("T", " at ")
    out.write(f"""{head(f"Audit of {subject}", more_style=_STYLE)}
<header>
<h1>Audit of {subject}</h1>
<p class="quiet">{_text(conclusion(checks, crawl.totals))} Crawled {crawled} UTC.</p>
</header>
<main>
<section class="scroll"><table class="audit">
<tr><th>Check<th class="number">Found<th>Weight<th>What to do
{"".join(map(_overview_row, checks))}</table></section>
""")
    for check in checks:
        out.writelines(_section(crawl, check))
    out.write("</main>\n</html>\n")


def _overview_row(check: Check) -> str:
    name = f'<a href="#{check.name}">{_text(check.title)}</a>'
    count = "" if check.not_checked else f"{check.count:,}"
    return f'<tr><td>{name}<td class="number">{count}<td>{_badge(check)}<td>{_advice(check)}</tr>\n'


def _badge(check: Check) -> str:
    return f'<span class="badge {check.weight if check.count else "skipped"}">{check.weight}</span>'


def _advice(check: Check) -> str:
    if check.count:
        return _text(check.advice)
    words = f"Not checked: {check.not_checked}." if check.not_checked else "Nothing found."
    return f'<span class="quiet">{_text(words)}</span>'


def _section(crawl: Crawl, check: Check) -> Iterator[str]:
    yield f'<section id="{check.name}"><h2>{_text(check.title)} {_badge(check)}</h2>\n'
    yield f"<p>{_text(check.description)} {_advice(check)}</p>\n"
    if check.count:
        display, table = Display(crawl.facts), check_rows(crawl.db, check.name)
        shown = f"The first {MAX_ROWS:,} of {check.count:,}" if check.count > MAX_ROWS else f"{check.count:,}"
        yield f"<details{' open' * (check.count <= _UNFOLDED_ROWS)}><summary>{shown} found</summary>\n"
        yield '<div class="scroll"><table class="audit"><tr>'
        for column, cell in zip(table.columns, check.examples[0].values(), strict=True):
            yield f"<th{_alignment(cell)}>{_text(column.replace('_', ' '))}"
        for row in islice(table.rows, MAX_ROWS):
            yield f"<tr>{''.join(_cell(cell, display) for cell in row)}</tr>\n"
        yield "</table></div></details>\n"
        yield f'<p class="quiet"><code>linkdb query {check.name}</code> lists them all.</p>\n'
    yield "</section>\n"


def _alignment(cell: object) -> str:
    return ' class="number"' if isinstance(cell, int | float) else ""


def _cell(cell: object, display: Display) -> str:
    if isinstance(cell, int):
        return f"<td{_alignment(cell)}>{cell:,}"
    text = as_text(cell)
    if not display.can_open(text) or any(map(str.isspace, text)):
        return f"<td><bdi>{html.escape(escape.text(display.text(text)))}</bdi>"
    return f'<td><a class="url" href="{_text(text)}">{_text(readable(text))}</a>'


def _text(raw: str) -> str:
    return html.escape(escape.plain(raw))
