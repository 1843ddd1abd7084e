"""The URLs and section anchors of reStructuredText, less its code and comments."""

import re

from linkdb.extract.markdown_anchors import heading_anchors
from linkdb.extract.plain_text import bare_urls
from linkdb.extract.source_text import HYPERLINK, Scan, Written, blank

_DEEPER_LINES = r"(?:\n(?:[ \t\r]*+$|(?P=indent)[ \t].*+))*+"
_CODE_DIRECTIVE_OR_COMMENT = re.compile(
    r"^(?P<indent>[ \t]*+)\.\.(?:[ \t]++(?:(?:code|code-block|sourcecode|doctest|testcode|math)::"
    rf"|(?![_\[|]|[\w:.+-]+ ?::)).*+|\r?$(?=\n[ \t]+\S)){_DEEPER_LINES}",
    re.M,
)
# The text of a list item is indented as far as the end of its marker.
_LITERAL_BLOCK = re.compile(r"^(?P<margin>[ \t]*+(?:(?:[-*+]|[\d#]+\.) +)?)(?!\.\. ).*::[ \t\r]*$", re.M)
_INLINE_LITERAL = re.compile(r"``[^\s`](?:[^`\n]|`(?!`)|\n(?![ \t\r]*\n))*+``|^[ \t]*>>> .*", re.M)
_EMBEDDED_URL = re.compile(r"`([^`<>]*)<(https?://[^`<>]+)>`_")
_SECTION_TITLE = re.compile(r"^[ \t]*(\S.*)\n([!-/:-@\[-`{-~])\2{2,}[ \t\r]*$", re.M)
_LABEL = re.compile(r"^[ \t]*\.\. _`?([^:`\n]+)`?:[ \t\r]*$", re.M)
_ESCAPE_OR_SPACE = re.compile(r"\\(.)|\s+")


def scan(text: str) -> Scan:
    titles = [found[1].strip() for found in _SECTION_TITLE.finditer(text)]
    anchors = heading_anchors(titles) + heading_anchors(_LABEL.findall(text))
    prose = without_code(text)
    links = [
        Written(found.start(2), found.end(2), HYPERLINK, found[2], found[1].strip())
        for found in _EMBEDDED_URL.finditer(prose)
    ]
    links += bare_urls(_EMBEDDED_URL.sub(blank, prose))
    # An embedded URL may be wrapped over lines, and any URL may have backslash escapes.
    links = [link._replace(href=_ESCAPE_OR_SPACE.sub(r"\1", link.href)) for link in links]
    return Scan(links, anchors, titles[0] if titles else None)


def without_code(text: str) -> str:
    """The text with spaces in place of its code and comments."""
    return _INLINE_LITERAL.sub(blank, _without_literal_blocks(_CODE_DIRECTIVE_OR_COMMENT.sub(blank, text)))


def _without_literal_blocks(text: str) -> str:
    """Blank the indented lines after each paragraph that ends in `::`."""
    pieces, position = [], 0
    while opening := _LITERAL_BLOCK.search(text, position):
        deeper = re.compile(rf"(?:\n(?:[ \t\r]*+$|[ \t]{{{len(opening['margin']) + 1}}}.*+))*+", re.M)
        block = deeper.match(text, opening.end())
        assert block
        pieces += [text[position : opening.end()], blank(block)]
        position = block.end()
    return "".join([*pieces, text[position:]])
