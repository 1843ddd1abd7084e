"""Where an old crawl's pages and links are in a new one, when pages were renamed in between."""

import sqlite3

from linkdb import rebase, urls
from linkdb.fix.moves import moved_pages
from linkdb.store import reader


class Renames:
    """Only a sure match counts as a rename, since a wrong one would excuse a new fault."""

    def __init__(self, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
        self.move = rebase.between(reader.facts(old), reader.facts(new))
        self._pages = {url: successor.url for url, successor in moved_pages(old, new).items() if successor.sure}

    def page(self, url: str) -> str:
        return self._pages.get(url) or self.move.url(url)

    def targets(self, page: str, url: str, href: str) -> list[str]:
        """The new URLs of a link that leads to a renamed page, or that is relative and stands on one."""
        found = [self._pages.get(url)]
        if page in self._pages:
            found.append(urls.resolve(self._pages[page], href.partition("#")[0]))
        return [target for target in found if target]
