"""The addresses of a crawled site that work, indexed by what a faulty link may still have right."""

import os
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from urllib.parse import unquote

from linkdb.errors import LinkdbError
from linkdb.fix import paths
from linkdb.fix.spelling import SpellingIndex
from linkdb.store import reader
from linkdb.transport.files import decode, encode
from linkdb.transport.sources import files_under

_WORKING = """
    select url from urls
    where is_internal and verdict = 'ok' and status between 200 and 299 and hop_count = 0
        and not instr(url, '?')
"""
_LENGTH_FOR_EDITS = (3, 8)
"""How long a name must be to be recognised with one typing error, and with two."""
_IMAGE_EXTENSIONS = (".apng", ".avif", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp")


class Site:
    """Each index is built when it is first needed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.facts = reader.facts(db)

    def has(self, url: str) -> bool:
        """Whether the address works, or differs from one that does only by an index file's name."""
        return url in self.urls or url + "/" in self.urls or paths.without_index(url) in self.urls

    def with_same_stem(self, url: str) -> list[str]:
        """The addresses that differ at most by letter case, extension, index file or final slash."""
        if not paths.is_page(url) and (longer := self._by_stem.get(_stem(url))):
            return longer
        return _of_same_type(url, self._by_stem.get(_stem_of_file(url), []))

    def with_same_name(self, url: str) -> list[str]:
        return self._by_name.get(paths.name(url), [])

    def spelt_like(self, url: str) -> list[str]:
        stem = _stem_of_file(url)
        length = len(stem.rpartition("/")[2])
        max_edits = sum(length >= least for least in _LENGTH_FOR_EDITS)
        stems = self._spellings.nearest(stem, max_edits) if max_edits else []
        return _of_same_type(url, [found for one in stems for found in self._by_stem[one]])

    def size_of(self, url: str) -> int | None:
        folder, root = self.facts.folder, self.facts.root
        if folder is not None and root is not None and os.path.isfile(file := file_at(url, folder, root)):
            return os.path.getsize(file)
        (size,) = self.db.execute("select max(bytes) from urls where url = ?", (url,)).fetchone()
        return None if size is None else int(size)

    @cached_property
    def urls(self) -> set[str]:
        """One address for each page and file. In a folder that includes the files that nothing links to."""
        pages = dict(self.db.execute("select url, file from pages where not instr(url, '?')"))
        folder, root = self.facts.folder, self.facts.root
        if folder is None or root is None:
            working = pages.keys() | {url for (url,) in self.db.execute(_WORKING)}
            return {
                url for url in working if (plain := paths.without_index(url)) == url or plain not in working
            }
        read = {os.path.abspath(file) for file in pages.values() if file}
        top = os.path.abspath(folder)
        files = list_files(folder)
        others = {file for file in files if os.path.normpath(os.path.join(top, file)) not in read}
        if self.facts.is_source:
            others |= {parent + "/" for file in files if (parent := file.rpartition("/")[0])}
        return pages.keys() | {root + encode(file) for file in others}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return _index(self.urls, _stem_of_file)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _index(self.urls, paths.name)

    @cached_property
    def _spellings(self) -> SpellingIndex:
        return SpellingIndex(self._by_stem)


def anchors_of(db: sqlite3.Connection, page: str) -> list[str]:
    """GitHub writes a prefix before each anchor of a document, and its script finds them without it."""
    rows = db.execute("select name from anchors where page = ?", (page,))
    return sorted({name.removeprefix("user-content-") for (name,) in rows})


def list_files(folder: str) -> list[str]:
    """Paths from the folder, with forward slashes, less what git ignores."""
    try:
        found = files_under(folder)
    except LinkdbError:
        return []  # A folder that cannot be listed costs a suggestion, and must not cost the crawl.
    start = len(os.path.join(folder, ""))
    return [path[start:].replace(os.sep, "/") for path in found if os.path.isfile(path)]


def file_at(url: str, folder: str, root: str) -> str:
    return os.path.join(folder, decode(url.removeprefix(root)))


def folded(url: str) -> str:
    """As a file system that ignores case and the form of accents compares names."""
    return unicodedata.normalize("NFC", unquote(url)).lower()


def _stem(url: str) -> str:
    return folded(paths.stem(url))


def _stem_of_file(url: str) -> str:
    """Less an extension of any type."""
    stem = paths.stem(url)
    return folded(os.path.splitext(url)[0] if stem == url else stem)


def _of_same_type(url: str, others: list[str]) -> list[str]:
    """A page may stand in for a page and an image for an image, but no style sheet for a script."""

    def type_of(address: str) -> str:
        extension = "" if paths.is_page(address) else os.path.splitext(address)[1].lower()
        return "image" if extension in _IMAGE_EXTENSIONS else extension

    return [other for other in others if type_of(other) == type_of(url)]


def _index(urls: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for url in sorted(urls):
        index[key(url)].append(url)
    return index
