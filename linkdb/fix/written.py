"""An address at its place in a file."""

from typing import NamedTuple

from linkdb.extract import formats
from linkdb.extract.meta import read_base
from linkdb.extract.tree import build_tree


class Written(NamedTuple):
    line: int
    column: int
    """In characters, from 0."""
    start: int
    end: int
    """The address is these bytes of the file. They are empty if it cannot be replaced as one piece."""
    href: str
    text: str | None
    """None if the generator chooses it."""
    is_rendered: bool = True
    """False if it depends on the generator whether this becomes a link."""
    is_page_name: bool = False
    """Whether it names a source file to the generator, in a role or a shortcode."""
    is_in_flow: bool = True
    """False in a footnote or a reference's definition, whose links appear elsewhere in the page."""


def media_type_of(file: str) -> str:
    if file.lower().endswith(".css"):
        return formats.CSS
    if file.lower().endswith(".xhtml"):
        return formats.HTML
    return formats.type_of_source(file) or formats.SCANNED_TEXT


def as_crawled(file: str, body: bytes) -> list[Written]:
    """The addresses that a crawl or a check finds in this file itself. Raises Unreadable."""
    return [
        Written(one.line, one.column, one.start, one.end, one.href, one.text)
        for one in formats.addresses(media_type_of(file), body)
    ]


def base_of(file: str, body: bytes) -> str | None:
    """The address in a page's `<base>`, from which its relative links start."""
    return read_base(build_tree(body, None)) if media_type_of(file) == formats.HTML else None
