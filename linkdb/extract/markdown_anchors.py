"""The anchors that GitHub gives to headings."""

import re
import unicodedata
from collections.abc import Iterable

_NOT_ASCII_WORD = re.compile(r"[^a-z0-9_ -]")
_EXPLICIT_ID = re.compile(r"\{(?::? *|/\* *)#([^\s{}*]+)[^{}]*\}\s*\Z")
_KEPT_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


def heading_anchors(headings: Iterable[str]) -> list[str]:
    """The anchors for the headings of one document, in order. A repeated one gets `-1`, `-2` and so on.

    A closing `{#id}` counts too. GitHub shows it as text, but the writer's own renderer obeys it.
    """
    repeats: dict[str, int] = {}
    explicit = []
    for heading in headings:
        anchor = first = _slug(heading)
        while anchor in repeats:
            repeats[first] += 1
            anchor = f"{first}-{repeats[first]}"
        repeats[anchor] = 0
        if "{" in heading and (found := _EXPLICIT_ID.search(heading)):
            explicit.append(found[1])
    return [*repeats, *explicit]


def _slug(heading: str) -> str:
    return _NOT_ASCII_WORD.sub("" if heading.isascii() else _keep_letter, heading.lower()).replace(" ", "-")


def _keep_letter(character: re.Match[str]) -> str:
    # Python's \w lacks the combining marks, without which most Indic words are lost.
    return character[0] if unicodedata.category(character[0]).startswith(_KEPT_CATEGORIES) else ""
