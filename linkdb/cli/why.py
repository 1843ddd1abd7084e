"""The command `why`, and the text form of a story."""

import textwrap
from collections.abc import Iterable
from itertools import groupby, islice
from operator import attrgetter
from typing import Annotated, TextIO

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, destination
from linkdb.cli.parameters import Argument
from linkdb.report import escape
from linkdb.report.display import Display
from linkdb.report.formats import write_table
from linkdb.report.lookup import look_up
from linkdb.report.table import Table
from linkdb.report.terminal import Terminal, width
from linkdb.report.why import HEADINGS, Line, story

_COLOURS = {"ok": "green", "broken": "red", "unverified": "yellow", "redirect": "cyan"}
_SHOWN = {"link": 20, "fragment": 20}


@with_options("db")
def command(
    options: Options,
    url: Annotated[
        str,
        Argument(metavar="URL", help="A whole URL, a path under the target, or a file of the folder."),
    ],
    format: FormatOption = None,
    output: OutputsOption = None,
) -> None:
    """Tell one URL's story: its verdict, redirects and robots decision, the way to it, and who links to it.

    Examples:
      linkdb why https://example.com/old-page
      linkdb why '/docs/install#linux'
      linkdb why dist/about.html -f csv
    """
    outputs = choose_outputs(format, output)
    with crawl_to_ask(options) as crawl:
        meant = look_up(crawl.db, crawl.facts, url)
        for name, file in outputs:
            lines = story(crawl.db, crawl.facts, meant)
            with destination(name, file) as out:
                if name == "text":
                    _write(lines, crawl.display, out)
                else:
                    write_table(Table(Line._fields, lines), name, out, crawl.facts)


def _write(lines: Iterable[Line], display: Display, out: TextIO) -> None:
    terminal = Terminal(out)
    shown = (line._replace(url=display.url(line.url), detail=display.text(line.detail)) for line in lines)
    for topic, group in groupby(shown, attrgetter("topic")):
        if topic not in HEADINGS:
            _write_sentence(next(group), terminal, out)
            continue
        out.write(f"\n{terminal.paint(HEADINGS[topic], 'bold')}\n")
        for line in islice(group, _SHOWN.get(topic)):
            out.write(f"  {_entry(line, terminal)}\n")
        if more := sum(1 for _ in group):
            out.write(terminal.paint(f"  and {more:,} more: -f csv lists them all", "dim") + "\n")


def _write_sentence(line: Line, terminal: Terminal, out: TextIO) -> None:
    colour = [_COLOURS[line.verdict]] if line.verdict in _COLOURS else []
    if line.topic == "verdict":
        out.write(terminal.paint(escape.line(line.url), "bold") + "\n")
    text = ("robots.txt: " if line.topic == "robots" else "") + escape.line(line.detail)
    room = max(20, (terminal.columns or len(text) + 2) - 2)
    for piece in textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False):
        out.write(f"  {terminal.paint(escape.line(piece), *colour)}\n")


def _entry(line: Line, terminal: Terminal) -> str:
    place = escape.line((line.file or line.url) + (f":{line.line}" if line.line else ""))
    detail = escape.line(line.detail)
    if line.topic == "hop":
        return f"{detail}  {place}"
    fits = not terminal.columns or width(place) + width(detail) + 4 <= terminal.columns
    return f"{place}{'  ' if fits else chr(10) + '    '}{terminal.paint(detail, 'dim')}".rstrip()
