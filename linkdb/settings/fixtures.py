"""Fixtures: files that state what pages' meta tags must hold, and the checking of them."""

import glob
import os
import re
import runpy
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from linkdb import urls
from linkdb.errors import LinkdbError, describe
from linkdb.settings import addresses, documents, plugins, values

Rule = Callable[[str], str | None]
"""What is wrong with a value, or None."""

_RULES = ("min_length", "max_length", "matches")


class Fixture(NamedTuple):
    file: str
    url: str
    """As written: absolute, or relative to the first target."""
    meta: Mapping[str, Rule]


class Checked(NamedTuple):
    url: str
    key: str | None
    reason: str | None
    """`fixture-no-page`, `fixture-missing-key` or `fixture-mismatch`; None if it passed."""
    detail: str


def load_fixtures(globs: Iterable[str]) -> list[Fixture]:
    files = {os.path.realpath(file): file for pattern in globs for file in fixture_files(pattern)}
    return [fixture for file in files.values() for fixture in _load(file)]


def check_fixtures(
    fixtures: Iterable[Fixture], base: str, meta_of: Callable[[str], Mapping[str, list[str]] | None]
) -> list[Checked]:
    """`meta_of` gives a page's values by key, or None for a page that was not read."""
    return [checked for fixture in fixtures for checked in _check(fixture, base, meta_of)]


def _check(
    fixture: Fixture, base: str, meta_of: Callable[[str], Mapping[str, list[str]] | None]
) -> Iterator[Checked]:
    url = urls.normalise(urls.resolve(base, fixture.url) or "") or urls.without_credentials(fixture.url)
    if (meta := meta_of(url)) is None:
        yield Checked(url, None, "fixture-no-page", "the crawl did not read this page")
        return
    if not fixture.meta:
        yield Checked(url, None, None, "")
    for key, rule in fixture.meta.items():
        found = [value for name, held in meta.items() if name.lower() == key for value in held]
        try:
            faults = [fault for value in found if (fault := rule(value))]
        except (Exception, SystemExit) as error:
            raise LinkdbError(f"{fixture.file}: {url}: meta.{key} raised {describe(error)}") from error
        if not found:
            yield Checked(url, key, "fixture-missing-key", f"the page has no {key}")
        elif len(faults) == len(found):
            yield Checked(url, key, "fixture-mismatch", faults[0])
        else:
            yield Checked(url, key, None, "")


def fixture_files(pattern: str) -> list[str]:
    matches = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
    if files := [
        name for name in matches if name.lower().endswith((".toml", ".py")) and os.path.isfile(name)
    ]:
        return files
    raise LinkdbError(f"--fixtures: {pattern!r} matches no .toml or .py file")


def is_python(file: str) -> bool:
    return file.lower().endswith(".py")


def _load(file: str) -> Iterator[Fixture]:
    if is_python(file):
        try:
            pages, wanted = runpy.run_path(file).get("fixtures"), "a list named fixtures"
        except (Exception, SystemExit) as error:
            raise LinkdbError(f"cannot load {file}: {describe(error)}") from error
    else:
        table = documents.read_toml(file)
        try:
            _refuse_others(table, ("page",))
        except ValueError as error:
            raise LinkdbError(f"{file}: {error}") from None
        pages, wanted = table.get("page"), "[[page]] tables"
    if not isinstance(pages, list | tuple) or not pages:
        raise LinkdbError(f"{file} holds no fixtures: expected {wanted}")
    for number, page in enumerate(pages, 1):
        try:
            yield _fixture(file, page)
        except ValueError as error:
            raise LinkdbError(f"{file}: page {number}: {error}") from None


def _fixture(file: str, page: object) -> Fixture:
    if not isinstance(page, Mapping):
        raise values.wrong("a table with url and meta", page)
    _refuse_others(page, ("url", "meta"))
    url, meta = page.get("url"), page.get("meta", {})
    if not isinstance(url, str):
        raise ValueError('it needs a url, such as "/pricing"')
    if urls.resolve("https://site.invalid/", url) is None:
        raise ValueError(f"{addresses.shown(url)} is not a valid URL")
    if not isinstance(meta, Mapping):
        raise values.wrong("meta to be a table", meta)
    rules = {}
    for key, expected in meta.items():
        try:
            if (name := values.text(key).lower()) in rules:
                raise ValueError("it is given twice")
            rules[name] = _rule(expected)
        except ValueError as error:
            raise ValueError(f"meta.{key}: {error}") from None
    return Fixture(file, url, rules)


def _rule(expected: object) -> Rule:
    if isinstance(expected, str) or type(expected) is int:
        return _exactly(str(expected))
    if isinstance(expected, re.Pattern):
        return _bounds({"matches": expected})
    if callable(expected):
        return lambda value: None if expected(value) else f"{value!r} fails {plugins.name_of(expected)}"
    if isinstance(expected, Mapping) and expected:
        return _bounds(expected)
    raise values.wrong("text, a predicate, or min_length, max_length or matches", expected)


def _exactly(text: str) -> Rule:
    def rule(value: str) -> str | None:
        # An accent may be part of its letter or follow it, and looks the same either way.
        same = unicodedata.normalize("NFC", value) == unicodedata.normalize("NFC", text)
        return None if same else f"expected {text!r}, found {value!r}"

    return rule


def _bounds(table: Mapping[str, object]) -> Rule:
    _refuse_others(table, _RULES)
    least = values.whole(0)(table.get("min_length", 0))
    most = values.whole(least)(table["max_length"]) if "max_length" in table else None
    regex = _regex(table["matches"]) if "matches" in table else None

    def rule(value: str) -> str | None:
        if len(value) < least:
            return f"{value!r} has {len(value)} characters; expected at least {least}"
        if most is not None and len(value) > most:
            return f"{value!r} has {len(value)} characters; expected at most {most}"
        if regex and not regex.search(value):
            return f"{value!r} does not match {regex.pattern}"
        return None

    return rule


def _regex(value: object) -> re.Pattern[str]:
    try:
        return value if isinstance(value, re.Pattern) else re.compile(values.text(value))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{value!r} is not a valid regular expression: {error}") from None


def _refuse_others(table: Iterable[object], known: tuple[str, ...]) -> None:
    for key in table:
        if key not in known:
            hint = values.suggest(str(key), known) or f"; expected {', '.join(known)}"
            raise ValueError(f"unknown key {key!r}{hint}")
