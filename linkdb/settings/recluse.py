"""Profiles of the link checker recluse, read as linkdb options."""

import fnmatch
import re
from glob import escape as glob_escape
from pathlib import Path
from typing import Any

import yaml

from linkdb.errors import LinkdbError
from linkdb.settings import documents, saving, values

_KEYS = ("name", "roots", "email", "blacklist", "whitelist", "internal_only", "scheme_squash", "redirect")


def read_profile(file: str, notify: saving.Notify) -> tuple[str, dict[str, Any]]:
    """The profile's name, and its options ready to save."""
    table = _table(file)

    def read(key: str, reader: values.Reader, default: object) -> Any:
        try:
            return default if table.get(key) in (None, "") else reader(table[key])
        except ValueError as error:
            raise LinkdbError(f"{file}: {key}: {error}") from None

    texts = values.each(values.text)
    options = {
        "targets": ("roots", list(read("roots", texts, ()))),
        "email": ("email", read("email", values.text, None)),
        "exclude": ("blacklist", [_pattern(glob) for glob in read("blacklist", texts, ())]),
        "allow": ("whitelist", [_pattern(glob) for glob in read("whitelist", texts, ())]),
        "scheme_squash": ("scheme_squash", read("scheme_squash", values.flag, False)),
    }
    if not options["targets"][1]:
        raise LinkdbError(f"{file}: roots: a profile needs at least one URL")
    # Defaults are left out, so that they cannot conflict with another profile's values.
    found = {
        key: saving.saved(key, value, f"{file}: {name}", notify, absolute=True)
        for key, (name, value) in options.items()
        if value
    }
    if read("internal_only", values.flag, False):
        found["external"] = False
    if not read("redirect", values.flag, True):
        notify("redirects are always followed; linkdb status --first shows what 'redirect: false' did")
    return read("name", str, Path(file).stem), found


def _table(file: str) -> dict[str, object]:
    try:
        table = yaml.safe_load(documents.read_text(file))
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise LinkdbError(f"{file} is not valid YAML: {line}{error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise LinkdbError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(table, dict):
        raise LinkdbError(f"{file} is not a recluse profile: expected keys such as name and roots")
    # Ruby writes a symbol with a colon before it.
    table = {str(key).removeprefix(":").lower(): value for key, value in table.items()}
    for key in table:
        if key not in _KEYS:
            raise LinkdbError(f"{file}: unknown key {key!r}{values.suggest(key, _KEYS)}")
    return table


def _pattern(glob: str) -> str:
    """A pattern that matches as Ruby's `File.fnmatch` does: the whole URL, with `?` and `[a-z]` wild too."""
    if "*" in glob and not re.search(r"[?\[\\]|^/|^re:", glob):
        return glob
    if not re.search(r"[*?\[\\]", glob):
        return f"re:^{re.escape(glob)}$"
    in_python = re.sub(r"\\(.)|\[\^", lambda found: glob_escape(found[1]) if found[1] else "[!", glob)
    return f"re:^{fnmatch.translate(in_python)}"
