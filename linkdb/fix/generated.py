"""The addresses in a source file that site generators turn into links, beyond those of plain Markdown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from linkdb.extract import formats
from linkdb.extract.restructured_text import without_code
from linkdb.extract.source_text import SourceText, blank
from linkdb.fix import paths
from linkdb.fix.written import Written, as_crawled, media_type_of

_MARKDOWN_TYPES = (formats.MARKDOWN, formats.MDX)

_FENCE = r"^[ \t>]*(?P<fence>`{3,}+|~{3,}+)"
_CODE_OR_COMMENT = re.compile(
    rf"{_FENCE}(?!\{{)[^`\n]*\n(?:.*\n)*?(?:[ \t>]*(?P=fence)|.*\Z)"
    r"|(?<!`)`[^`\n]+`|<!--[\s\S]*?(?:-->|\Z)",
    re.M,
)
_FOOTNOTE_OR_DEFINITION = re.compile(r"^[ \t>]*\[(?:\^[^\]\n]+\]:.*(?:\n[ \t].*|\n\r?$)*|[^\]\n]+\]:)", re.M)
_DEFINITION = re.compile(r"^[ \t]*\[(?P<name>[^\[\]\n^]+)\]:[ \t]*<?(?P<href>[^\s<>]+)", re.M)
_REFERENCE = re.compile(r"\[([^\[\]]+)\](?:\[([^\[\]]*)\]|(?![(:]))")
_ICON = re.compile(r":[a-z][\w+-]*:")
_CONTAINER = re.compile(r"</?(?:div|details|summary|figure|figcaption|section)\b[^<>]*>", re.I)
_MYST_DIRECTIVE = re.compile(
    rf"({_FENCE}\{{(?!code|literal|math).*\n)((?:.*\n)*?)([ \t]*(?P=fence)|.*\Z)", re.M
)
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
_RST_ROLE = re.compile(r"(?::[\w:-]{1,40}:|\{[\w:-]+\})`(?:(?P<text>[^`<>]*)<)?(?P<href>[^`<>\s]+)>?`")


def as_generated(file: str, body: bytes) -> list[Written]:
    """The addresses that may be links in the page that is built from this file. Raises Unreadable."""
    media_type, source = media_type_of(file), SourceText(body)
    found = [_bare_url_as_text(one, body) for one in as_crawled(file, body)]
    if media_type == formats.RESTRUCTURED_TEXT:
        special = _placed(source, list(_rst_spans(source.text)))
        starts = {one.start for one in special}
        found = special + [one for one in found if one.start not in starts]
    elif media_type in _MARKDOWN_TYPES:
        found = _with_markdown_extensions(found, media_type, source)
    return sorted(found, key=lambda one: (one.line, one.column))


def _with_markdown_extensions(found: list[Written], media_type: str, source: SourceText) -> list[Written]:
    opened = _MYST_DIRECTIVE.sub(_without_fences, source.text)
    prose = _CODE_OR_COMMENT.sub(blank, opened)
    found += _further_uses(found, _placed(source, list(_nested_spans(media_type, opened))))
    uses = _placed(source, list(_reference_spans(source.text, prose)))
    redefined = {use.start for use in uses if use.is_in_flow}
    found = [one for one in found if one.start not in redefined]
    found += _further_uses(found, uses)
    starts = {one.start for one in found}
    names = [
        *_spans(_PAGE_SHORTCODE, prose, is_page_name=True),
        *_spans(_PARAMETER, prose, is_rendered=False),
        *_spans(_RST_ROLE, source.text, is_rendered=False, is_page_name=True),
    ]
    found += [one for one in _placed(source, names) if one.start not in starts]
    apart = list(_FOOTNOTE_OR_DEFINITION.finditer(prose))
    lines_apart = {
        line + offset
        for match, (line, _) in zip(apart, source.positions(match.start() for match in apart), strict=True)
        for offset in range(match[0].count("\n") + 1)
    }
    return [
        one._replace(
            text=one.text and _ICON.sub("", one.text),
            is_in_flow=one.start in redefined or one.line not in lines_apart,
        )
        for one in found
    ]


def _further_uses(known: list[Written], others: list[Written]) -> list[Written]:
    """Those of `others` that are left when each of `known` has cancelled one with its address and text."""
    counts, further = Counter((one.start, paths.letters(one.text)) for one in known), []
    for one in others:
        key = one.start, paths.letters(one.text)
        counts[key] -= 1
        if counts[key] < 0:
            further.append(one)
    return further


def _reference_spans(text: str, prose: str) -> Iterator[Written]:
    """Each use of a reference, also in a macro, at its definition.

    Of two definitions, CommonMark takes the first and Python-Markdown the last, so a use is listed with
    each address. Where one address is defined again in each section, a use goes with the next of those.
    """
    definitions = defaultdict(list)
    for found in _DEFINITION.finditer(prose):
        definitions[_reference_name(found["name"])].append(found)
    for use in _REFERENCE.finditer(text) if definitions else ():
        same_name = definitions.get(_reference_name(use[2] or use[1]), [])
        following = [found for found in same_name if found.start() > use.start()]
        for found in {one["href"]: one for one in (*same_name, *reversed(following))}.values():
            span = found.span("href")
            yield Written(
                0, 0, *span, found["href"], use[1], is_rendered=False, is_in_flow=len(same_name) > 1
            )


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
    lines = _CONTAINER.sub(blank, text).split("\n")
    flush = "\n".join(line.lstrip(" \t") for line in lines)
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
