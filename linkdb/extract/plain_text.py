"""URLs that stand in running text, with no markup to say where they end.

The rules are those of GitHub Flavored Markdown, "Autolinks (extension)". A URL also ends at a quotation
mark, at a bracket that it did not open, and at East Asian punctuation, which has no space after it.
"""

import re
from collections.abc import Iterator

from linkdb.extract.source_text import HYPERLINK, Scan, Written

_URL = re.compile(
    r"(?:(?<![A-Za-z])(?i:https?)://(?=[\w\[])|(?<![^\s*_~(])www\.(?=[\w-]+\.\w))"
    r"[^\s<>\"`\0“”«»、。，；：！？（）「」【】]+"
)
_BRACKET = re.compile(r"[][(){}]")
_OPENER = {")": "(", "]": "[", "}": "{"}
_TRAILING_PUNCTUATION = "?!.,:*_~'’…\\"
_TRAILING_ENTITY = re.compile(r"&[A-Za-z0-9]+;\Z")


def scan(text: str) -> Scan:
    return Scan(list(bare_urls(text)))


def bare_urls(text: str) -> Iterator[Written]:
    position = 0
    while found := _URL.search(text, position):
        url = _trim(_up_to_unmatched_bracket(found[0]))
        position = found.start() + len(url)
        href = "http://" + url if url.startswith("www.") else url
        if not href.endswith("://"):
            yield Written(found.start(), position, HYPERLINK, href, "")


def _up_to_unmatched_bracket(url: str) -> str:
    unclosed = dict.fromkeys(_OPENER.values(), 0)
    for bracket in _BRACKET.finditer(url):
        if bracket[0] in unclosed:
            unclosed[bracket[0]] += 1
        elif unclosed[_OPENER[bracket[0]]]:
            unclosed[_OPENER[bracket[0]]] -= 1
        else:
            return url[: bracket.start()]
    return url


def _trim(url: str) -> str:
    url = url.rstrip(_TRAILING_PUNCTUATION)
    if url.endswith(";"):
        url = _TRAILING_ENTITY.sub("", url).rstrip(_TRAILING_PUNCTUATION + ";")
    return url
