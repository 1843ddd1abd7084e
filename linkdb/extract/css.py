"""The URLs in CSS: `url()`, `image-set()` and `@import`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from linkdb.extract.model import Kind, Links, Parsed, check_link_count

_CHARSET = re.compile(rb'@charset "([^";]*)";')
# The last choice is an escape in a name, which can spell any of the others.
_HINT = re.compile(r"url\(|@import|image-set\(|\\(?:[g-z]|0{0,4}[4-7][0-9a-f](?![0-9a-f]))", re.I | re.A)
# tinycss2 takes seconds and hundreds of megabytes on a big sheet, so it gets only the statements with a hint.
# A statement ends at a brace or semicolon outside comments, strings, escapes and unquoted URLs.
_STATEMENT = re.compile(
    r"""(?: [^{};"'/\\(]++
          | /\*.*?(?:\*/|\Z)
          | "(?:[^"\\\n]++|\\.)*+"?
          | '(?:[^'\\\n]++|\\.)*+'?
          | (?<=url)\((?!\s*+["'])(?:[^)\\]++|\\.)*+
          | \\.
          | [/(]
        )++""",
    re.I | re.S | re.X,
)
# CSS reads an escaped surrogate as U+FFFD; tinycss2 leaves it, and it cannot be stored.
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NEWLINE = re.compile(r"\r\n?|\f")


class Reference(NamedTuple):
    href: str
    is_import: bool
    line: int
    column: int

    def kind(self, tag: str | None) -> Kind:
        if self.is_import:
            return Kind(tag, "import", "sheet", needs_file=True)
        return Kind(tag, "url", "resource", needs_file=True)


def read_sheet(body: bytes, charset: str | None) -> Parsed:
    """The links of a style sheet whose Content-Type named `charset`."""
    from linkdb.extract.encoding import decode

    text, encoding = decode(body, charset, _CHARSET)
    by_kind: dict[Kind, list[Reference]] = {}
    for count, reference in enumerate(references(text), 1):
        check_link_count(count)
        by_kind.setdefault(reference.kind(None), []).append(reference)
    links = [
        Links(kind, [r.href for r in rs], [""] * len(rs), [r.line for r in rs], [r.column for r in rs])
        for kind, rs in by_kind.items()
    ]
    return Parsed(links, encoding=encoding)


def references(css: str) -> Iterator[Reference]:
    """What a sheet or a list of declarations loads, with lines from 1 and columns from 0."""
    if not _HINT.search(css):
        return
    from tinycss2 import parse_component_value_list

    css = _NEWLINE.sub("\n", css)
    line, line_start, counted = 1, 0, 0
    for statement in _STATEMENT.finditer(css):
        if not _HINT.search(statement[0]):
            continue
        offset = statement.start()
        line += css.count("\n", counted, offset)
        line_start = css.rfind("\n", counted, offset) + 1 or line_start
        counted = offset
        for token, href, is_import in _urls(parse_component_value_list(statement[0], skip_comments=True)):
            # CSS Values 4: an empty URL is an invalid resource, and `#name` is always in the page itself.
            if href.strip()[:1] not in ("", "#"):
                href = _SURROGATE.sub("\ufffd", href)
                indent = offset - line_start if token.source_line == 1 else 0
                yield Reference(
                    href, is_import, line + token.source_line - 1, indent + token.source_column - 1
                )


def _urls(tokens: list[Any]) -> Iterator[tuple[Any, str, bool]]:
    tokens = [token for token in tokens if token.type != "whitespace" and token not in ("<!--", "-->")]
    is_import = bool(tokens) and tokens[0].type == "at-keyword"
    if is_import:
        # The URLs of @namespace, @supports and @document are names and tests; nothing loads them.
        tokens = tokens[1:2] if tokens[0].lower_value == "import" else []
    pending = [(token, is_import) for token in reversed(tokens)]
    while pending:
        token, strings_count = pending.pop()
        if token.type == "url" or (token.type == "string" and strings_count):
            yield token, token.value, is_import
        elif token.type == "function" and token.lower_name == "url":
            yield from [(token, a.value, is_import) for a in token.arguments if a.type == "string"][:1]
        elif token.type == "function":
            is_set = token.lower_name in ("image-set", "-webkit-image-set")
            pending += [(argument, is_set) for argument in reversed(token.arguments)]
