"""Decides what running `crawl` on a file means: a fresh crawl, going on with its own, or a refusal."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

from linkdb.engine.access import Access, is_folder
from linkdb.errors import LinkdbError
from linkdb.settings.options import SCOPE_KEYS, Settings, overlay, stored
from linkdb.store import again, reader, schema

_CAPS = {
    "max-depth": "max_depth",
    "max-pages": "max_pages",
    "max-links": "max_links",
    "trap": "max_variants",
    "too-large": "max_page_size",
}


@dataclass(frozen=True)
class Plan:
    settings: Settings
    fresh: bool = True
    raised_caps: frozenset[str] = frozenset()
    was_cut_off: bool = False
    """Whether the last run left the crawl unfinished."""

    @property
    def reuse(self) -> Path | None:
        """--reuse may name the file being written, which at first, or on resuming, holds no earlier crawl."""
        reuse, db = self.settings.reuse, self.settings.db
        if reuse is None or (_same_file(reuse, db) and not (self.fresh and os.path.exists(db))):
            return None
        return Path(reuse)


def plan(settings: Settings, path: Path) -> Plan:
    if not path.exists():
        return _checked(Plan(settings))
    with reader.translated(path), closing(reader.connect(path)) as db:
        old, caps = reader.facts(db), again.caps_reached(db)
    inherits = not (settings.targets or settings.sitemap)
    if inherits:
        settings = overlay(old.settings, settings)
    new = stored(settings)
    raised = frozenset(cap for cap in caps if _limit(new[_CAPS[cap]]) > _limit(old.settings[_CAPS[cap]]))
    changes = [
        key
        for key in (*SCOPE_KEYS, "fetcher")
        if _canonical(key, new[key]) != _canonical(key, old.settings.get(key, new[key]))
    ]
    goes_on = not settings.restart and (not old.finished or settings.recheck or bool(raised and not changes))
    # A predicate, task or fetcher cannot be taken from the file, and must not be dropped unnoticed.
    if lost := changes if goes_on else [key for key in changes if inherits and key not in settings.given]:
        key = lost[0]
        name = "the target" if key == "targets" else f"--{key.replace('_', '-')}"
        raise LinkdbError(
            f"{path} holds {'a' if old.finished else 'an unfinished'} crawl where {name}"
            f" is {_shown(old.settings[key])}, not {_shown(new[key])}:"
            " give the same to go on, or start afresh with a target and --restart"
        )
    if goes_on or inherits:
        require_credentials(old, settings, path)
    return _checked(Plan(settings, not goes_on, raised, not old.finished))


def require_credentials(old: reader.Facts, settings: Settings, path: Path) -> None:
    if missing := sorted(set(old.credentialed) - set(Access(settings).credentialed())):
        raise LinkdbError(
            f"the crawl in {path} sent credentials to {missing[0]}, and they are not stored:"
            " give the same --header or user:password@ again"
        )


def _checked(plan: Plan) -> Plan:
    settings = plan.settings
    folders = [target for target in settings.targets if is_folder(target)]
    if not (settings.targets or settings.sitemap):
        raise LinkdbError(
            "nothing to crawl: give a URL or a folder, as in `linkdb crawl https://example.com/`"
        )
    if not settings.targets and "auto" in settings.sitemap:
        raise LinkdbError("--sitemap auto needs a target to look at")
    if folders and len(settings.targets) > 1:
        raise LinkdbError(f"a folder is crawled on its own: give {folders[0]} as the only target")
    if folders and not os.path.isdir(folders[0]):
        raise LinkdbError(f"there is no folder {folders[0]} here, which is this crawl's target")
    if settings.base_url and not folders:
        raise LinkdbError("--base-url is for a folder; to crawl one address in place of another, use --remap")
    if settings.baseline and _same_file(settings.baseline, settings.db):
        raise LinkdbError(
            f"--baseline cannot be the file that this crawl writes: copy {settings.db}, or use --db"
        )
    if settings.baseline:
        schema.check(Path(settings.baseline))
    if plan.reuse:
        schema.check(plan.reuse)
    return plan


def _same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _limit(value: int | None) -> float:
    return inf if value is None else value


def _canonical(key: str, value: Any) -> Any:
    if key == "targets":
        value = [os.path.normpath(target) if is_folder(target) else target for target in value]
    return (
        sorted({json.dumps(item) for item in value}) if isinstance(value, list) and key != "remap" else value
    )


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(item if isinstance(item, str) else json.dumps(item) for item in value) or "not set"
    return (
        {True: "on", False: "off", None: "not set"}[value] if isinstance(value, bool | None) else str(value)
    )
