"""The user's own code: fetchers, tasks and reporters, given as objects or named as `module:attribute`."""

import importlib
import os
import re
import sys
from functools import reduce

from linkdb.errors import LinkdbError, describe
from linkdb.settings import values

_SPEC = re.compile(r"\w+(?:\.\w+)*:\w+(?:\.\w+)*")


def load(spec: str) -> object:
    """What `module:attribute` names. The current folder is importable."""
    if not _SPEC.fullmatch(spec):
        raise LinkdbError(f"expected module:attribute, not {spec!r}")
    module, _, attribute = spec.partition(":")
    # Last, so that a stray file here cannot stand in for a library that is imported later.
    if (here := os.getcwd()) not in sys.path:
        sys.path.append(here)
    importlib.invalidate_caches()
    try:
        return reduce(getattr, attribute.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise LinkdbError(f"cannot load {spec}: {describe(error)}") from error


def name_of(seam: object) -> str:
    """A name for a function, class or instance that is the same in every run."""
    return getattr(seam, "__qualname__", type(seam).__qualname__)


def fetcher(value: object) -> object:
    if _is_spec(value) or (hasattr(value, "fetch") and hasattr(value, "aclose")):
        return value
    raise values.wrong("module:attribute, or an object with fetch and aclose", value)


def task(value: object) -> object:
    if _is_spec(value) or callable(value):
        return value
    raise values.wrong("module:attribute, or a function", value)


def _is_spec(value: object) -> bool:
    return isinstance(value, str) and bool(_SPEC.fullmatch(value))
