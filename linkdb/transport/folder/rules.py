"""Redirect and rewrite rules in one form for all hosts, and which of them a request matches. No I/O."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl

from linkdb.transport.files import decode, encode


class Rule(NamedTuple):
    file: str
    line: int | None
    """Of its destination."""
    source: str
    destination: str
    status: int
    """200 is a rewrite: the destination's content is served at the source."""
    forced: bool = False
    """Whether it applies even where a file has the source's address."""
    query: Mapping[str, str] = {}
    """The parameters that a request must have, each with its value or a `:placeholder`."""
    conditional: bool = False
    """Whether it depends on the visitor's country, language, role, cookies or headers."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400


class Syntax(NamedTuple):
    """How one host reads its rules."""

    pattern: Callable[[str], re.Pattern[str] | None]
    """The expression for a source, with a named group for each placeholder; None for a plain path."""
    modifier: str = ""
    """An expression for what may follow a placeholder's name in a destination."""
    ignores_slash: bool = False
    """Whether `/a` and `/a/` are one source."""


class Match(NamedTuple):
    rule: Rule
    destination: str
    """With its placeholders filled in."""


def normal_path(path: str) -> str:
    """One spelling for each path, however it was percent-encoded."""
    return encode(decode(path)) if "%" in path or " " in path or not path.isascii() else path


def first_placeholder(rule: Rule, syntax: Syntax) -> int | None:
    """Where the part of the destination that depends on the request starts, if it has one."""
    pattern = syntax.pattern(rule.source)
    names = [*(pattern.groupindex if pattern else ()), *(v[1:] for v in rule.query.values() if v[:1] == ":")]
    if rule.conditional:  # A condition can capture a value too.
        names.append(r"[A-Za-z]\w*")
    found = _placeholders(names, syntax).search(rule.destination) if pattern or names else None
    return found.start() if found else None


def _placeholders(names: Iterable[str], syntax: Syntax) -> re.Pattern[str]:
    choices = "|".join(sorted(names, key=len, reverse=True)) or "(?!)"
    return re.compile(rf":({choices}){syntax.modifier}|\$([1-9])")


class RuleSet:
    """The first rule that matches wins. Plain sources are looked up, since a site may have thousands."""

    def __init__(self, rules: Sequence[Rule], syntax: Syntax) -> None:
        self._rules, self._syntax = rules, syntax
        self._plain: dict[str, list[int]] = {}
        self._patterns: list[tuple[int, re.Pattern[str]]] = []
        for number, rule in enumerate(rules):
            if pattern := syntax.pattern(rule.source):
                self._patterns.append((number, pattern))
            else:
                self._plain.setdefault(self._key(normal_path(rule.source)), []).append(number)

    def _key(self, path: str) -> str:
        return path.rstrip("/") if self._syntax.ignores_slash else path

    def match(self, path: str, query: str) -> Match | None:
        if not self._rules:
            return None
        path = normal_path(path)
        matches: dict[int, re.Match[str] | None] = dict.fromkeys(self._plain.get(self._key(path), ()))
        matches |= {number: found for number, pattern in self._patterns if (found := pattern.fullmatch(path))}
        for number in sorted(matches):
            rule = self._rules[number]
            values = _query_values(rule.query, query)
            if values is not None:
                return Match(rule, self._fill(rule.destination, matches[number], values))
        return None

    def _fill(self, destination: str, found: re.Match[str] | None, values: dict[str, str]) -> str:
        groups = found.groups("") if found else ()
        values = values | (found.groupdict("") if found else {})

        def value(placeholder: re.Match[str]) -> str:
            if placeholder[1]:
                return values[placeholder[1]]
            number = int(placeholder[2])
            return groups[number - 1] if number <= len(groups) else placeholder[0]

        if not (groups or values):
            return destination
        return _placeholders(map(re.escape, values), self._syntax).sub(value, destination)


def _query_values(wanted: Mapping[str, str], query: str) -> dict[str, str] | None:
    """The value of each placeholder, or None if the query is not what a rule asks for."""
    given = dict(parse_qsl(query, keep_blank_values=True)) if wanted else {}
    values = {}
    for name, value in wanted.items():
        if name in given and value.startswith(":"):
            values[value[1:]] = encode(given[name])
        elif given.get(name) != value:
            return None
    return values
