"""The settings of the link checker lychee, read as linkdb options."""

import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.extract.formats import BASE_URL
from linkdb.settings import documents, saving, values
from linkdb.settings.options import OPTIONS

IGNORE_FILE = ".lycheeignore"

_ROOT = "^" + re.escape(BASE_URL)
_EXAMPLE_HOSTS = r"re:^https?://([^/]*\.)?example(\.(com|org|net|edu))?[:/]"
"""lychee leaves these out with no setting."""
_STATUS_RANGE = re.compile(r"(\d{3})?\s*(?:(\.\.=?)\s*(\d{3})?)?")

_SAME = {
    "max_retries": "retries",
    "max_redirects": "max_redirects",
    "timeout": "timeout",
    "user_agent": "user_agent",
    "host_concurrency": "external_concurrency",
    "host_request_interval": "delay",
    "max_cache_age": "max_age",
}
"""The options that differ only in name."""

_HEADER_ADVICE = 'linkdb sends a header only to a host that you name, under [header."HOST"]'
_ADVICE = {
    **dict.fromkeys(("header", "headers", "basic_auth", "github_token", "hosts"), _HEADER_ADVICE),
    **dict.fromkeys(
        ("base", "base_url", "root_dir", "fallback_extensions", "index_files"),
        "check starts /x at the repository's root; for a built site, use linkdb crawl FOLDER",
    ),
    **dict.fromkeys(("cache", "cache_exclude_status"), "use --db FILE --reuse FILE"),
    **dict.fromkeys(("output", "format"), "use -o and -f on the command line"),
    **dict.fromkeys(("extensions", "files_from"), "name the files or a glob on the command line"),
    "max_concurrency": "linkdb limits each host, with external-concurrency",
    "insecure": "linkdb takes any certificate only from the site being crawled; see accept and ca-file",
    "cookie_jar": "see cookie-file",
    "include_verbatim": "linkdb never reads links in code",
    "include_mail": "linkdb does not check mail addresses",
}
_ALREADY_SO = {
    *("exclude_all_private", "exclude_private", "exclude_link_local", "exclude_loopback", "exclude_mail"),
    *("hidden", "verbose", "mode", "threads", "retry_wait_time", "method"),
}
"""What linkdb does with no setting, and what changes no result."""

Converted = Iterator[tuple[str, Any]]


def read_settings(file: str) -> tuple[dict[str, Any], list[str]]:
    """The options for this lychee.toml and its .lycheeignore, and a line for each that has none."""
    table = {} if os.path.basename(file) == IGNORE_FILE else _table(file)
    options: dict[str, Any] = {}
    left_out: list[str] = []
    entries = [(name, item) for name, value in table.items() for item in _items(name, value)]
    for name, value in [*entries, *((IGNORE_FILE, line) for line in _ignored(file))]:
        try:
            for key, converted in _convert(name, value):
                _add(options, key, converted)
        except (ValueError, LinkdbError) as error:
            left_out.append(f"{name}: {error}")
    # With nothing excluded, lychee checks only what `include` matches.
    if "allow" in options and "exclude" not in options:
        options["include"] = options.pop("allow")
    _add(options, "exclude", _EXAMPLE_HOSTS)
    return options, list(dict.fromkeys(left_out))


def _table(file: str) -> dict[str, Any]:
    table = documents.read_toml(file)
    if os.path.basename(file) == "pyproject.toml":
        section = table["tool"].get("lychee") if isinstance(table.get("tool"), dict) else None
        if not isinstance(section, dict):
            raise LinkdbError(f"{file} has no [tool.lychee] table")
        table = section
    return {name.replace("-", "_"): value for name, value in table.items()}


def _ignored(file: str) -> list[str]:
    is_named = os.path.basename(file) == IGNORE_FILE
    places = (os.path.join(os.path.dirname(file), IGNORE_FILE), IGNORE_FILE)
    path = file if is_named else next(filter(os.path.isfile, places), None)
    lines = map(str.strip, documents.read_text(path).splitlines() if path else ())
    return [line for line in lines if line and not line.startswith("#")]


def _items(name: str, value: object) -> list[object]:
    if name == "accept" and isinstance(value, str):
        return [part for part in value.split(",") if part.strip()]
    return values.items(value)


def _add(options: dict[str, Any], key: str, value: Any) -> None:
    OPTIONS[key].check(value, saving.spelling(key))
    if isinstance(value, str):
        # Through `saved`, so that a password in a remapped URL is not copied.
        value = saving.saved(key, documents.escape(value), key, lambda note: None, absolute=False)
    if not OPTIONS[key].is_list:
        options[key] = value
    elif value not in options.setdefault(key, []):
        options[key].append(value)


def _convert(name: str, value: Any) -> Converted:
    if name in _SAME:
        yield _SAME[name], value
    elif name in _CONVERTERS:
        yield from _CONVERTERS[name](value)
    elif name not in _ALREADY_SO and value not in (False, "", {}):
        raise ValueError(_ADVICE.get(name, "linkdb has no such option"))


def _regex(value: object) -> str:
    """Rust's syntax is Python's, but for a few forms."""
    regex = re.sub(r"\\.|\(\?<(?=\w)", _in_python, values.text(value))
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(regex)
    except (re.error, FutureWarning) as error:
        raise ValueError(f"Python does not read the regular expression {value}: {error}") from None
    return regex


def _in_python(found: re.Match[str]) -> str:
    return {r"\z": r"\Z", "(?<": "(?P<"}.get(found[0], found[0])


def _url_pattern(value: object) -> str:
    """Source files have an https URL in linkdb, and a file URL in lychee."""
    regex = _regex(value)
    flags, body = re.fullmatch(r"(\(\?[a-z]+\))?(.*)", regex, re.S).groups("")  # type: ignore[union-attr]
    if re.match(r"\^?file:", body):
        if re.fullmatch(r"\^?file:[/\\]*(\.[*+])?", body):
            return f"re:{_ROOT}"
        raise ValueError(f"{value} names a file by its place on one machine; write a glob such as /docs/*")
    if re.search(regex, BASE_URL) and not re.search(regex, "file:///"):
        return f"re:{flags}^(?!{_ROOT[1:]}).*?(?:{body})"
    return f"re:{regex}"


def _exclude(value: object) -> Converted:
    pattern = _url_pattern(value)
    # Requests have no fragment, so such a pattern can only forgive what is found.
    yield ("accept", f"{pattern}=*") if "#" in re.sub(r"\[\^[^\]]*\]", "", pattern) else ("exclude", pattern)


def _exclude_path(value: object) -> Converted:
    regex = _regex(value)
    start = re.match(r"\^?\\?\./|\^", regex)
    yield "no_read", f"re:{_ROOT}{regex[start.end() :]}" if start else f"re:{_ROOT}.*(?:{regex})"


def _accept(value: object) -> Converted:
    found = _STATUS_RANGE.fullmatch(str(value).strip())
    if not found or not found[0]:
        raise ValueError(f"{value!r} is not a status or a range of them")
    first, dots, last = found.groups()
    end = int(first) + 1 if not dots else int(last) + (dots == "..=") if last else 1000
    # linkdb fails no status under 400, and follows redirects to judge where they end.
    statuses = set(range(max(int(first or 0), 400), end))
    for size, wild in ((100, "xx"), (10, "x")):
        for start in range(400, 1000, size):
            if statuses.issuperset(block := range(start, start + size)):
                statuses.difference_update(block)
                yield "accept", f"{start // size}{wild}"
    yield from (("accept", status) for status in sorted(statuses))


def _remap(value: object) -> Converted:
    old, _, new = values.text(value).strip().partition(" ")
    if old.endswith("(.*)") and new.endswith(("$1", "${1}")):
        old, new = old.removesuffix("(.*)"), new.removesuffix("$1").removesuffix("${1}")
    old = old.removeprefix("^")
    if re.search(r"[][(){}*+?|$]|\\\w", old) or "$" in new:
        raise ValueError(f"{old} is more than a prefix, and linkdb rewrites only prefixes")
    yield "remap", old.replace("\\", "") + "=" + new.strip()


_CONVERTERS: Mapping[str, Callable[[Any], Converted | list[tuple[str, Any]]]] = {
    "exclude": _exclude,
    IGNORE_FILE: _exclude,
    "include": lambda value: [("allow", _url_pattern(value))],
    "exclude_path": _exclude_path,
    "accept": _accept,
    "accept_timeouts": lambda on: [("accept", "timeout")] if values.flag(on) else [],
    "remap": _remap,
    "scheme": lambda name: [("scheme", name)] if name in ("http", "https") else [],
    "offline": lambda on: [("external", False)] if values.flag(on) else [],
    "no_progress": lambda on: [("progress", False)] if values.flag(on) else [],
    "include_fragments": lambda mode: [("fragments", False)] if mode in (False, "none", "text-only") else [],
}
