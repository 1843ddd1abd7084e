"""The report for a person at a terminal. Prose is wrapped to its width; URLs never are."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TextIO

from linkdb.patterns import Pattern
from linkdb.report import describe, escape, summary
from linkdb.report.checks import ASSERTION
from linkdb.report.display import Display
from linkdb.report.finding import FAILED, Finding, Occurrence, Place, counted
from linkdb.report.judged import JudgedCrawl
from linkdb.report.terminal import Terminal, width

_COLOURS = {"broken": "red", FAILED: "red", "unverified": "yellow", "redirect": "cyan", "ok": "green"}
_PLACES = 5
_PAGES = 10
_KNOWN = 10
_LINK_TEXT = 60
_INDENT = "    "
_PAGE_INDENT = " " * 13


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    terminal = Terminal(out)
    listed = map(crawl.display.finding, crawl.findings())
    for (known, assertion), findings in groupby(listed, key=lambda one: (one.known, _assertion(one))):
        if known:
            _write_entry(_known(findings, terminal), out)
        elif assertion:
            _write_entry(_failed_assertion(assertion, findings, terminal), out)
        else:
            for finding in findings:
                _write_entry(_entry(finding, terminal), out)
    out.writelines(line + "\n" for line in _ending(crawl, terminal))


def write_by_page(crawl: JudgedCrawl, pages: Sequence[Pattern], out: TextIO) -> None:
    from linkdb.report.occurrences import page_of

    terminal = Terminal(out)
    for _, on_page in groupby(crawl.occurrences(pages), page_of):
        _write_entry(_page(on_page, crawl.display, terminal), out)
    out.writelines(line + "\n" for line in _ending(crawl, terminal))


def _write_entry(lines: Iterable[str], out: TextIO) -> None:
    out.writelines(line + "\n" for line in lines)
    out.write("\n")


def _assertion(finding: Finding) -> str | None:
    return finding.detail if finding.reason == ASSERTION else None


def _label(verdict: str, terminal: Terminal) -> str:
    return terminal.paint(verdict, "bold", _COLOURS.get(verdict, "blue"))


def _known(findings: Iterator[Finding], terminal: Terminal) -> Iterator[str]:
    """Only a few, so that old faults do not push the new ones off the screen."""
    for finding in islice(findings, _KNOWN):
        yield terminal.paint(f"known {escape.line(finding.address)} [{finding.reason}]", "dim")
    if more := sum(1 for _ in findings):
        yield terminal.paint(f"and {more:,} more; -f csv lists them all", "dim")


def _entry(finding: Finding, terminal: Terminal) -> Iterator[str]:
    yield f"{_label(finding.verdict, terminal)} {terminal.paint(escape.line(finding.address), 'bold')}"
    code = f" [{finding.reason}]" if finding.reason else ""
    yield from _wrap(finding.problem + code, terminal, _INDENT, _INDENT)
    yield from _details(finding, terminal, _INDENT)
    if finding.is_check:
        return
    yield from dict.fromkeys(_place(place, terminal) for place in finding.found_on[:_PLACES])
    last = [*describe.more_places(finding, _PLACES), *describe.listing(finding)]
    yield from _indented(last, "dim", terminal, _INDENT)


def _details(finding: Finding, terminal: Terminal, indent: str) -> Iterator[str]:
    history = describe.history(finding.failing_since, finding.failed_crawls)
    yield from _indented(describe.redirects(finding), "cyan", terminal, indent)
    yield from _indented(history, "dim", terminal, indent)
    yield from _indented(describe.suggestions(finding), "green", terminal, indent)


def _indented(lines: Iterable[str], style: str, terminal: Terminal, indent: str) -> list[str]:
    return [indent + terminal.paint(escape.line(line), style) for line in lines]


def _place(place: Place, terminal: Terminal) -> str:
    start = f"{_INDENT}{terminal.paint('on', 'dim')} {escape.line(place.where)}"
    if not place.text:
        return start
    text = _quoted(place.text)
    fits = not terminal.columns or width(f"{_INDENT}on {place.where}  {text}") <= terminal.columns
    return start + ("  " if fits else f"\n{_INDENT}   ") + terminal.paint(text, "dim")


def _quoted(text: str) -> str:
    return escape.line(f'"{text if len(text) <= _LINK_TEXT else text[: _LINK_TEXT - 1] + "…"}"')


def _failed_assertion(words: str, failures: Iterator[Finding], terminal: Terminal) -> Iterator[str]:
    yield f"{_label(FAILED, terminal)} {terminal.paint(escape.line(words), 'bold')}"
    for failure in islice(failures, _PAGES):
        yield _place(failure.found_on[0], terminal)
    if more := sum(1 for _ in failures):
        yield _INDENT + terminal.paint(f"and {counted(more, 'more page')}", "dim")


def _page(occurrences: Iterable[Occurrence], display: Display, terminal: Terminal) -> Iterator[str]:
    for number, one in enumerate(occurrences):
        if number == 0:
            name = (
                one.place.file_to_edit or display.url(one.place.page) if one.place else "Linked from no page"
            )
            yield terminal.paint(escape.line(name), "bold")
            if one.title:
                yield from _wrap(f'"{one.title}"', terminal, "", "")
        yield from _occurrence(one, display, terminal)


def _occurrence(one: Occurrence, display: Display, terminal: Terminal) -> Iterator[str]:
    finding = display.finding(one.finding)
    line, text = (one.place.line_to_edit, one.place.text) if one.place else (None, None)
    margin = terminal.paint(f"{f'line {line}' if line else '':>11}", "dim")
    verdict = _label(finding.verdict, terminal) + (" (known from the baseline)" if finding.known else "")
    yield f"{margin}  {verdict} {_quoted(text) if text else ''}".rstrip()
    if not finding.is_check:
        yield _PAGE_INDENT + escape.line(display.url(one.address))
    yield from _wrap(finding.problem, terminal, _PAGE_INDENT, _PAGE_INDENT)
    yield from _details(finding, terminal, _PAGE_INDENT)
    if one.place is None:
        yield from _indented(describe.listing(finding), "dim", terminal, _PAGE_INDENT)


def _ending(crawl: JudgedCrawl, terminal: Terminal) -> Iterator[str]:
    for note in crawl.notes:
        first, *rest = _wrap(note, terminal, "note: ", "      ")
        yield terminal.paint("note:", "yellow") + first.removeprefix("note:")
        yield from rest
    advice = summary.repair_advice(crawl)
    for sentence in advice:
        yield from (terminal.paint(line, "green") for line in _wrap(sentence, terminal, "", "  "))
    if crawl.notes or advice:
        yield ""
    for line in summary.heading(crawl):
        yield from _wrap(line, terminal, "", "  ")
    yield ", ".join(
        terminal.paint(words, "dim" if words.startswith("0 ") else _COLOURS.get(verdict, "blue"))
        for verdict, words in summary.tallies(crawl).items()
    )
    colour = "red" if crawl.exit_code else "green" if crawl.totals.complete else "yellow"
    yield terminal.paint(summary.outcome(crawl), "bold", colour)


def _wrap(text: str, terminal: Terminal, first: str, rest: str) -> list[str]:
    text = escape.line(text)
    if not terminal.columns or len(first + text) <= terminal.columns:
        return [first + text]
    lines = textwrap.wrap(
        text, max(terminal.columns - len(rest), 20), break_long_words=False, break_on_hyphens=False
    )
    return [(rest if number else first) + escape.line(line) for number, line in enumerate(lines or [""])]
