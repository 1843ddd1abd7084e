"""Where options come from, and which source wins: the settings file, then profiles, then the command line."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from linkdb import urls
from linkdb.errors import LinkdbError
from linkdb.settings import documents, profiles, trust, values
from linkdb.settings.options import OPTIONS, Header, key_of

FILE_NAME = "linkdb.toml"


@dataclass(frozen=True)
class Source:
    name: str
    entries: Mapping[str, tuple[str, object]]
    """For each key, its spelling in the file and its raw value."""
    folder: str
    """Where its relative paths start; empty for the current folder."""
    trusted: bool = True
    """False for a file that was found, and not named by the user."""

    def value(self, key: str) -> Any:
        """Checked only now, so that a command does not need the variables of keys that it never uses."""
        option, (spelling, raw) = OPTIONS[key], self.entries[key]
        where = f"{self.name}: {spelling}"
        if not self.trusted:
            self._refuse(where, trust.refusal(key, raw))
        try:
            raw = documents.expand(raw)
        except ValueError as error:
            raise LinkdbError(f"{where}: {error}") from None
        if option.locate and self.folder:
            found = [
                option.locate(self.folder, one) if isinstance(one, str) else one for one in values.items(raw)
            ]
            raw = found if isinstance(raw, list) else found[0]
        value = option.check(raw, where)
        if not self.trusted:
            self._refuse(where, trust.refusal_of_value(key, value))
        return value

    def _refuse(self, where: str, action: str | None) -> None:
        if action:
            raise LinkdbError(
                f"{where}: a settings file that was only found may not {action}; "
                f"if you trust it, add --config {self.name}"
            )


class Sources:
    """The settings file and the profiles of one command."""

    def __init__(self, config: str | None, profile_names: Sequence[str]) -> None:
        self._file = _settings_file(config)
        paths = [str(profiles.existing(name)) for name in dict.fromkeys(profile_names)]
        self._profiles = [_source(path, documents.read_toml(path), "") for path in paths]

    @property
    def file_in_use(self) -> str | None:
        return self._file.name if self._file.entries else None

    def merged(self, keys: Collection[str], typed: Mapping[str, Any]) -> dict[str, Any]:
        """The values of those of `keys` that are set anywhere. `typed` is the command line."""
        options = {}
        for key in keys:
            holders = [profile for profile in self._profiles if key in profile.entries]
            if key in typed:
                options[key] = typed[key]
            elif holders and key == "header":
                options[key] = _headers(holders, confine=len(self._profiles) > 1 and "targets" not in typed)
            elif holders:
                options[key] = _joined(key, holders)
            elif key in self._file.entries:
                options[key] = self._file.value(key)
        return options


def _settings_file(config: str | None) -> Source:
    if config is None and os.path.lexists(FILE_NAME):
        return replace(_settings_file(FILE_NAME), trusted=False)
    if config is not None:
        table = documents.read_toml(config)
        section = _section(config, table)
        if section is None and os.path.basename(config) == "pyproject.toml":
            raise LinkdbError(f"{config} has no [tool.linkdb] table")
        return _source(config, table if section is None else section, os.path.dirname(config))
    name = "pyproject.toml"
    section = _section(name, documents.read_toml(name)) if os.path.isfile(name) else None
    return replace(_source(name, section or {}, ""), trusted=False)


def _section(name: str, table: Mapping[str, Any]) -> Mapping[str, Any] | None:
    tools = table.get("tool")
    section = tools.get("linkdb") if isinstance(tools, dict) else None
    if section is not None and not isinstance(section, dict):
        raise LinkdbError(f"{name}: tool.linkdb must be a table")
    if section is not None and (stray := table.keys() & OPTIONS.keys()):
        raise LinkdbError(f"{name}: {min(stray)} must stand under [tool.linkdb]")
    return section


def _source(name: str, table: Mapping[str, object], folder: str) -> Source:
    entries: dict[str, tuple[str, object]] = {}
    for spelling, value in table.items():
        try:
            key = key_of(spelling)
        except LinkdbError as error:
            raise LinkdbError(f"{name}: {error}") from None
        if key in entries:
            raise LinkdbError(f"{name}: {entries[key][0]} and {spelling} are the same option; keep one")
        entries[key] = spelling, value
    return Source(name, entries, folder)


def _joined(key: str, holders: Sequence[Source]) -> Any:
    found = [holder.value(key) for holder in holders]
    if OPTIONS[key].is_list:
        return tuple(dict.fromkeys(item for value in found for item in value))
    for holder, value in zip(holders, found, strict=True):
        if value != found[0]:
            raise _conflict(holders[0], holder, f"{holder.entries[key][0]} ({found[0]} and {value})")
    return found[0]


def _headers(holders: Sequence[Source], *, confine: bool) -> tuple[Header, ...]:
    """With `confine`, a profile's headers go to its own targets, and not to those of the others."""
    merged: dict[Header, None] = {}
    owners: dict[tuple[str, str | None], Source] = {}
    for holder in holders:
        targets = holder.value("targets") if confine and "targets" in holder.entries else ()
        origins = [urls.origin(target) for target in targets if target.startswith(urls.WEB)]
        for header in holder.value("header"):
            for host in origins if origins and not header.host else [header.host]:
                bound = header._replace(host=host)
                owner = owners.setdefault((header.name.lower(), host), holder)
                if owner is not holder and bound not in merged:
                    raise _conflict(owner, holder, f"the header {header.name}")
                merged[bound] = None
    return tuple(merged)


def _conflict(first: Source, second: Source, what: str) -> LinkdbError:
    names = " and ".join(os.path.basename(one.name).removesuffix(".toml") for one in (first, second))
    return LinkdbError(f"the profiles {names} disagree on {what}; settle it on the command line")
