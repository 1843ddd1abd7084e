"""--max-depth, --max-pages and --max-links: which URLs wait for their turn, and when it comes.

A page that may be too deep is parked until nothing else is queued, and its shortest path is known. Under
--max-pages or --max-links every page or URL is parked, and let in level by level in URL order, so that the
same site gives the same result whatever the timing.
"""

import sqlite3

from linkdb.settings.options import Settings
from linkdb.store import admission
from linkdb.store.codes import Need
from linkdb.store.records import Entry

_AS_PAGE = Need.PAGE | Need.START


class Limits:
    def __init__(self, settings: Settings) -> None:
        self._max_depth = settings.max_depth
        self._max_pages = settings.max_pages
        self.max_links = settings.max_links
        self._depths_are_exact = False

    def may_read(self, entry: Entry) -> bool:
        """Whether a page that it leads to may be read now."""
        if entry.permit:
            return entry.permit == "read"
        return self._max_pages is None and (entry.depth or 0) <= self._max_depth

    def must_wait(self, entry: Entry) -> bool:
        if not entry.admitted:
            return True
        if entry.permit or not entry.readable or self.may_read(entry):
            return False
        return bool(entry.need & ~entry.have & _AS_PAGE)

    def let_in(self, db: sqlite3.Connection, pages_read: int) -> bool:
        """For when nothing is queued: queue the parked URLs whose turn it is. Whether there were any."""
        if admission.admit_links(db, self.max_links):
            return True
        if admission.least_parked_depth(db) is None:
            return False
        if not self._depths_are_exact:
            admission.correct_parked_depths(db)
        if self._max_pages is None:
            return admission.permit_pages(db, self._max_depth, None)
        self._depths_are_exact = True  # from here on, pages are read level by level
        depth = min(admission.least_parked_depth(db) or 0, self._max_depth)
        return admission.permit_pages(db, depth, max(0, self._max_pages - pages_read))

    def cut_off(self, db: sqlite3.Connection) -> bool:
        """For when no more can be let in: queue the parked pages to be checked. Whether there were any."""
        return admission.cap_pages(db, self._max_depth)
