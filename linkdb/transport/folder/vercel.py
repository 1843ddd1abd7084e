"""Reads vercel.json: `cleanUrls`, `trailingSlash`, `redirects` and `rewrites`.

Vercel applies the first three in that order, then looks for a file, and only then tries the rewrites.
Its sources are in the syntax of path-to-regexp 6.
"""

import json
import os
import re
from typing import Any

from linkdb.transport.folder.config import Config, ValueLines, read_text, unusable
from linkdb.transport.folder.hosts import ANY_SPELLING
from linkdb.transport.folder.rules import Rule, Syntax, normal_path

_DESTINATION = re.compile(r'"destination"\s*:\s*("(?:[^"\\]|\\.)*")')
_PARAMETER = re.compile(r"([/.]?)(?::(\w+)|(?=\())")
_TOKEN = re.compile(r"(\{|\}[?*+]?)|\\?(.)", re.DOTALL)
_ONE_SEGMENT = "[^/]+?"
_NOT_READ = ("routes", "bulkRedirectsPath")


def _pattern(source: str) -> re.Pattern[str] | None:
    if not re.search(r"[:({\\]", source):
        return None
    expression, at = "", 0
    while at < len(source):
        if parameter := _PARAMETER.match(source, at):
            group, at = _group(source, parameter)
            expression += group
        elif token := _TOKEN.match(source, at):
            brace, character = token.groups()
            if brace:
                expression += brace.replace("{", "(?:").replace("}", ")")
            else:
                expression += re.escape(character if character == "%" else normal_path(character))
            at = token.end()
    return re.compile(expression)


def _group(source: str, parameter: re.Match[str]) -> tuple[str, int]:
    """The expression for `/:name(pattern)*` or any part of it, and where that ends in the source."""
    prefix, at, inner = re.escape(parameter[1]), parameter.end(), _ONE_SEGMENT
    if source.startswith("(", at):
        end = _closing_bracket(source, at)
        inner, at = source[at + 1 : end], end + 1
    modifier = source[at] if source.startswith(("?", "*", "+"), at) else ""
    if modifier in ("*", "+"):
        inner = f"(?:{inner})(?:{prefix}(?:{inner}))*" if prefix else f"(?:{inner})+"
    name = f"?P<{parameter[2]}>" if parameter[2] else ""
    return f"(?:{prefix}({name}{inner})){'?' if modifier in ('?', '*') else ''}", at + len(modifier)


def _closing_bracket(source: str, start: int) -> int:
    depth = 0
    for mark in re.finditer(r"\\.|[()]", source[start:]):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if not depth:
            return start + mark.start()
    raise re.error("a bracket is not closed")


VERCEL = Syntax(_pattern, modifier=r"(?:[*+]|\?(?![^/#]))?")


def read_vercel(path: str | None, base_path: str) -> tuple[Config, list[Rule]]:
    """What the file says, and the redirects that its `cleanUrls` and `trailingSlash` stand for."""
    if path is None:
        return Config(), []
    text = read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise unusable(path, error) from error
    if not isinstance(document, dict):
        raise unusable(path, "it must hold one JSON object")
    lines = ValueLines(text, ((m.start(1), json.loads(m[1])) for m in _DESTINATION.finditer(text)))
    rules, invalid = [], []
    for key in (key for key in document if key in ("redirects", "rewrites")):
        if not isinstance(document[key], list):
            raise unusable(path, f"{key} must be a list")
        for number, entry in enumerate(document[key], 1):
            if isinstance(entry, dict) and (
                rule := _rule(path, entry, lines, is_redirect=key == "redirects")
            ):
                rules.append(rule)
            else:
                invalid.append(f"{key.removesuffix('s')} {number} of {path}")
    clean_urls = document.get("cleanUrls") is True
    has_functions = os.path.isdir(os.path.join(os.path.dirname(path), "api"))
    config = Config(
        sorted(rules, key=lambda rule: not rule.forced),
        invalid,
        ANY_SPELLING if clean_urls else None,
        ("/api/",) if has_functions else (),
        [
            f"`{key}` in {path} is not read, so links that need it fail"
            for key in _NOT_READ
            if key in document
        ],
    )
    return config, _spelling_rules(path, base_path, clean_urls, document.get("trailingSlash"))


def _rule(path: str, entry: dict[str, Any], lines: ValueLines, *, is_redirect: bool) -> Rule | None:
    source, destination = entry.get("source"), entry.get("destination")
    line, status = lines.take(destination), entry.get("statusCode", 308 if is_redirect else 200)
    if is_redirect and isinstance(entry.get("permanent"), bool):
        status = 308 if entry["permanent"] else 307
    if not (isinstance(source, str) and isinstance(destination, str) and isinstance(status, int)):
        return None
    conditional = bool(entry.get("has") or entry.get("missing"))
    return Rule(path, line, source, destination, status, forced=is_redirect, conditional=conditional)


def _spelling_rules(path: str, base_path: str, clean_urls: bool, trailing_slash: object) -> list[Rule]:
    slash = "/" if trailing_slash is True else ""
    moves = []
    if clean_urls:
        moves += [
            (r"index{.html}?{/}?", ""),
            (r":page(.+)/index{.html}?{/}?", ":page" + slash),
            (r":page(.+)\.html{/}?", ":page" + slash),
        ]
    if trailing_slash is True:
        moves += [
            (r":page((?!\.well-known/)(?:.*/)?[^/.]+)", ":page/"),
            (r":file((?!\.well-known/).*[^/]\.\w+)/", ":file"),
        ]
    elif trailing_slash is False:
        moves += [(":page(.+)/", ":page")]
    return [Rule(path, None, base_path + old, base_path + new, 308, forced=True) for old, new in moves]
