"""Reading the files that users write, and the `${VAR}` references in them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from linkdb.errors import LinkdbError

MAX_SIZE = 8 * 1024 * 1024

_REFERENCE = re.compile(r"\$(\$?)\{([^{}$]*)\}")
_USERINFO = re.compile(r"://[^/?#@\s]*@")


def read_text(path: str | Path) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_SIZE + 1)
    except OSError as error:
        raise LinkdbError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LinkdbError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_SIZE:
        raise LinkdbError(f"{path} is over the limit of 8 MB")
    return text


def read_toml(path: str | Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise LinkdbError(f"{path} is not valid TOML: {error}") from None


def has_reference(text: str) -> bool:
    return next(variables_in(text), None) is not None


def variables_in(value: Any) -> Iterator[str]:
    """The names that `expand` would look up."""
    if isinstance(value, str):
        yield from (found[2] for found in _REFERENCE.finditer(value) if not found[1])
    elif isinstance(value, list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from variables_in(item)


def escape(text: str) -> str:
    """What to write so that `expand` gives this text."""
    return _REFERENCE.sub(r"$\g<0>", text)


def expand(value: Any) -> Any:
    """A TOML value with each `${VAR}` replaced from the environment. `$${` stands for a plain `${`."""
    if isinstance(value, list):
        return [expand(item) for item in value]
    if isinstance(value, dict):
        return {expand(key): expand(item) for key, item in value.items()}
    return _REFERENCE.sub(_lookup, value) if isinstance(value, str) else value


def _lookup(reference: re.Match[str]) -> str:
    escaped, name = reference.groups()
    if escaped:
        return reference[0][1:]
    if not name.isidentifier():
        raise ValueError("only a variable's name may stand in ${...}")
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    # A password's / or # would otherwise end the URL's host early.
    if any(part.start() < reference.start() < part.end() for part in _USERINFO.finditer(reference.string)):
        return quote(os.fsencode(os.environ[name]), safe=":")
    return os.environ[name]
