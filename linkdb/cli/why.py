"""The command `why`, and the text form of a story."""

import textwrap
from collections.abc import Iterable
from itertools import groupby, islice
from operator import attrgetter
from typing import Annotated, TextIO

import typer

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputOption, choose_format, destination, print_table
from linkdb.report import escape
from linkdb.report.lookup import look_up
from linkdb.report.table import Table
from linkdb.report.terminal import Terminal, width
from linkdb.report.why import Line, story

_HEADINGS = {
    "near": "Did you mean",
    "hop": "Redirects",
    "fragment": "Links to these fragments have a problem",
    "path": "Click path",
    "link": "Linked from",
}
_SENTENCES = {"verdict": "", "read": "", "robots": "robots.txt: "}
_COLOURS = {"ok": "green", "broken": "red", "unverified": "yellow", "redirect": "cyan"}
_SHOWN = {"link": 20, "fragment": 20}


@with_options("db")
def command(
    options: Options,
    url: Annotated[
        str,
        typer.Argument(metavar="URL", help="A whole URL, a path under the target, or a file of the folder."),
    ],
    format: FormatOption = None,
    output: OutputOption = None,
) -> None:
    """Tell one URL's story: its verdict, redirects and robots decision, the way to it, and who links to it.

    Examples:
      linkdb why https://example.com/old-page
      linkdb why '/docs/install#linux'
      linkdb why dist/about.html -f csv
    """
    format = choose_format(format, output)
    with crawl_to_ask(options) as crawl:
        lines = story(crawl.db, crawl.facts, look_up(crawl.db, crawl.facts, url))
        if format == "text":
            with destination(format, output) as out:
                _write(lines, out)
        else:
            print_table(Table(Line._fields, lines), format, output)


def _write(lines: Iterable[Line], out: TextIO) -> None:
    terminal = Terminal(out)
    for topic, group in groupby(lines, attrgetter("topic")):
        if topic in _SENTENCES:
            _write_sentence(next(group), terminal, out)
            continue
        out.write(f"\n{terminal.paint(_HEADINGS[topic], 'bold')}\n")
        for line in islice(group, _SHOWN.get(topic)):
            out.write(f"  {_entry(line, terminal)}\n")
        if more := sum(1 for _ in group):
            out.write(terminal.paint(f"  and {more:,} more: -f csv lists them all", "dim") + "\n")


def _write_sentence(line: Line, terminal: Terminal, out: TextIO) -> None:
    colour = []
    if line.topic == "verdict":
        out.write(terminal.paint(escape.line(line.url), "bold") + "\n")
        colour = [_COLOURS[word] for word in _COLOURS if line.detail.startswith(word)]
    text = _SENTENCES[line.topic] + escape.line(line.detail)
    room = max(20, (terminal.columns or len(text) + 2) - 2)
    for piece in textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False):
        out.write(f"  {terminal.paint(escape.line(piece), *colour)}\n")


def _entry(line: Line, terminal: Terminal) -> str:
    place = escape.line(f"{line.url}:{line.line}" if line.line else line.url)
    detail = escape.line(line.detail)
    if line.topic == "hop":
        return f"{detail}  {place}"
    fits = not terminal.columns or width(place) + width(detail) + 4 <= terminal.columns
    return f"{place}{'  ' if fits else chr(10) + '    '}{terminal.paint(detail, 'dim')}".rstrip()
