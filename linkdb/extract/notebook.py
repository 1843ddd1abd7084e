"""The Markdown cells of a Jupyter notebook. A link's place is in the JSON file, where it can be edited."""

import json
import re
from collections.abc import Iterator

from pyromark import Options

from linkdb.extract.markdown import GITHUB, Markdown, read_markdown
from linkdb.extract.model import Unreadable
from linkdb.extract.source_text import Scan, Written

_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.S)
_SURROGATE = re.compile("[\ud800-\udfff]")

Span = tuple[int, int]


def scan(text: str) -> Scan:
    whole = Markdown([], [], [])
    try:
        cells = [(_decode(text, spans), spans) for spans in _markdown_cells(text)]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Unreadable("it is not a Jupyter notebook in format 4") from error
    for source, spans in cells:
        cell = read_markdown(source, GITHUB | Options.ENABLE_MATH)
        whole.links.extend(_placed_in_file(cell.links, text, spans))
        whole.headings.extend(cell.headings)
        # Jupyter's own anchors keep the heading's letter case and punctuation.
        whole.html_anchors.extend([*cell.html_anchors, *(name.replace(" ", "-") for name in cell.headings)])
    return whole.as_scan()


def _markdown_cells(text: str) -> Iterator[list[Span]]:
    """The spans of the JSON strings that make up each cell."""
    # The json module gives no positions, so it reads a copy in which each string value is its own span.
    outline = _STRING.sub(lambda found: found[0] if found[2] else f'"{found.start(1)} {found.end(1)}"', text)
    for cell in json.loads(outline)["cells"]:
        if text[slice(*_span(cell["cell_type"]))] == "markdown":
            source = cell["source"]
            yield [_span(line) for line in ([source] if isinstance(source, str) else source)]


def _span(value: object) -> Span:
    start, end = str(value).split()
    return int(start), int(end)


def _decode(text: str, spans: list[Span]) -> str:
    source = "".join(json.loads(f'"{text[start:end]}"') for start, end in spans)
    return _SURROGATE.sub("\ufffd", source)


def _placed_in_file(links: list[Written], text: str, spans: list[Span]) -> Iterator[Written]:
    characters = (
        [found.span() for span in spans for found in _CHARACTER.finditer(text, *span)] if links else []
    )
    for link in links:
        start = characters[min(link.start, len(characters) - 1)][0]
        yield link._replace(start=start, end=characters[link.end - 1][1] if link.end > link.start else start)
