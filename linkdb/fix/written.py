"""The addresses written in a file, including those that only a site generator turns into links."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from linkdb.extract import formats
from linkdb.extract.restructured_text import without_code
from linkdb.extract.source_text import SourceText, blank

_MARKDOWN_TYPES = (formats.MARKDOWN, formats.MDX)

_FENCE = r"^[ \t>]*(?P<fence>`{3,}+|~{3,}+)"
_CODE_OR_COMMENT = re.compile(
    rf"{_FENCE}(?!\{{)[^`\n]*\n(?:.*\n)*?[ \t>]*(?P=fence)|(?<!`)`[^`\n]+`|<!--[\s\S]*?-->", re.M
)
_DEFINITION = re.compile(r"^[ \t>]*\[(?:\^[^\]\n]+\]:.*(?:\n[ \t].*|\n\r?$)*|[^\]\n]+\]:)", re.M)
_CONTAINER = re.compile(r"</?(?:div|details|summary|figure|figcaption|section)\b[^<>]*>", re.I)
_MYST_DIRECTIVE = re.compile(rf"({_FENCE}\{{(?!code|literal|math).*\n)((?:.*\n)*?)([ \t]*(?P=fence))", re.M)
_PAGE_SHORTCODE = re.compile(
    r"""(?:\[(?P<text>[^\[\]]*)\]\(\s*)?
    \{(?:\{[<%]\s*(?:rel)?ref|%\s*link)\s+(?:path=)?["'`]?(?P<href>[^"'`\s>]+)[^{}]*\}\}?
    (?P<after>\#[\w%-]+)?""",
    re.X,
)
_PARAMETER = re.compile(
    r"""(?:\b(?:href|src|to|link|url)=["']|^[ \t-]*(?:href|src|link|image):[ \t]+["']?)"""
    r"""(?P<href>[^\s"'{}]+)""",
    re.M,
)

_RST_EMBEDDED = re.compile(r"`(?P<text>[^`<>]*)<(?P<href>[^`<>\s]*[^`<>\s_])>`_")
_RST_UNNAMED = re.compile(
    r"^[ \t]*(?:\.\. (?:\|[^|\n]+\| +)?(?:image|figure)::|:target:|\.\. __:|__)"
    r"\s+(?P<href>\S*[^\s_])[ \t\r]*$",
    re.M,
)
_RST_TARGET = re.compile(
    r"^[ \t]*\.\. _`?(?P<name>[^:`\n]+)`?:[ \t\r]*\n?[ \t]+(?P<href>\S*[^\s_])\s*?$", re.M
)
_RST_REFERENCE = re.compile(
    r"`(?:([^`<>]*)<([^`<>]+)_>|([^`<>]+))`_\b|\|([^|\n]+)\|_\b|\b(\w[\w.+-]*+)(?<=_)"
)
_RST_ROLE = re.compile(r"(?::[\w:-]+:|\{[\w:-]+\})`(?:(?P<text>[^`<>]*)<)?(?P<href>[^`<>\s]+)>?`")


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


def as_generated(file: str, body: bytes) -> list[Written]:
    """The addresses that may be links in the page that is built from this file. Raises Unreadable."""
    media_type, source = media_type_of(file), SourceText(body)
    standard = [_bare_url_as_text(one, body) for one in as_crawled(file, body)]
    if media_type == formats.RESTRUCTURED_TEXT:
        special = _placed(source, list(_rst_spans(source.text)))
        starts = {one.start for one in special}
        return sorted(special + [one for one in standard if one.start not in starts], key=_position)
    if media_type not in _MARKDOWN_TYPES:
        return standard
    prose = _CODE_OR_COMMENT.sub(blank, source.text)
    nested = _placed(source, list(_nested_spans(media_type, source.text)))
    known = Counter(one._replace(is_rendered=False) for one in standard)
    found = standard + list((Counter(nested) - known).elements())
    starts = {one.start for one in found}
    spans = [
        *_spans(_PAGE_SHORTCODE, prose, is_page_name=True),
        *_spans(_PARAMETER, prose, is_rendered=False),
    ]
    spans += _spans(_RST_ROLE, source.text, is_rendered=False, is_page_name=True)
    found += [one for one in _placed(source, spans) if one.start not in starts]
    apart = {
        line + offset
        for definition, (line, _) in _with_positions(source, list(_DEFINITION.finditer(prose)))
        for offset in range(definition[0].count("\n") + 1)
    }
    return sorted((one._replace(is_in_flow=one.line not in apart) for one in found), key=_position)


def _with_positions(
    source: SourceText, matches: list[re.Match[str]]
) -> Iterator[tuple[re.Match[str], tuple[int, int]]]:
    return zip(matches, source.positions(match.start() for match in matches), strict=True)


def _position(written: Written) -> tuple[int, int]:
    return written.line, written.column


def _bare_url_as_text(written: Written, body: bytes) -> Written:
    """Some generators link a bare URL, and some leave it as text."""
    is_bare = not written.text and not body.endswith((b"](", b'"', b"'", b"=", b"]: "), 0, written.start)
    return written._replace(text=written.href, is_rendered=False) if is_bare else written


def _spans(pattern: re.Pattern[str], text: str, **flags: bool) -> Iterator[Written]:
    """With `start` and `end` in characters, and no line yet."""
    for found in pattern.finditer(text):
        parts = found.groupdict()
        start, end = found.span("href")
        after = parts.get("after") or ""
        yield Written(0, 0, start, start if after else end, parts["href"] + after, parts.get("text"), **flags)


def _placed(source: SourceText, spans: list[Written]) -> list[Written]:
    spans.sort(key=lambda span: span.start)
    byte_at = source.byte_offsets(offset for span in spans for offset in (span.start, span.end))
    return [
        span._replace(line=line, column=column, start=byte_at[span.start], end=byte_at[span.end])
        for span, (line, column) in zip(spans, source.positions(span.start for span in spans), strict=True)
    ]


def _nested_spans(media_type: str, text: str) -> Iterator[Written]:
    """The links in admonitions, tabs and HTML containers, which plain Markdown takes for code or HTML."""
    opened = _MYST_DIRECTIVE.sub(_without_fences, _CONTAINER.sub(blank, text))
    lines = opened.split("\n")
    flush = "\n".join(line.lstrip(" \t") for line in lines)
    if flush == text:
        return
    starts, offset = [], 0
    for line in lines:
        starts.append(offset + len(line) - len(line.lstrip(" \t")))
        offset += len(line) + 1
    body = flush.encode()
    for one in formats.addresses(media_type, body):
        start = starts[one.line - 1] + one.column
        end = start + len(body[one.start : one.end].decode())
        label = _bare_url_as_text(Written(0, 0, one.start, one.end, one.href, one.text), body).text
        yield Written(0, 0, start, end, one.href, label, is_rendered=False)


def _without_fences(directive: re.Match[str]) -> str:
    return " " * (len(directive[1]) - 1) + "\n" + directive[3] + " " * len(directive[4])


def _rst_spans(text: str) -> Iterator[Written]:
    prose = without_code(text)
    yield from _spans(_RST_EMBEDDED, prose)
    yield from _spans(_RST_UNNAMED, prose)
    yield from _spans(_PARAMETER, prose, is_rendered=False)
    yield from _spans(_RST_ROLE, prose, is_rendered=False, is_page_name=True)
    targets = {_reference_name(found["name"]): found for found in _RST_TARGET.finditer(prose)}
    for use in _RST_REFERENCE.finditer(prose) if targets else ():
        label, indirect, phrase, substitution, word = use.groups()
        name = indirect or phrase or substitution or word[:-1]
        if target := targets.get(_reference_name(name)):
            yield Written(0, 0, *target.span("href"), target["href"], label or name, is_in_flow=False)


def _reference_name(name: str) -> str:
    return " ".join(name.lower().split())
