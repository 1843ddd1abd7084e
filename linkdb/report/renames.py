"""Where an old crawl's pages and links are in a new one, when pages were renamed in between."""

import os
import sqlite3

from linkdb import rebase, urls
from linkdb.fix.moves import moved_pages
from linkdb.store import reader

_FILES = """
    select u.url, d.file from _document d cross join _url u on u.id = d.url
    where d.file is not null and d.kind != 'anchors'
"""


class Renames:
    """Only a sure match counts as a rename, since a wrong one would excuse a new fault."""

    def __init__(self, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
        self.move = rebase.between(reader.facts(old), reader.facts(new))
        old_files, new_files = _files_by_url(old), _files_by_url(new)
        new_urls = {file: url for url, file in new_files.items()}
        self.same_file = {
            url: new_urls[file]
            for url, file in old_files.items()
            if file in new_urls and self.move.url(url) not in new_files
        }
        """The new URL of each file that has another, as `/a.html` becomes `/a` under other hosting rules."""
        moved = moved_pages(old, new).items()
        self._pages = {url: successor.url for url, successor in moved if successor.sure} | self.same_file

    def page(self, url: str) -> str:
        return self._pages.get(url) or self.move.url(url)

    def targets(self, page: str, url: str, href: str) -> list[str]:
        """The new URLs of a link that leads to a renamed page, or that is relative and stands on one."""
        found = [self._pages.get(url)]
        if page in self._pages:
            found.append(urls.resolve(self._pages[page], href.partition("#")[0]))
        return [target for target in found if target]


def _files_by_url(db: sqlite3.Connection) -> dict[str, str]:
    """The path of each document inside the folder that was crawled."""
    folder = reader.facts(db).folder
    if folder is None:
        return {}
    prefix = os.path.join(os.path.normpath(folder), "")
    return {url: os.path.normpath(file).removeprefix(prefix) for url, file in db.execute(_FILES)}
