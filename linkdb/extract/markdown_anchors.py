"""The anchors that GitHub gives to headings."""

import re
import string
import unicodedata
from collections.abc import Iterable

_NOT_ASCII_WORD = re.compile(r"[^a-z0-9_ -]")
_EXPLICIT_ID = re.compile(r"\{(?::? *|/\* *)#([^\s{}*]+)[^{}]*\}\s*\Z")
_LOWER_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_KEPT_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


def heading_anchors(headings: Iterable[str]) -> list[str]:
    """The anchors for the headings of one document, in order. A repeated one gets `-1`, `-2` and so on.

    A closing `{#id}` counts too. GitHub shows it as text, but the writer's own renderer obeys it.
    GitHub ignores letter case, but SQLite lowers only ASCII, so other capitals give a second anchor.
    """
    repeats: dict[str, int] = {}
    others = []
    for heading in headings:
        anchor = first = _slug(heading.lower())
        while anchor in repeats:
            repeats[first] += 1
            anchor = f"{first}-{repeats[first]}"
        repeats[anchor] = 0
        if not heading.isascii() and (capitalised := _slug(heading.translate(_LOWER_ASCII))) != first:
            others.append(capitalised + anchor[len(first) :])
        if "{" in heading and (found := _EXPLICIT_ID.search(heading)):
            others.append(found[1])
    return [*repeats, *others]


def _slug(heading: str) -> str:
    return _NOT_ASCII_WORD.sub("" if heading.isascii() else _keep_letter, heading).replace(" ", "-")


def _keep_letter(character: re.Match[str]) -> str:
    # Python's \w lacks the combining marks, without which most Indic words are lost.
    return character[0] if unicodedata.category(character[0]).startswith(_KEPT_CATEGORIES) else ""
