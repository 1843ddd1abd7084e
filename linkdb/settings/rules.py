"""Readers of the options that pick out links: patterns, `accept`, and lists of verdicts and reasons."""

import re
from typing import NamedTuple

from linkdb.patterns import Pattern, has_fragment, matcher
from linkdb.reasons import REASONS, VERDICTS
from linkdb.settings import values

_STATUS = re.compile(r"[1-9](?:[0-9][0-9x]|xx)")
_SIDES = ("internal", "external")


class Accept(NamedTuple):
    pattern: Pattern | None
    what: str
    """A reason; a status such as `403`, `40x` or `4xx`; or `*`, for anything."""


def pattern(value: object) -> Pattern:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        return value
    if callable(value):
        return value
    if (typed := values.text(value)) == "re:":
        raise ValueError("'re:' has no regular expression after it")
    matcher([typed])
    return typed


def url_pattern(value: object) -> Pattern:
    if has_fragment(found := pattern(value)):
        raise ValueError(
            f"requests have no #fragment; to forgive one, use --accept '{found}=missing-fragment'"
        )
    return found


def accepts(value: object) -> list[Accept]:
    """`[PATTERN=]WHAT`, a status, a pair of the two, or a bare regular expression or predicate."""
    if isinstance(value, re.Pattern) or callable(value):
        return [Accept(pattern(value), "*")]
    if isinstance(value, tuple | list) and len(value) == 2:
        where, what = value
    else:
        before, equals, what = (str(value) if type(value) is int else values.text(value)).rpartition("=")
        where = before if equals else None
    found = None if where is None else pattern(where)
    return [Accept(found, _what(name.strip().lower(), found)) for name in str(what).split(",")]


def _what(name: str, where: Pattern | None) -> str:
    if _STATUS.fullmatch(name) or name in REASONS or (name == "*" and where):
        return name
    hint = values.suggest(name, REASONS) or "; write [PATTERN=]WHAT, as in 403, 4xx or example.com=challenge"
    raise ValueError(f"{name!r} is not a status or a reason{hint}")


def outcomes(value: object) -> list[str]:
    """Verdicts, reasons and statuses, comma-separated, each with an optional `internal:` or `external:`."""
    names = [name.replace(" ", "") for name in values.text(value).lower().split(",")]
    for name in names:
        side, colon, outcome = name.rpartition(":")
        if colon and side not in _SIDES:
            raise ValueError(f"{side!r} is not internal or external{values.suggest(side, _SIDES)}")
        if outcome not in VERDICTS and outcome not in REASONS and not _STATUS.fullmatch(outcome):
            hint = values.suggest(outcome, [*VERDICTS, *REASONS]) or f"; verdicts are {', '.join(VERDICTS)}"
            raise ValueError(f"{outcome!r} is not a verdict, a reason or a status{hint}")
    return names
