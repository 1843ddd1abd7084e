"""The syntax of `--extract`. Settings import this module, so it imports no parser until it is used."""

import re

Extract = tuple[str, str, str | None]
"""A name, a CSS selector, and the attribute to take in place of the text."""

MAX_MATCHES = 1000
"""Of one name on one page."""
MAX_VALUE = 10_000
"""In characters."""

_SYNTAX = re.compile(r"\s*([\w.-][\w .-]*?)\s*=\s*(\S.*?)\s*(?:(?<!\\)@([\w:.-]+)\s*)?", re.S)


def parse_extract(text: str) -> Extract:
    """Read `NAME=CSS` or `NAME=CSS@attribute`. Raises ValueError."""
    from linkdb.extract.tree import check_selector

    found = _SYNTAX.fullmatch(text)
    if found is None:
        raise ValueError(f"{text!r} is not NAME=CSS or NAME=CSS@attribute, such as price=.price")
    check_selector(found[2])
    return found[1], found[2], found[3]
