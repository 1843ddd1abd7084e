"""Which source file each page of a site was built from, judged by paths and content alone."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.extract import formats
from linkdb.extract.model import Unreadable
from linkdb.extract.source_text import SourceText
from linkdb.fix import paths
from linkdb.fix.site import list_files
from linkdb.fix.written import Written, as_generated
from linkdb.store import reader

_PAGE = "select title, h1, lang from pages where url = ?"
_LINK_TEXTS = "select distinct text from links where page = ?"
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*?\n(.*?)\n\1", re.S)
_FIELD = re.compile(r"""^(title|slug|url|permalink|id) ?[:=] *(["']?)(.+?)\2[ \r]*$""", re.M)
_HEADING = re.compile(r"^# +(.+?)(?: *\{.*\})?[ \r]*$|^(\S.*)\n[-=~#*^]{3,}[ \r]*$|<h1[^>]*>([^<]+)", re.M)
_ORDER_OR_DATE = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d+)[-_. ]+(?=\D)|^version-")
_LANGUAGE_SUFFIX = re.compile(r"(.*)\.([a-z]{2}(?:-[a-z]{2,4})?)(\.\w+)$", re.I)
_HEAD_BYTES = 4096
_FILES_KEPT = 512
_MAX_CANDIDATES = 60
"""Content is compared for this many files at most: those whose paths fit best."""


class _Source(NamedTuple):
    file: str
    segments: tuple[str, ...]
    """Of the address that its page is likely to have."""
    language: str
    title: str


class SourceFiles:
    """A file is named by its path from the current folder, with forward slashes."""

    def __init__(self, db: sqlite3.Connection, folder: str) -> None:
        self.folder = os.path.relpath(folder).replace(os.sep, "/")
        self._db = db
        self._facts = reader.facts(db)
        self.written_in = lru_cache(_FILES_KEPT)(_written_in)
        self.source_of = lru_cache(None)(self._source_of)

    @cached_property
    def files(self) -> set[str]:
        """All of them, less the built site if that lies among them."""
        start = "" if self.folder == "." else self.folder + "/"
        files = [start + file for file in list_files(self.folder)]
        built = os.path.relpath(self._facts.folder or self.folder).replace(os.sep, "/") + "/"
        is_inside = built.startswith(start) and built not in (start, "./")
        return {file for file in files if not (is_inside and file.startswith(built))}

    def segments_of(self, url: str) -> tuple[str, ...]:
        root = self._facts.root
        return segments(unquote(url[len(root) :] if root and url.startswith(root) else urls.path(url)))

    def _source_of(self, page: str) -> str | None:
        """The one file that fits best. None if two fit equally, or if the page has too little of it."""
        row = self._db.execute(_PAGE, (page,)).fetchone()
        if row is None:
            return None
        title, h1, lang = row
        headings = {paths.letters(part) for part in (h1, title, *re.split(r" [-|–—·:»]+ ", title or ""))} - {
            ""
        }
        wanted = self.segments_of(page.partition("?")[0])
        keys = [("name", name) for name in wanted[-1:] or ("",)] + [("title", one) for one in headings]
        fits = {
            source: _path_fit(source, wanted, (lang or "").lower())
            for key in keys
            for source in self._index.get(key, ())
        }
        texts = {paths.letters(text) for (text,) in self._db.execute(_LINK_TEXTS, (page,))} if fits else set()
        scores: dict[str, tuple[int, ...]] = {}
        for source in sorted(fits, key=lambda source: (fits[source], source), reverse=True)[:_MAX_CANDIDATES]:
            own = {paths.letters(one.text) for one in self.written_in(source.file) if one.is_rendered} - {""}
            shared, missing = len(own & texts), len(own - texts)
            has_title, common = source.title in headings, fits[source][0]
            has_path = common == len(source.segments) or common == len(wanted) > 0
            if (has_title or has_path or (common and shared)) and missing <= shared + (has_title or has_path):
                score = (has_title + (common > 0 or has_path), -missing, *fits[source], shared)
                scores[source.file] = max(score, scores.get(source.file, score))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
        return best[0] if best and (len(best) == 1 or scores[best[0]] != scores[best[1]]) else None

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[_Source]]:
        index = defaultdict(list)
        for file in self.files:
            if formats.type_of_source(file) not in (None, formats.SCANNED_TEXT):
                for source in _describe(file, self.folder):
                    index["name", source.segments[-1] if source.segments else ""].append(source)
                    index["title", source.title].append(source)
                    if source.segments and paths.stem(os.path.basename(file)) == "":
                        index["name", ""].append(source)  # The site's front page may lie in a subfolder.
        return index


def segments(path: str) -> tuple[str, ...]:
    """A path as generators and their sources agree on it: `02_Set up/index.md` is `set-up/`."""
    parts = (_ORDER_OR_DATE.sub("", part) for part in paths.stem(path).lower().split("/"))
    return tuple(filter(None, map(paths.letters, parts)))


def _path_fit(source: _Source, wanted: tuple[str, ...], lang: str) -> tuple[int, int, bool, int]:
    """The segments that end both paths, those in common, the language, and then the shorter path."""
    pairs = zip(reversed(source.segments), reversed(wanted), strict=False)
    common = next((at for at, (one, other) in enumerate(pairs) if one != other), None)
    common = min(len(source.segments), len(wanted)) if common is None else common
    languages = {paths.letters(lang), lang.partition("-")[0]} - {""}
    named = {*source.segments, source.language}
    return common, len(named & {*wanted}), not named.isdisjoint(languages), -len(source.segments)


def _describe(file: str, folder: str) -> Iterator[_Source]:
    """The file under its own path, and under any address that its front matter gives it."""
    try:
        with open(file, "rb") as stream:
            head = SourceText(stream.read(_HEAD_BYTES)).text
    except OSError:
        return
    front_matter = _FRONT_MATTER.match(head)
    fields = {name: value for name, _, value in _FIELD.findall(front_matter[2] if front_matter else "")}
    heading = _HEADING.search(head, front_matter.end() if front_matter else 0)
    title = paths.letters(fields.pop("title", None) or (heading and heading[heading.lastindex or 0]))
    path, language = file.removeprefix(folder + "/"), ""
    if translation := _LANGUAGE_SUFFIX.match(path):
        path, language = translation[1] + translation[3], paths.letters(translation[2])
    yield _Source(file, segments(path), language, title)
    for address in fields.values():
        start = () if address.startswith("/") else segments(path)[:-1]
        yield _Source(file, start + segments(address), language, title)


def _written_in(file: str) -> list[Written]:
    try:
        return as_generated(file, Path(file).read_bytes())
    except (OSError, Unreadable):
        return []
