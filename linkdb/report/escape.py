"""Keeps crawled text from acting on whatever shows it."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BIDI = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile("\r\n?|[\u2028\u2029]")
_LOG_COMMAND = re.compile(r"(##(?:vso|teamcity)?)\[", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|:(?=[\w+-]+:)")
_MENTION = re.compile(r"(?<!\w)[@#](?=\w)")
_PLAIN_URL = re.compile(r"https?://[^\s<>|\\`]+")


def text(raw: str) -> str:
    """With no control or bidirectional characters but newlines and tabs, so also valid in XML."""
    if raw.isprintable():
        return raw
    return _CONTROLS.sub("\ufffd", _BIDI.sub("", _BREAKS.sub("\n", raw)))


def plain(raw: str) -> str:
    """As `text`, on one line. This is for documents, such as HTML and XML."""
    return raw if raw.isprintable() else text(raw).replace("\n", " ").replace("\t", " ")


def line(raw: str) -> str:
    """As one line of a terminal or a CI log.

    Runners obey `::command` at the start of a line, even after spaces, and `##[command]` anywhere in it.
    """
    raw = plain(raw)
    if "##" in raw:
        raw = _LOG_COMMAND.sub(r"\1\\[", raw)
    return raw.replace("::", "\\::", 1) if raw.lstrip().startswith("::") else raw


def markdown(raw: str) -> str:
    """Text that shows as it is written, on one line of Markdown. A URL alone on its line becomes a link."""
    return "<br>".join(map(_markdown_line, text(raw).split("\n")))


def _markdown_line(raw: str) -> str:
    # A backslash inside a bare URL would become part of the link that GitHub makes of it.
    if _PLAIN_URL.fullmatch(raw):
        return f"<{line(raw)}>"
    # GitHub finds @name and #1 after it has undone escapes, so only a word joiner stops them.
    # The guard for CI logs comes last: Markdown does not show its backslash.
    return line(_MENTION.sub("\\g<0>&#8288;", _MARKUP.sub(r"\\\g<0>", raw)))
