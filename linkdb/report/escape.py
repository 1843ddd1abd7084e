"""Keeps crawled text from acting on whatever shows it."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BIDI = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile("\r\n?|[\u2028\u2029]")
_LOG_COMMAND = re.compile(r"(##(?:vso|teamcity)?)\[", re.IGNORECASE)


def text(raw: str) -> str:
    """With no control or bidirectional characters but newlines and tabs, so also valid in XML."""
    if raw.isprintable():
        return raw
    return _CONTROLS.sub("\ufffd", _BIDI.sub("", _BREAKS.sub("\n", raw)))


def line(raw: str) -> str:
    """As one line of a terminal or a CI log.

    Runners obey `::command` at the start of a line, even after spaces, and `##[command]` anywhere in it.
    """
    if not raw.isprintable():
        raw = text(raw).replace("\n", " ").replace("\t", " ")
    if "##" in raw:
        raw = _LOG_COMMAND.sub(r"\1\\[", raw)
    return raw.replace("::", "\\::", 1) if raw.lstrip().startswith("::") else raw
