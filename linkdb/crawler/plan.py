"""Decides what running `crawl` on a file means: a fresh crawl, going on with its own, or a refusal."""

import json
import os
from contextlib import closing
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from linkdb import urls
from linkdb.client.credentials import Credentials
from linkdb.errors import LinkdbError
from linkdb.settings.options import SCOPE_KEYS, Settings, overlay, stored
from linkdb.store import reader, requeue, schema

_LIMITS = {
    "max-depth": "max_depth",
    "max-pages": "max_pages",
    "max-links": "max_links",
    "trap": "max_variants",
    "too-large": "max_page_size",
}
"""The option behind each reason that a limit gives."""


def is_folder(target: str) -> bool:
    return not target.startswith(urls.WEB)


def stored_settings(facts: reader.Facts) -> dict[str, Any]:
    """A crawl's settings. An option that is newer than its file has the default."""
    return stored(Settings()) | facts.settings


@dataclass(frozen=True)
class Plan:
    settings: Settings
    fresh: bool = True
    raised_limits: frozenset[str] = frozenset()
    was_cut_off: bool = False
    """Whether the last run left the crawl unfinished."""
    allows_more_redirects: bool = False

    @property
    def reuse(self) -> Path | None:
        """--reuse may name the file being written, which on resuming holds no earlier crawl."""
        reuse, db = self.settings.reuse, self.settings.db
        return None if reuse is None or (same_file(reuse, db) and not self.fresh) else Path(reuse)


def plan(settings: Settings, path: Path) -> Plan:
    if not path.exists():
        return _checked(Plan(settings))
    with reader.translated(path), reader.as_stored(path) as db:
        old, version = reader.facts(db), schema.version_of(db)
    before = stored_settings(old)
    inherits = not (settings.targets or settings.sitemap or settings.urls)
    if inherits:
        settings = overlay(old.settings, settings)
    new = stored(settings)
    changes = [
        key for key in (*SCOPE_KEYS, "fetcher") if _canonical(key, new[key]) != _canonical(key, before[key])
    ]
    raised = frozenset(limit for limit, key in _LIMITS.items() if _limit(new[key]) > _limit(before[key]))
    if raised and not settings.restart:
        with reader.translated(path), closing(reader.connect(path)) as db:
            raised &= requeue.limits_reached(db)
    # Files may have changed in any way since they were read, so a crawl of them is never continued.
    may_go_on = not (settings.restart or old.folder or (settings.recheck and settings.urls))
    # Only a crawl that had credentials from its start, in format 2, has kept actions out of its queue.
    if Credentials(settings).places and not (old.credentialed and version > 1):
        may_go_on = False
    goes_on = may_go_on and (not old.finished or settings.recheck or bool(raised and not changes))
    if goes_on and "max_redirects" not in settings.given:
        settings = replace(settings, max_redirects=before["max_redirects"])
    # A predicate, task or fetcher cannot be taken from the file, and must not be dropped unnoticed.
    if lost := changes if goes_on else [key for key in changes if inherits and key not in settings.given]:
        key = lost[0]
        name = "the target" if key == "targets" else f"--{key.replace('_', '-')}"
        raise LinkdbError(
            f"{path} holds {'a' if old.finished else 'an unfinished'} crawl where {name}"
            f" is {_shown(before[key])}, not {_shown(new[key])}:"
            " give the same to go on, or start afresh with a target and --restart"
        )
    if goes_on or inherits:
        require_credentials(old, settings, path)
    more_redirects = settings.max_redirects > before["max_redirects"]
    return _checked(Plan(settings, not goes_on, raised, not old.finished, more_redirects))


def require_credentials(old: reader.Facts, settings: Settings, path: Path) -> None:
    if missing := sorted(set(old.credentialed) - set(Credentials(settings).places)):
        raise LinkdbError(
            f"the crawl in {path} sent credentials to {missing[0]}, and they are not stored:"
            " give the same --header, --cookie-file, token or user:password@ again"
        )


def _checked(plan: Plan) -> Plan:
    settings = plan.settings
    folders = [target for target in settings.targets if is_folder(target)]
    if not (settings.targets or settings.sitemap or settings.urls):
        raise LinkdbError(
            "nothing to crawl: give a URL or a folder, as in `linkdb crawl https://example.com/`"
        )
    if not settings.targets and "auto" in settings.sitemap:
        raise LinkdbError("--sitemap auto needs a target to look at")
    if folders and len(settings.targets) > 1:
        raise LinkdbError(f"a folder is crawled on its own: give {folders[0]} as the only target")
    if folders and not os.path.isdir(folders[0]):
        raise LinkdbError(f"there is no folder {folders[0]} here, which is this crawl's target")
    if settings.base_url and not (folders or settings.urls):
        raise LinkdbError("--base-url is for a folder; to crawl one address in place of another, use --remap")
    return plan


def check_files(plan: Plan) -> None:
    """Refuse the other files that a crawl is given, before it starts."""
    settings = plan.settings
    if settings.source and not os.path.isdir(settings.source):
        raise LinkdbError(f"--source names {settings.source}, which is not a folder")
    if settings.new_external and not settings.baseline:
        raise LinkdbError("--new-external needs --baseline, the crawl whose outside links are not new")
    if settings.baseline and same_file(settings.baseline, settings.db):
        raise LinkdbError(
            f"--baseline cannot be the file that this crawl writes: copy {settings.db}, or use --db"
        )
    if settings.baseline:
        schema.check(Path(settings.baseline), "--baseline")
    if plan.reuse and plan.reuse.exists():
        schema.check(plan.reuse, "--reuse")


def same_file(one: str, other: str) -> bool:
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
