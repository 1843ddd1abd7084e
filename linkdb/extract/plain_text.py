"""URLs that stand in running text, with no markup to say where they end.

The rules are those of GitHub Flavored Markdown, "Autolinks (extension)". A URL also ends at a quotation
mark, at a bracket that it did not open, and at East Asian punctuation, which has no space after it.
"""

import re
from collections.abc import Iterator

from linkdb.extract.source_text import HYPERLINK, Scan, Written

_START = re.compile(r"(?<![A-Za-z])(?i:https?)://(?=[\w\[])|(?<![^\s*_~(])www\.(?=[\w-]+\.\w)")
_BRACKET_OR_END = re.compile(r"[][(){}\s<>\"`\0“”«»、。，；：！？（）「」【】]")
_OPENER = {")": "(", "]": "[", "}": "{"}
_TRAILING_PUNCTUATION = "?!.,:*_~'’…\\"
_TRAILING_ENTITY = re.compile(r"&[A-Za-z0-9]+;\Z")


def scan(text: str) -> Scan:
    return Scan(list(bare_urls(text)))


def bare_urls(text: str) -> Iterator[Written]:
    position = 0
    while found := _START.search(text, position):
        url = _trim(text[found.start() : _end_of_url(text, found.end())])
        position = found.start() + len(url)
        href = "http://" + url if url.startswith("www.") else url
        if not href.endswith("://"):
            yield Written(found.start(), position, HYPERLINK, href, "")


def _end_of_url(text: str, start: int) -> int:
    unclosed = dict.fromkeys(_OPENER.values(), 0)
    for mark in _BRACKET_OR_END.finditer(text, start):
        if mark[0] in unclosed:
            unclosed[mark[0]] += 1
        elif mark[0] in _OPENER and unclosed[_OPENER[mark[0]]]:
            unclosed[_OPENER[mark[0]]] -= 1
        else:
            return mark.start()
    return len(text)


def _trim(url: str) -> str:
    url = url.rstrip(_TRAILING_PUNCTUATION)
    if url.endswith(";"):
        url = _TRAILING_ENTITY.sub("", url).rstrip(_TRAILING_PUNCTUATION + ";")
    return url
