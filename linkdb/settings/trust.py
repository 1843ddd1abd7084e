"""What a settings file may do when linkdb only found it, as CI does on a stranger's pull request.

A file that the user names with --config may do anything.
"""

import os
from typing import Any

from linkdb.settings import documents

VARIABLE_PREFIX = "LINKDB_"

_NAME_CODE = ("tasks", "fetcher", "browser")
_WRITTEN_TO = ("db", "source")
"""`linkdb fix` edits the files under `source`."""


def refusal(key: str, raw: Any) -> str | None:
    """What this entry would do that it may not, as a verb phrase. The file is in the current folder."""
    for name in documents.variables_in(raw):
        if not name.startswith(VARIABLE_PREFIX):
            return f"read the environment variable {name}, only those that start with {VARIABLE_PREFIX}"
    return "run code" if key in _NAME_CODE and raw != [] else None


def refusal_of_value(key: str, value: Any) -> str | None:
    """The same, for what shows only once the value has been read."""
    if key in _WRITTEN_TO and not _is_inside_current_folder(value):
        return "have linkdb write outside its folder"
    if key == "browser_sandbox" and not value:
        return "turn off the browser's sandbox"
    if key == "fixtures":
        from linkdb.settings.fixtures import fixture_files, is_python

        if any(is_python(file) for pattern in value for file in fixture_files(pattern)):
            return "run code, which Python fixtures are"
    return None


def _is_inside_current_folder(path: str) -> bool:
    here = os.path.join(os.path.realpath("."), "")
    return os.path.join(os.path.realpath(path), "").startswith(here)
