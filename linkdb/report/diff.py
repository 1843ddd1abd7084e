"""What changed between two crawl files: attaches them, and runs the SQL of queries/diff/."""

import io
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TextIO

from linkdb import rebase
from linkdb.errors import LinkdbError
from linkdb.report import formats
from linkdb.report.canned import sql
from linkdb.report.diff_notes import notes_on
from linkdb.report.finding import Place
from linkdb.report.snapshot import snapshot
from linkdb.store import reader, schema

KINDS = (
    *("newly-broken", "fixed", "still-broken", "not-rechecked"),
    *("page-added", "page-removed", "anchor-removed", "redirect-changed", "meta-changed"),
)
LINK_KINDS = ("link-added", "link-removed")

_BOTH_WAYS = ({"here": "old", "there": "new"}, {"here": "new", "there": "old"})
_STEPS_BETWEEN_SIGNALS = 100_000

_FOLDED_ANCHORS = """
    select change, min(url), fragment, old, new, count(*)
    from (
        select *, count(*) over (partition by fragment) as pages from changes where change = 'anchor-removed'
    )
    group by fragment, iif(pages > 3, null, url)
    order by count(*) > 1, 2, 3
"""


class Change(NamedTuple):
    change: str
    url: str
    fragment: str | None
    old: str | None
    new: str | None


class Diff:
    """The changes from one crawl to another. It keeps neither file open."""

    def __init__(self, db: sqlite3.Connection, kinds: tuple[str, ...], notes: list[str]) -> None:
        self._db = db
        weakref.finalize(self, db.close)
        counts = dict(db.execute("select change, count(*) from changes group by change"))
        self.totals: dict[str, int] = {kind: counts.get(kind, 0) for kind in kinds}
        """How many there are of each kind of change that was looked for."""
        self.notes = notes
        """What a reader must know: another scope, or a crawl that is not complete."""

    @property
    def exit_code(self) -> int:
        return int(self.totals["newly-broken"] > 0)

    def changes(self, kind: str | None = None) -> Iterator[Change]:
        """All, or those of one kind, read as they are asked for: the newly broken first, then by URL."""
        ordered = "select * from changes where change = ? order by url, fragment, old, new"
        for each in [kind] if kind else self.totals:
            yield from map(Change._make, self._db.execute(ordered, (each,)))

    def folded(self, kind: str) -> Iterator[tuple[Change, int]]:
        """Changes with how many rows each stands for. A theme's anchor goes from every page at once."""
        if kind != "anchor-removed":
            return ((change, 1) for change in self.changes(kind))
        return ((Change._make(row[:-1]), row[-1]) for row in self._db.execute(_FOLDED_ANCHORS))

    def places(self, change: Change) -> tuple[list[Place], int]:
        """The first few places that have a newly broken link, and how many other pages have it."""
        rows = self._db.execute(
            "select page, line, col, text, file, page_count from places where url = ? and fragment is ?",
            (change.url, change.fragment),
        ).fetchall()
        places = [Place(*row[:5]) for row in rows]
        return places, (rows[0][5] - len({place.page for place in places}) if rows else 0)

    def report(self, format: str = "text") -> str:
        """As `linkdb diff` prints it."""
        if format.lower() == "xlsx":
            raise LinkdbError("xlsx is not text: write it with linkdb diff -o FILE")
        out = io.StringIO()
        self.write_report(out, format)
        return out.getvalue()

    def write_report(self, out: TextIO, format: str = "text") -> None:
        """As `report`, but streamed."""
        from linkdb.report.diff_formats import write

        write(self, formats.check(format, formats.TABLE_FORMATS), out)


def compare(old: Path, new: Path, links: bool = False) -> Diff:
    """With `links`, also each link that a page gained or lost."""
    db = sqlite3.connect("", uri=True, isolation_level=None, check_same_thread=False)
    try:
        with tempfile.TemporaryDirectory(prefix="linkdb-") as folder:
            for name, path in (("old", old), ("new", new)):
                with reader.translated(path):
                    db.execute(f"attach ? as {name}", (_sealed_uri(path, Path(folder, name)),))
                    db.execute(f"pragma {name}.cache_size = -32000")
            notes = _run(db, old, new, links)
            db.executescript("detach old; detach new")
        return Diff(db, KINDS + LINK_KINDS if links else KINDS, notes)
    except BaseException:
        db.close()
        raise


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
    with closing(reader.connect(path)) as db, reader.translated(path):
        facts = reader.facts(db)
    # Folders with no canonical URL all have the same base URL.
    return {facts.folder} if facts.folder else set(facts.targets or facts.settings["sitemap"])


def _sealed_uri(path: Path, spare: Path) -> str:
    with closing(reader.connect(path)) as db:
        if schema.is_sealed(db):
            return reader.read_only_uri(path)
        snapshot(db, str(spare)).close()
    return spare.as_uri()


def _run(db: sqlite3.Connection, old: Path, new: Path, links: bool) -> list[str]:
    # Python handles Ctrl-C only while it runs. The exception is lost in the callback, which aborts the query.
    db.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
    try:
        move = rebase.between(reader.facts(db, "old"), reader.facts(db, "new"))
        db.create_function("moved", 1, move.url, deterministic=True)
        db.create_function("same_text", 2, move.same_text, deterministic=True)
        names = ["start", "side", "broken", "pages", "redirects", *(["edited", "targets", "links"] * links)]
        db.executescript(
            "\n".join(["begin;", *map(_script, names), "create index kinds on changes (change);"])
        )
        notes = notes_on(db, move, {"old": old, "new": new})
        db.execute("commit")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise LinkdbError(f"cannot compare {old} with {new}: {error}") from None
    finally:
        db.set_progress_handler(None, 0)
    return notes


def _script(name: str) -> str:
    text = sql(f"diff/{name}")
    return "\n".join(text.format_map(way) for way in _BOTH_WAYS) if "{here}" in text else text
