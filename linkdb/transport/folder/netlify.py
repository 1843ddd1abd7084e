"""Reads `_redirects`, which Netlify and Cloudflare each take in their own way, and netlify.toml.

See docs.netlify.com/routing/redirects/redirect-options and
developers.cloudflare.com/pages/configuration/redirects.
"""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from linkdb import urls
from linkdb.transport.folder.config import Config, ValueLines, read_text, unusable
from linkdb.transport.folder.hosts import ANY_SPELLING
from linkdb.transport.folder.rules import Rule, Syntax, normal_path

_STATUS = re.compile(r"([2-5]\d\d)(!?)")
_TOML_DESTINATION = re.compile(r"""#.*|\b(?:to|destination)["']?[ \t]*=[ \t]*(["'])(.*?)\1""")
_CLOUDFLARE_STATUSES = ("200", "301", "302", "303", "307", "308")


def _netlify_pattern(source: str) -> re.Pattern[str] | None:
    """A placeholder is a whole segment. An asterisk at the end takes the rest; elsewhere, one segment."""
    if "/:" not in source and "*" not in source:
        return None
    path = normal_path(source)
    expression, names = "", {"splat"} if path.endswith("*") else set()
    for segment in path.removesuffix("*").rstrip("/").split("/")[1:]:
        name = segment[1:] if segment[:1] == ":" else ""
        if name.isidentifier() and name not in names:
            expression += f"/(?P<{name}>[^/]+)"
            names.add(name)
        else:
            expression += "/[^/]+" if name or segment == "*" else "/" + re.escape(segment)
    if path.endswith("/*"):
        return re.compile(expression + "(?:/(?P<splat>.*))?")
    return re.compile(expression + ("(?P<splat>.*)" if path.endswith("*") else "/?"))


def _cloudflare_pattern(source: str) -> re.Pattern[str] | None:
    """A placeholder or the one asterisk may stand anywhere, and a trailing slash counts."""
    first, *rest = re.split(r"(\*|:[A-Za-z]\w*)", normal_path(source))
    expression = re.escape(first)
    for mark, literal in zip(rest[::2], rest[1::2], strict=True):
        expression += ("(?P<splat>.*)" if mark == "*" else f"(?P<{mark[1:]}>[^/]+)") + re.escape(literal)
    return re.compile(expression) if rest else None


NETLIFY = Syntax(_netlify_pattern, ignores_slash=True)
CLOUDFLARE = Syntax(_cloudflare_pattern)


def read_netlify(redirects: str | None, toml: str | None) -> Config:
    """The rules of `_redirects` come before those of netlify.toml."""
    first = _read_lines(redirects, _netlify_rule) if redirects else Config()
    second = _read_toml(toml) if toml else Config()
    return second._replace(rules=[*first.rules, *second.rules], invalid=[*first.invalid, *second.invalid])


def read_cloudflare(redirects: str | None) -> Config:
    return _read_lines(redirects, _cloudflare_rule) if redirects else Config()


def _read_lines(path: str, parse: Callable[[str, int, list[str]], Rule | None]) -> Config:
    rules, invalid = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if words := list(takewhile(lambda word: word[0] != "#", line.split())):
            if rule := parse(path, number, words):
                rules.append(rule)
            else:
                invalid.append(f"{path}:{number}")
    return Config(rules, invalid)


def _is_address(word: str) -> bool:
    return word.startswith(("/", *urls.WEB))


def _rooted(address: str) -> str:
    return address if _is_address(address) else "/" + address


def _netlify_rule(path: str, line: int, words: list[str]) -> Rule | None:
    """`source [parameter=value ...] destination [status[!]] [condition=value ...]`"""
    source, *rest = words
    query = list(takewhile(lambda word: "=" in word and not _is_address(word), rest))
    rest = rest[len(query) :]
    if rest and rest[0].rstrip("!") == "200" and source.endswith("/*"):  # It guards files where they are.
        rest.insert(0, source.removesuffix("*") + ":splat")
    if not (rest and _is_address(rest[0])):
        return None
    destination, *conditions = rest
    status = _STATUS.fullmatch(conditions.pop(0) if conditions and "=" not in conditions[0] else "301")
    if status is None or not all("=" in condition for condition in conditions):
        return None
    return Rule(
        path,
        line,
        _rooted(source),
        destination,
        int(status[1]),
        forced=bool(status[2]),
        query=dict(pair.split("=", 1) for pair in query),
        conditional=any(not condition.lower().startswith("sign") for condition in conditions),
    )


def _cloudflare_rule(path: str, line: int, words: list[str]) -> Rule | None:
    """`source destination [status]`"""
    if len(words) not in (2, 3):
        return None
    source, destination, status = (*words, "302")[:3]
    if status not in _CLOUDFLARE_STATUSES or source.startswith(urls.WEB):
        return None
    if status == "200" and destination.startswith(urls.WEB):
        return None
    # Cloudflare drops `/* /index.html 200` as a loop, but serves the front page for a missing file anyway.
    is_fallback = source.endswith("/*") and destination.endswith("/index.html") and status == "200"
    return Rule(path, line, _rooted(source), _rooted(destination), int(status), forced=not is_fallback)


def _read_toml(path: str) -> Config:
    import tomllib

    text = read_text(path)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise unusable(path, error) from error
    tables = document.get("redirects", [])
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise unusable(path, "each redirect must be a [[redirects]] table")
    lines = ValueLines(text, ((m.start(), m[2]) for m in _TOML_DESTINATION.finditer(text) if m[1]))
    rules, invalid = [], []
    for number, table in enumerate(tables, 1):
        if rule := _toml_rule(path, table, lines):
            rules.append(rule)
        else:
            invalid.append(f"redirect {number} of {path}")
    pretty_urls: Any = document
    for key in ("build", "processing", "html", "pretty_urls"):
        pretty_urls = pretty_urls.get(key) if isinstance(pretty_urls, dict) else None
    return Config(rules, invalid, ANY_SPELLING if pretty_urls is False else None)


def _toml_rule(path: str, table: dict[str, Any], lines: ValueLines) -> Rule | None:
    source, destination = table.get("from", table.get("origin")), table.get("to", table.get("destination"))
    line, query = lines.take(destination), table.get("query", {})
    status = _STATUS.fullmatch(str(table.get("status", 301)))
    if not (isinstance(source, str) and isinstance(destination, str) and isinstance(query, dict) and status):
        return None
    return Rule(
        path,
        line,
        _rooted(source),
        _rooted(destination),
        int(status[1]),
        forced=table.get("force") is True,
        query={name: str(value) for name, value in query.items()},
        conditional=bool(table.get("conditions")),
    )
