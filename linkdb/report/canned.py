"""Finds the SQL files of queries/ and reads their headers.

A header is a title, one sentence, then a line for each parameter:

    -- Long redirect chains
    -- URLs that take several redirects to arrive.
    -- :hops (default 2) the fewest redirects to list

One more line makes the query a check of `linkdb audit`, with a weight and a sentence of advice. Another may
name what the crawl must have recorded for the check to mean anything (see `audit.NEEDS`):

    -- Audit (low): Add the page to the sitemap, or mark it noindex.
    -- Needs: sitemap
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent.parent
_PARAMETER = re.compile(r"-- :(\w+) \((?:required|default ([^)]+))\) (.+)")
_AUDIT = re.compile(r"^-- Audit \((\w+)\): (.+)", re.MULTILINE)
_NEEDS = re.compile(r"^-- Needs: (.+)", re.MULTILINE)


class Parameter(NamedTuple):
    default: str | None
    """What the SQL takes a blank for. None if there has to be a value."""
    help: str

    @property
    def need(self) -> str:
        return "required" if self.default is None else f"default {self.default}"


class Query(NamedTuple):
    name: str
    title: str
    description: str
    parameters: dict[str, Parameter]
    """By name. Values are bound as Datasette binds them: as text, empty where left blank."""
    sql: str
    """Without the header."""
    weight: str | None = None
    """None unless it is a check of the audit."""
    advice: str = ""
    needs: tuple[str, ...] = ()


@cache
def canned() -> dict[str, Query]:
    """The queries that users run by name, in the order of their names."""
    return {name: _read(name) for name in sorted(path.stem for path in _folder().glob("*.sql"))}


@cache
def sql(name: str) -> str:
    """The text of any file in queries/, such as `broken` or `commands/status`."""
    return (_folder() / f"{name}.sql").read_text("utf-8")


def _folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    installed = _PACKAGE / "queries"
    return installed if installed.is_dir() else _PACKAGE.parent / "queries"


def _read(name: str) -> Query:
    header, _, body = sql(name).partition("\n\n")
    title, description = (line.removeprefix("-- ") for line in header.splitlines()[:2])
    parameters = {found[1]: Parameter(found[2], found[3]) for found in _PARAMETER.finditer(header)}
    weight, advice = audit.groups() if (audit := _AUDIT.search(header)) else (None, "")
    needs = tuple(need for line in _NEEDS.findall(header) for need in line.split(", "))
    return Query(name, title, description, parameters, body.strip(), weight, advice, needs)
