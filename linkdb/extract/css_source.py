"""The links of a style sheet, each with the exact span of its address."""

from linkdb.extract import css
from linkdb.extract.source_text import Scan, Written, line_starts


def scan(text: str) -> Scan:
    starts = line_starts(text)
    links = []
    for reference in css.references(text):
        token = starts[reference.line - 1] + reference.column
        at = text.find(reference.href, token, token + len(reference.href) + len('url( " '))
        span = (at, at + len(reference.href)) if at >= 0 else (token, token)
        links.append(Written(*span, reference.kind(None), reference.href, ""))
    return Scan(links)
