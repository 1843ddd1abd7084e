"""Readers of plain values. A reader gives a value's final form, or raises ValueError with the cause.

Each takes text as well as the native type, since the command line and `${VAR}` give nothing else.
"""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

Reader = Callable[[object], Any]

LARGEST = 10**12
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_SPAN = rf"{_NUMBER}\s*(ms|[smhdw])\s*"


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest right one, if any is near."""
    import difflib

    nearest = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def wrong(wanted: str, value: object) -> ValueError:
    """The error for a value of the wrong kind. A container is not shown, as it could hold a secret."""
    if isinstance(value, str | int | float):
        return ValueError(f"expected {wanted}, not {value!r}")
    kind = "a table" if isinstance(value, Mapping) else f"a value of type {type(value).__name__}"
    return ValueError(f"expected {wanted}, not {kind}")


def items(value: object) -> list[object]:
    """The members of a list. Anything else counts as a list of one."""
    if isinstance(value, Set):
        return sorted(value, key=str)
    record = hasattr(value, "_fields")
    if record or isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [value]
    return list(value)


def each(read: Reader) -> Reader:
    """Reads a list, and drops repeats."""
    return flat(lambda item: [read(item)])


def flat(read: Reader) -> Reader:
    """Reads a list whose members may each stand for several values."""

    def read_all(value: object) -> tuple[object, ...]:
        found = (one for item in items(value) for one in read(item))
        # A user's callable need not be hashable.
        return tuple({id(one) if callable(one) else one: one for one in found}.values())

    return read_all


def text(value: object) -> str:
    if not isinstance(value, str):
        raise wrong("text", value)
    if not value.strip():
        raise ValueError("the value is empty")
    if re.search("[\0\ud800-\udfff]", value):
        raise ValueError("the value is not valid text")
    return value


def flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    raise wrong("true or false", value)


def choice(*names: str) -> Reader:
    def read(value: object) -> str:
        if isinstance(value, str) and (name := value.strip().lower()) in names:
            return name
        raise wrong(f"{', '.join(names[:-1])} or {names[-1]}", value)

    return read


def whole(least: int, most: int = LARGEST) -> Reader:
    def read(value: object) -> int:
        if isinstance(value, str):
            with contextlib.suppress(ValueError):
                value = int(value)
        if type(value) is int and least <= value <= most:
            return value
        bounded = most < LARGEST or (isinstance(value, int) and value > most)
        raise wrong(f"a whole number from {least} {f'to {most}' if bounded else 'up'}", value)

    return read


def duration(*, zero: bool = False, most: float = LARGEST) -> Reader:
    """Reads seconds, a span such as `1h30m`, or a timedelta."""

    def read(value: object) -> float:
        seconds = _seconds(value)
        if not (0 <= seconds <= most and (seconds or zero)):
            least = "of 0 or more" if zero else "above 0"
            raise wrong(f"a time {least}" + (f" and at most {most} seconds" if most < LARGEST else ""), value)
        return float(seconds)

    return read


def _seconds(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if hasattr(value, "total_seconds"):
        return float(value.total_seconds())
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return float(value)
        if re.fullmatch(f"(?:{_SPAN})+", span := value.strip().lower()):
            return sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_SPAN, span))
    raise wrong("seconds, or a time such as 500ms, 10m, 1h30m or 1d", value)


def size(value: object) -> int:
    """Reads bytes, or a size such as `32MB`. A kilobyte is 1,024 bytes."""
    if parts := re.fullmatch(rf"{_NUMBER}\s*(?:([kmg])i?)?b?", str(value).strip().lower()):
        count = float(parts[1]) * 1024 ** " kmg".index(parts[2] or " ")
        if 1 <= count <= LARGEST:
            return int(count)
    raise wrong("a size such as 500KB or 32MB", value)


def path(value: object) -> str:
    return os.path.expanduser(text(os.fspath(value) if isinstance(value, os.PathLike) else value))


def existing_file(value: object) -> str:
    if not os.path.isfile(name := path(value)):
        raise ValueError(f"there is no file {name!r}")
    return name


def existing_folder(value: object) -> str:
    if not os.path.isdir(name := path(value)):
        raise ValueError(f"there is no folder {name!r}")
    return name


def program(value: object) -> str:
    import shutil

    if found := shutil.which(name := path(value)):
        return found
    raise ValueError(f"there is no program {name!r}")


def extract(value: object) -> list[str]:
    """`NAME=CSS[@ATTRIBUTE]`, or a table of selectors by name."""
    from linkdb.extract.extracts import parse_extract

    rules = (
        [f"{name}={text(css)}" for name, css in value.items()]
        if isinstance(value, Mapping)
        else [text(value)]
    )
    for rule in rules:
        parse_extract(rule)
    return rules


def selector(value: object) -> str:
    from linkdb.extract.tree import check_selector

    check_selector(css := text(value))
    return css
