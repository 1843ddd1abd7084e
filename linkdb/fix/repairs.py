"""The repairs that a crawl's findings call for, and the way to show and apply them."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from linkdb.fix.edits import CannotEdit, Edit
from linkdb.fix.plan import Planner, Repair
from linkdb.transport.sources.inputs import repository_root


class Repairs:
    """`sure` are the repairs that need no judgement, and `rest` are all other faulty links.

    Only files that lie both in the checked tree and `within` a folder are edited. That folder is by default
    the current git repository or else the current folder, since a crawl file may come from anywhere.
    """

    def __init__(self, db: sqlite3.Connection, within: str | os.PathLike[str] | None = None) -> None:
        planner = Planner(db, os.fspath(within or repository_root(os.getcwd()) or "."))
        everything = sorted(dict.fromkeys(planner.plan()), key=lambda repair: (repair.file, repair.line or 0))
        self._files = planner.files
        self.sure = [repair for repair in everything if repair.sure]
        self.rest = [repair for repair in everything if not repair.sure]

    def diff(self, repairs: Iterable[Repair] | None = None) -> str:
        """A unified diff of the sure repairs, or of the first choice of each of `repairs`."""
        return "".join(self._files[name].diff(edits) for name, edits in self._edits(repairs))

    def write(self, repairs: Iterable[Repair] | None = None) -> dict[str, str]:
        """Apply what `diff` shows. Return the reason for each file that had to be skipped."""
        skipped = {}
        for name, edits in self._edits(repairs):
            try:
                self._files[name].write(edits)
            except CannotEdit as error:
                skipped[name] = str(error)
        return skipped

    def _edits(self, repairs: Iterable[Repair] | None) -> Iterator[tuple[str, list[Edit]]]:
        chosen = (repair for repair in (self.sure if repairs is None else repairs) if repair.edits)
        for name, group in groupby(sorted(chosen, key=attrgetter("file")), attrgetter("file")):
            yield name, list({repair.edits[0].start: repair.edits[0] for repair in group}.values())
