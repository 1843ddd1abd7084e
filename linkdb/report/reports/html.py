"""The report as one HTML file that loads nothing, and runs no script but its own."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from linkdb.patterns import Pattern
from linkdb.report import describe, escape, summary
from linkdb.report.display import readable
from linkdb.report.finding import counted, status_name
from linkdb.report.judged import JudgedCrawl
from linkdb.report.reports.html_data import ReportData
from linkdb.report.reports.html_head import head
from linkdb.settings.options import Settings, stored

_WITHOUT_SCRIPTS = 200
"""The findings that are listed where scripts are blocked, as in a mail preview or in Jenkins."""
_STATUSES = """
    select status, count(*) from urls where verdict != 'skipped'
    group by status order by status is null, status
"""
_OPTION = re.compile(r"(?<= )--[a-z-]+")
_NON_ASCII_WORDS = re.compile(r"[^\0-\x7f]+(?: [^\0-\x7f]+)*")


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    _write(crawl, (), "problem", out)


def write_by_page(crawl: JudgedCrawl, pages: Sequence[Pattern], out: TextIO) -> None:
    _write(crawl, pages, "page", out)


def _write(crawl: JudgedCrawl, pages: Sequence[Pattern], first_view: str, out: TextIO) -> None:
    data = ReportData(crawl.occurrences(pages), crawl.display)
    script = Path(__file__).with_name("html.js").read_text("utf-8")
    subject = _text(summary.subject(crawl))
    started = _text(crawl.run["started_at"])[:16].replace("T", " at ")
    tone = "broken" if crawl.exit_code else "ok" if crawl.totals.complete else "unverified"
    notes = "".join(f"<li>{_prose(note)}" for note in crawl.notes)
    out.write(f"""{head(f"Links of {subject}", script=script)}
<header>
<h1>Links of <bdi>{subject}</bdi></h1>
<p class="outcome {tone}">{summary.outcome(crawl)}</p>
<p class="quiet">{summary.size(crawl)}. Last run {started} UTC, by linkdb {_text(crawl.run["version"])}.</p>
{"".join(f'<p class="quiet">{_prose(line)}</p>' for line in summary.explanation(crawl))}
</header>
<main>
<ul class="totals">{"".join(_totals(crawl))}</ul>
<div class="panels">
<section><h2>URLs by status</h2><table class="chart">{"".join(_chart(crawl))}</table></section>
{notes and f'<section id="notes"><h2>Notes</h2><ul>{notes}</ul></section>'}
</div>
<section id="findings" data-view="{first_view}">
<h2>Findings</h2>
<div id="controls" hidden>
<div class="views" role="group" aria-label="View">
<button type="button" value="problem">By problem</button><button type="button" value="page">By page</button>
</div>
<input id="filter" type="search" dir="auto" autocomplete="off" aria-label="Filter"
 placeholder="Filter by URL, page, title, text or reason">
<output id="count"></output>
</div>
<div id="scope">{"".join(_scope(crawl, pages, data.places_left_out))}</div>
<div id="rows">{"".join(_without_scripts(crawl, pages))}</div>
<button type="button" id="more" class="more" hidden></button>
</section>
<section><h2>Settings</h2>{_settings(crawl)}</section>
</main>
<script type="application/json" id="data">{data.as_json()}</script>
<script>{script}</script>
</html>
""")


def _scope(crawl: JudgedCrawl, pages: Sequence[Pattern], places_left_out: int) -> Iterator[str]:
    """What the list does not hold, so that an empty search is not taken for a clean page."""
    shown = _prose(f"This lists what --show asks for: {', '.join(crawl.settings.show)}.")
    yield f'<p class="quiet">{shown}</p>'
    warnings = []
    if crawl.state.name != "finished":
        warnings.append(f"This covers only part of the site, since {crawl.state.words}.")
    if pages:
        warnings.append(f"Only the pages that match --page {', '.join(map(str, pages))} are in this file.")
    if places_left_out:
        warnings.append(
            f"This file is full, and leaves out {counted(places_left_out, 'place')}."
            " Choose pages with --page or write a CSV file, which has them all."
        )
    yield from (f'<p class="warning">{_prose(warning)}</p>' for warning in warnings)


def _without_scripts(crawl: JudgedCrawl, pages: Sequence[Pattern]) -> Iterator[str]:
    """What the script replaces. It is plain text, with the first places of the first findings."""
    advice = "Scripts are blocked here, so this list may be short. Save the file and open it for the rest."
    yield f'<p class="warning">{advice}</p>'
    for finding in islice(map(crawl.display.finding, crawl.findings()), 0 if pages else _WITHOUT_SCRIPTS):
        lines = [f"{finding.verdict} {finding.address}", *describe.causes(finding), *describe.places(finding)]
        yield "<pre>" + "\n    ".join(_text(readable(line)) for line in lines) + "</pre>"


def _totals(crawl: JudgedCrawl) -> Iterator[str]:
    for tone, words in {"": counted(crawl.totals.pages, "page"), **summary.tallies(crawl)}.items():
        number, _, noun = words.partition(" ")
        yield f'<li class="{"" if number == "0" else tone}"><b>{number}</b> {noun}'


def _chart(crawl: JudgedCrawl) -> Iterator[str]:
    counts = crawl.db.execute(_STATUSES).fetchall()
    most = max((number for _, number in counts), default=1)
    for status, number in counts:
        tone = "broken" if status is None or status >= 400 else "redirect" if status >= 300 else "ok"
        bar = f'<div class="bar {tone}" style="width: {100 * number / most:.1f}%"></div>'
        yield f"<tr><th>{_text(status_name(status) or 'No answer')}<td>{bar}<td>{number:,}"


def _settings(crawl: JudgedCrawl) -> str:
    defaults = stored(Settings())
    chosen: list[str] = []
    usual: list[str] = []
    for key, value in crawl.run["settings"].items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        row = f"<dt>{_text(key.replace('_', '-'))}<dd>{_prose(shown)}"
        (usual if value == defaults.get(key) else chosen).append(row)
    return (
        f"<dl>{''.join(chosen)}</dl><details><summary>Defaults</summary><dl>{''.join(usual)}</dl></details>"
    )


def _prose(text: str) -> str:
    """English with options and paths in it. Right-to-left words do not reorder what is around them."""
    marked = _OPTION.sub(r"<code>\g<0></code>", _text(readable(text)))
    return _NON_ASCII_WORDS.sub(r"<bdi>\g<0></bdi>", marked)


def _text(text: str | None) -> str:
    return html.escape(escape.plain(text or ""))
