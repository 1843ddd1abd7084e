"""MDX: Markdown with JavaScript and JSX in it, and with no indented code or HTML blocks.

The JSX tags are read as HTML, and the rest as Markdown. Each copy has spaces for what it leaves out.
"""

import re

from linkdb.extract.html_source import read_markup
from linkdb.extract.markdown import Markdown, read_markdown, without_front_matter, without_unclosed_raw_text
from linkdb.extract.source_text import Scan, blank

_EXPRESSION = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_TOKEN = re.compile(
    r"(?P<hidden>^[ \t>]*+(?:(?:[-*+]|\d+[.)]) ++)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*+"
    r"(?:\n.*+)*?(?:\n[ \t>]*+(?P=fence)[`~]*+[ \t\r]*+$|\Z)"
    r"|^(?:import|export)\s.*+(?:\n[ \t]*+\S.*+)*+"
    r"|\{/\*(?! *#)(?s:.*?)(?:\*/\s*\}|\Z)|<!--(?s:.*?)(?:-->|\Z))"
    r"|\\.|(?P<ticks>`++)(?:[^`\n]++|`++|\n(?![ \t\r]*\n))*?(?P=ticks)(?!`)|`++|\]\(<"
    rf"""|(?P<tag></?[A-Za-z][\w.-]*+(?=[\s/>])(?:[^<>"'{{]++|"[^"]*+"|'[^']*+'|{_EXPRESSION})*+>)""",
    re.M,
)
_COMPUTED_ATTRIBUTE = re.compile(rf"""("[^"]*+"|'[^']*+')|(?:(?<![\w-])[\w-]++=)?{_EXPRESSION}""")
_DEEP_INDENT = re.compile(r"^(?: {4}| *\t)[ \t]*+(?=\S)", re.M)


def scan(text: str) -> Scan:
    text = without_front_matter(text)
    markdown, tags, position = [], [], 0
    for token in _TOKEN.finditer(text):
        if token["hidden"] or token["tag"]:
            markdown += [text[position : token.start()], blank(token)]
            tag = _COMPUTED_ATTRIBUTE.sub(_blank_unless_quoted, token[0]) if token["tag"] else blank(token)
            tags += [" " * (token.start() - position), tag]
            position = token.end()
    # Indentation would make code of a line. Quote markers in its place leave it Markdown.
    prose = _DEEP_INDENT.sub(lambda indent: ">" * len(indent[0]), "".join([*markdown, text[position:]]))
    links, headings, _ = read_markdown(prose)
    jsx = read_markup(without_unclosed_raw_text("".join(tags)))
    return Markdown(links + jsx.links, headings, jsx.anchors).as_scan()


def _blank_unless_quoted(found: re.Match[str]) -> str:
    return found[1] or blank(found)
