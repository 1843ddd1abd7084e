"""What text formats need to know of the place where they are shown: its width, and whether it has colour."""

import os
import unicodedata
from contextlib import suppress
from typing import TextIO

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


class Terminal:
    def __init__(self, out: TextIO) -> None:
        self.columns: int | None = None
        """None in a pipe or a file, where lines may be of any length."""
        self._colour = False
        if out.isatty():
            self._colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            with suppress(OSError, ValueError):
                self.columns = os.get_terminal_size(out.fileno()).columns or None

    def paint(self, text: str, *styles: str) -> str:
        if not (self._colour and text and styles):
            return text
        return f"\x1b[{';'.join(str(_STYLES[style]) for style in styles)}m{text}\x1b[0m"


def width(text: str) -> int:
    """How many cells of a terminal the text fills."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
