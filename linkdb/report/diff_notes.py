"""What the reader of a diff must know: where its crawls differ in scope, and what each left out."""

import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path

from linkdb.rebase import Move
from linkdb.settings.options import SCOPE_KEYS, Settings, stored
from linkdb.store.reader import Facts, facts

# Targets and the base URL are spoken of by themselves; tasks and extracts change nothing that is compared.
_COMPARED = [
    *(key for key in SCOPE_KEYS if key not in ("targets", "base_url", "tasks", "extract")),
    *("max_depth", "max_pages", "max_links", "max_variants", "max_page_size", "accept"),
]


def notes_on(db: sqlite3.Connection, move: Move, files: Mapping[str, Path]) -> list[str]:
    """Of the crawls attached as `old` and `new`."""
    notes = list(_differences(facts(db, "old"), facts(db, "new"), move))
    for name, path in files.items():
        if gaps := _gaps(db, name):
            notes.append(f"the {name} crawl ({path}) is not complete: {', '.join(gaps)}")
    return notes


def _differences(old: Facts, new: Facts, move: Move) -> Iterator[str]:
    for old_root, new_root in move.roots.items():
        yield f"paths under {old_root} are compared with those under {new_root}"
    changes = []
    if {move.url(target) for target in old.targets} != set(new.targets):
        changes.append(f"the target was {_shown(old.targets)}, now {_shown(new.targets)}")
    defaults = stored(Settings())  # for the options that an older version did not have
    for key in _COMPARED:
        before, after = (_shown(side.settings.get(key, defaults.get(key))) for side in (old, new))
        if not move.same_text(before, after):
            changes.append(f"--{key.replace('_', '-')} was {before}, now {after}")
    if changes:
        yield f"the crawls differ in scope: {'; '.join(changes)}"


def _shown(value: object) -> str:
    if isinstance(value, list) and value:
        parts = (
            "=".join(str(part) for part in one if part) if isinstance(one, list) else one for one in value
        )
        return " ".join(sorted(map(str, parts)))
    if isinstance(value, bool):
        return "on" if value else "off"
    return "not set" if value in (None, []) else str(value)


def _gaps(db: sqlite3.Connection, name: str) -> list[str]:
    """Why a crawl is not complete, if it is not."""
    complete, finished, unverified, fragments, shells = db.execute(
        f"select complete, finished, unverified, unchecked_fragments, need_scripts from {name}.totals"
    ).fetchone()
    if complete:
        return []
    skips = db.execute(
        f"""
        select count(*), iif(stage = 'check', 'unchecked', 'unread') || ' (' || reason || ')'
        from {name}.skips join {name}.reasons using (reason)
        where not asked_for group by stage, reason order by 1 desc, 2
        """
    )
    counts = [
        *skips,
        (unverified, "unverified"),
        (fragments, "unchecked (--no-fragments)"),
        (shells, "empty but for scripts"),
    ]
    return ["it has not finished"] * (not finished) + [f"{count:,} {what}" for count, what in counts if count]
