"""What a host's own files say about a site, and the parts of reading them that all hosts share."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from linkdb.errors import LinkdbError
from linkdb.transport.folder.hosts import Spellings
from linkdb.transport.folder.rules import Rule

MAX_SIZE = 16 * 1024 * 1024


class Config(NamedTuple):
    rules: Sequence[Rule] = ()
    invalid: Sequence[str] = ()
    """The file and line of each rule that could not be read."""
    spellings: Spellings | None = None
    """In place of the host's usual ones."""
    own_paths: tuple[str, ...] = ()
    """More paths that the host answers with no file."""
    notes: Sequence[str] = ()


def read_text(path: str) -> str:
    try:
        if Path(path).stat().st_size > MAX_SIZE:
            raise unusable(path, f"it is over {MAX_SIZE >> 20} MB")
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise unusable(path, error.strerror) from error


def unusable(path: str, why: object) -> LinkdbError:
    return LinkdbError(f"cannot read {path}: {why}; mend it, or set it aside with --hosting plain")


class ValueLines:
    """The lines at which values are written, which the TOML and JSON parsers do not tell."""

    def __init__(self, text: str, values: Iterable[tuple[int, str]]) -> None:
        """`values` has the offset and the text of each, in order."""
        self._lines: defaultdict[str, deque[int]] = defaultdict(deque)
        line, counted = 1, 0
        for offset, value in values:
            line, counted = line + text.count("\n", counted, offset), offset
            self._lines[value].append(line)

    def take(self, value: object) -> int | None:
        """The line of the value's next occurrence."""
        lines = self._lines[str(value)]
        return lines.popleft() if lines else None
