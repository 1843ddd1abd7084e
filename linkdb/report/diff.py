"""What changed between two crawl files: attaches them, and runs the SQL of queries/diff/."""

import io
import json
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TextIO

from linkdb.errors import LinkdbError
from linkdb.report import formats
from linkdb.report.canned import sql
from linkdb.report.diff_changes import KINDS, LINK_KINDS, Changes
from linkdb.report.diff_formats import write
from linkdb.report.diff_notes import notes_on
from linkdb.report.renames import Renames
from linkdb.store import reader

_SCRIPTS = ("start", "side", "findings", "broken", "lapsed", "pages", "documents", "redirects")
_LINK_SCRIPTS = ("edited", "targets", "links")
_BOTH_WAYS = ({"here": "old", "there": "new"}, {"here": "new", "there": "old"})
_STEPS_BETWEEN_SIGNALS = 100_000


class Diff(Changes):
    """The changes from one crawl to another, which can be written in any format."""

    def report(self, format: str = "text") -> str:
        """As `linkdb diff` prints it."""
        if format.lower() == "xlsx":
            raise LinkdbError("xlsx is not text: write it with linkdb diff -o FILE")
        out = io.StringIO()
        self.write_report(out, format)
        return out.getvalue()

    def write_report(self, out: TextIO, format: str = "text") -> None:
        """As `report`, but streamed."""
        write(self, formats.check(format, formats.TABLE_FORMATS), out)


def compare(old: Path, new: Path, links: bool = False, *, copies: tuple[Path, Path] | None = None) -> Diff:
    """With `links`, also each link that a page gained or lost. `copies` are read in place of the files."""
    db = sqlite3.connect("", uri=True, isolation_level=None, check_same_thread=False)
    try:
        with ExitStack() as stack:
            sides = []
            for name, file in zip(("old", "new"), copies or (old, new), strict=True):
                sealed = stack.enter_context(reader.readable(file))
                with reader.translated(file):
                    db.execute(f"attach ? as {name}", (reader.read_only_uri(sealed),))
                    db.execute(f"pragma {name}.cache_size = -32000")
                sides.append(stack.enter_context(closing(reader.connect(sealed))))
            renames = Renames(*sides)
            _find_changes(db, renames, _SCRIPTS + _LINK_SCRIPTS if links else _SCRIPTS)
            notes = notes_on(db, renames.move, {"old": old, "new": new})
            facts = [reader.facts(side) for side in sides]
            db.executescript("detach old; detach new")
        return Diff(db, KINDS + LINK_KINDS if links else KINDS, notes, facts)
    except BaseException as error:
        db.close()
        if not isinstance(error, sqlite3.DatabaseError):
            raise
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise LinkdbError(f"cannot compare {old} with {new}: {error}") from None


def previous(path: Path) -> Path:
    """The last crawl of the same target in a file's history."""
    wanted = _subject(path)
    for earlier in reader.history(path):
        try:
            if _subject(earlier) == wanted:
                return earlier
        except LinkdbError:
            continue  # Not every file in a folder need be a crawl.
    raise LinkdbError(
        f"{reader.history_folder(path)} has no earlier crawl of the same target as {path}: "
        "crawl again, or name two files: linkdb diff OLD NEW"
    )


def _subject(path: Path) -> set[str]:
    with reader.translated(path), reader.as_stored(path) as db:
        facts = reader.facts(db)
    # Folders with no canonical URL all have the same base URL.
    if facts.folder:
        return {facts.folder, *facts.settings["targets"]} if facts.is_source else {facts.folder}
    return set(facts.targets or filter(None, [*facts.settings["sitemap"], facts.settings.get("urls")]))


def _find_changes(db: sqlite3.Connection, renames: Renames, scripts: tuple[str, ...]) -> None:
    db.create_function("addresses", 1, lambda url: json.dumps(renames.move.addresses(url)))
    db.create_function("renamed_targets", 3, lambda *link: json.dumps(renames.targets(*link)))
    db.create_function("same_file", 1, renames.same_file.get)
    db.create_function("same_text", 2, renames.move.same_text)
    # Python handles Ctrl-C only while it runs. The exception is lost in the callback, which aborts the query.
    db.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
    statements = ["begin;", *map(_script, scripts), "create index kinds on changes (change); commit;"]
    db.executescript("\n".join(statements))
    db.set_progress_handler(None, 0)


def _script(name: str) -> str:
    text = sql(f"diff/{name}")
    return "\n".join(text.format_map(way) for way in _BOTH_WAYS) if "{here}" in text else text
