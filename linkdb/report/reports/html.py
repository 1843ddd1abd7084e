"""The report as one HTML file that loads nothing, and runs no script but its own."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from linkdb.patterns import Pattern
from linkdb.report import describe, escape, summary
from linkdb.report.finding import Finding, Place, counted, status_name
from linkdb.report.judged import JudgedCrawl
from linkdb.report.occurrences import Occurrence
from linkdb.settings.options import Settings, stored
from linkdb.urls import WEB, site

MAX_ROWS = 5000
"""Past this a browser is slow to open the file and to filter it."""

_STATUSES = """
    select status, count(*) from urls where verdict != 'skipped'
    group by status order by status is null, status
"""


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    rows = map(_finding, crawl.findings())
    _write_page(crawl, "Findings", ("Verdict", "Link", "Found on"), rows, out)


def write_by_page(crawl: JudgedCrawl, pages: Sequence[Pattern], out: TextIO) -> None:
    rows = map(_occurrence, crawl.occurrences(pages))
    _write_page(crawl, "Places, page by page", ("Verdict", "Page", "Link"), rows, out)


def _write_page(
    crawl: JudgedCrawl, heading: str, columns: Iterable[str], rows: Iterator[str], out: TextIO
) -> None:
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("html.css", "html.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    subject = _text(summary.subject(crawl))
    started = _text(crawl.run["started_at"])[:16].replace("T", " at ")
    notes = _list(map(_note, crawl.notes)) or '<p class="quiet">Nothing was left out.</p>'
    tone = "broken" if crawl.exit_code else "ok" if crawl.totals.complete else "unverified"
    out.write(f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>Links of {subject}</title>
<style>{style}</style>
<header>
<h1>Links of {subject}</h1>
<p class="outcome {tone}">{summary.outcome(crawl)}</p>
<p class="quiet">{summary.size(crawl)}. Last run {started} UTC,
by linkdb {_text(crawl.run["version"])}.</p>
</header>
<main>
<ul class="totals">{"".join(_totals(crawl))}</ul>
<div class="panels">
<section><h2>URLs by status</h2><table class="chart">{"".join(_chart(crawl))}</table></section>
<section><h2>Notes</h2>{notes}</section>
</div>
<section><h2>{heading}</h2>
""")
    _write_rows(columns, rows, out)
    out.write(f"</section>\n<section><h2>Settings</h2>{_settings(crawl)}</section>\n</main>\n")
    out.write(f"<script>{script}</script>\n</html>\n")


def _write_rows(columns: Iterable[str], rows: Iterator[str], out: TextIO) -> None:
    if (first := next(rows, None)) is None:
        out.write('<p class="quiet">There is nothing to list.</p>\n')
        return
    out.write(
        '<p class="filter"><input id="filter" type="search" aria-label="Filter"'
        ' placeholder="Filter by URL, page, text, status or reason"> <output id="count"></output></p>\n'
        f'<table id="rows"><thead><tr>{"".join(f"<th>{name}" for name in columns)}<tbody>\n{first}'
    )
    out.writelines(islice(rows, MAX_ROWS - 1))
    out.write("</table>\n")
    if more := sum(1 for _ in rows):
        out.write(
            f'<p class="outcome unverified">This file lists the first {MAX_ROWS:,} and leaves out {more:,}.'
            " The formats csv and xlsx have them all.</p>\n"
        )


def _totals(crawl: JudgedCrawl) -> Iterator[str]:
    yield f"<li><b>{crawl.totals.pages:,}</b> {'page' if crawl.totals.pages == 1 else 'pages'}"
    for verdict, words in summary.tallies(crawl).items():
        number, _, noun = words.partition(" ")
        yield f'<li class="{"" if number == "0" else verdict}"><b>{number}</b> {noun}'


def _note(note: str) -> str:
    return re.sub(r"(?<= )--[a-z-]+", r"<code>\g<0></code>", _text(note))


def _chart(crawl: JudgedCrawl) -> Iterator[str]:
    counts = crawl.db.execute(_STATUSES).fetchall()
    most = max((number for _, number in counts), default=1)
    for status, number in counts:
        tone = "broken" if status is None or status >= 400 else "redirect" if status >= 300 else "ok"
        bar = f'<div class="bar {tone}" style="width: {100 * number / most:.1f}%"></div>'
        yield f"<tr><th>{_text(status_name(status) or 'No answer')}<td>{bar}<td>{number:,}"


def _finding(finding: Finding) -> str:
    redirects = "".join(
        f'<div class="hop">{_text(redirect)}</div>' for redirect in describe.redirects(finding)
    )
    places = [_place(place) for place in finding.found_on]
    found_on = _list(places[:3])
    if rest := places[3:] + describe.more_places(finding, len(places)):
        found = f"{counted(finding.times_found, 'place')} on {counted(finding.page_count, 'page')}"
        found_on += f"<details><summary>{found}</summary>{_list(rest)}</details>"
    link = _link(finding.address)
    problem = f"<div>{_text(finding.problem)}</div>"
    return _row(finding.verdict, finding.reason, f"{link}{problem}{redirects}", found_on, known=finding.known)


def _occurrence(one: Occurrence) -> str:
    where = _place(Place(one.page, one.line, None, None, one.file)) if one.page else "No page"
    page = f"<div><b>{_text(one.title)}</b></div>{where}"
    link = f"<div>{_quoted(one.text)}</div>{_link(one.url)}<div>{_text(one.problem)}</div>"
    moved = f'<div class="hop">-&gt; {_text(one.final_url)}</div>' if one.final_url else ""
    return _row(one.verdict, one.reason, page, link + moved)


def _row(verdict: str, reason: str | None, *cells: str, known: bool = False) -> str:
    tone, label = ("known", f"known, {verdict}") if known else (verdict, verdict)
    badge = (
        f'<span class="badge {_text(tone)}">{_text(label)}</span> <div class="quiet">{_text(reason)}</div>'
    )
    return f"<tr><td>{badge}{''.join(f' <td>{cell}' for cell in cells)}\n"


def _place(place: Place) -> str:
    return f"{_link(place.page, place.where)} {_quoted(place.text)}"


def _settings(crawl: JudgedCrawl) -> str:
    defaults = stored(Settings())
    chosen: list[str] = []
    usual: list[str] = []
    for key, value in crawl.run["settings"].items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        row = f"<dt>{_text(key.replace('_', '-'))}<dd>{_text(shown)}"
        (usual if value == defaults.get(key) else chosen).append(row)
    return (
        f"<dl>{''.join(chosen)}</dl><details><summary>Defaults</summary><dl>{''.join(usual)}</dl></details>"
    )


def _link(url: str, label: str | None = None) -> str:
    """Only a web address becomes a link: not `javascript:`, nor a folder's stand-in under `.invalid`."""
    if url.startswith(WEB) and not site(url).endswith(".invalid"):
        return f'<a class="url" href="{_text(url)}" rel="noreferrer">{_text(label or url)}</a>'
    return f'<span class="url">{_text(label or url)}</span>'


def _list(items: Iterable[str]) -> str:
    listed = "".join(f"<li>{item}" for item in items)
    return listed and f"<ul>{listed}</ul>"


def _quoted(text: str | None) -> str:
    return f"<q>{_text(text)}</q>" if text else ""


def _text(text: str | None) -> str:
    return html.escape(escape.plain(text or ""))
