"""A table in GitHub's Markdown, in which no cell holds markup."""

import re
from collections.abc import Iterable
from typing import TextIO

from linkdb.report import escape as inert
from linkdb.report.table import Table, as_text

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|:(?=[\w+-]+:)")
_MENTION = re.compile(r"(?<!\w)[@#](?=\w)")
_PLAIN_URL = re.compile(r"https?://[^\s<>|\\`]+")


def write(table: Table, out: TextIO) -> None:
    if table.columns:
        out.write(_row(table.columns))
        out.write("|" + " --- |" * len(table.columns) + "\n")
        out.writelines(map(_row, table.rows))


def escape(text: str) -> str:
    """Text that shows as it is written, on one line of Markdown. A URL alone on its line becomes a link."""
    return "<br>".join(_escape_line(inert.line(line)) for line in inert.text(text).split("\n"))


def _escape_line(line: str) -> str:
    # A backslash inside a bare URL would become part of the link that GitHub makes of it.
    if _PLAIN_URL.fullmatch(line):
        return f"<{line}>"
    # GitHub finds @name and #1 after it has undone escapes, so only a word joiner stops them.
    return _MENTION.sub("\\g<0>&#8288;", _MARKUP.sub(r"\\\g<0>", line))


def _row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(escape(as_text(cell)) for cell in cells) + " |\n"
