"""Which source file each page of a site was built from, judged by paths and content alone."""

import operator
import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.extract import formats
from linkdb.extract.model import Unreadable
from linkdb.extract.source_text import SourceText
from linkdb.fix import paths
from linkdb.fix.generated import as_generated
from linkdb.fix.site import list_files
from linkdb.fix.written import Written
from linkdb.store import reader

_PAGE = "select title, h1, lang from pages where url = ?"
_SITE_NAME = re.compile(r" [-|–—·:»]+ [^|–—·»]*$")
_LINKS = "select distinct href, text from links where page = ?"
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*?\n(.*?)\n\1", re.S)
_FIELD = re.compile(r"""^(title|slug|url|permalink|id) ?[:=] *(["']?)(.+?)\2[ \r]*$""", re.M)
_HEADING = re.compile(r"^# +(.+?)(?: *\{.*\})?[ \r]*$|^(\S.*)\n[-=~#*^]{3,}[ \r]*$|<h1[^>]*>([^<]+)", re.M)
_ORDER_OR_DATE = re.compile(r"^(?:\d{4}-\d\d-\d\d|\d+)[-_. ]+(?=\D)|^version-")
_LANGUAGE_SUFFIX = re.compile(r"\.[a-z]{2}(?:-[a-z]{2,4})?(?=\.\w+$)", re.I)
_HEAD_BYTES = 4096
_FILES_KEPT = 512
_MAX_CANDIDATES = 60
"""Content is compared for this many files at most: those whose paths fit best."""


class _Source(NamedTuple):
    file: str
    segments: tuple[str, ...]
    """Of the address that its page is likely to have."""
    title: str
    words: frozenset[str]
    """Those of its path, among which may be a language or a version."""


class _PathFit(NamedTuple):
    """How well the path of a file fits that of a page. Greater is better."""

    ending: int
    """How many segments both end in."""
    shared_words: int
    is_in_language: bool
    brevity: int


class SourceFiles:
    """A file is named by its path within the folder of sources, with forward slashes."""

    def __init__(self, db: sqlite3.Connection, folder: str) -> None:
        self._folder = folder
        self._db = db
        self._facts = reader.facts(db)
        self.written_in = lru_cache(_FILES_KEPT)(self._written_in)
        self.source_of = lru_cache(None)(self._source_of)

    @cached_property
    def files(self) -> set[str]:
        """All of them, less the built site if that lies among them."""
        built = self.from_name(self._facts.folder or self._folder) + "/"
        return {file for file in list_files(self._folder) if not file.startswith(built)}

    def name_of(self, file: str) -> str:
        """Its path from the current folder, as reports show it."""
        return Path(os.path.relpath(Path(self._folder, file))).as_posix()

    def from_name(self, name: str) -> str:
        return Path(os.path.relpath(name, self._folder)).as_posix()

    def read(self, file: str, size: int = -1) -> bytes:
        """A file that cannot be read is taken to be empty."""
        with suppress(OSError), open(Path(self._folder, file), "rb") as stream:
            return stream.read(size)
        return b""

    def _written_in(self, file: str) -> list[Written]:
        with suppress(Unreadable):
            return as_generated(file, self.read(file))
        return []

    def segments_of(self, url: str) -> tuple[str, ...]:
        root, address = self._facts.root, url.partition("?")[0]
        return segments(unquote(address[len(root) :] if root and url.startswith(root) else urls.path(url)))

    def _source_of(self, page: str) -> str | None:
        """The file that fits best by its title, then by its links, then by its path."""
        row = self._db.execute(_PAGE, (page,)).fetchone()
        if row is None:
            return None
        title, h1, lang = row
        headings = {paths.letters(one) for one in (h1, title, _SITE_NAME.sub("", title or ""))} - {""}
        wanted = self.segments_of(page)
        keys = [("name", wanted[-1] if wanted else ""), *(("title", one) for one in headings)]
        fits = {one: _path_fit(one, wanted, lang or "") for key in keys for one in self._index.get(key, ())}
        shown = _features(self._db.execute(_LINKS, (page,))) if fits else set()
        scores: dict[str, tuple[tuple[int, int], _PathFit, _Source]] = {}
        for source in sorted(fits, key=lambda source: (fits[source], source))[-_MAX_CANDIDATES:]:
            own = _features((one.href, one.text) for one in self.written_in(source.file) if one.is_rendered)
            shared, missing = len(own & shown), len(own - shown)
            has_title, has_name = source.title in headings, source.segments[-1:] == wanted[-1:]
            has_path = has_name and fits[source].ending == min(len(source.segments), len(wanted))
            if missing < shared + 2 * (has_path or (has_title and has_name)):
                scores[source.file] = (has_title, shared - missing), fits[source], source
        ranked = sorted(scores.values(), reverse=True)
        if not ranked:
            return None
        content, fit, best = ranked[0]
        copies = [source for other_content, _, source in ranked[1:] if other_content == content]
        if copies and (fit == ranked[1][1] or self._is_mistakable(page, best, copies)):
            return None
        return best.file

    def _is_mistakable(self, page: str, best: _Source, copies: list[_Source]) -> bool:
        """Whether a copy of the best file must be the source of a page whose path does not say so.

        Versioned documentation is like that: `docs/a.md` is at /docs/next/a, and `v2/a.md` at /docs/a.
        """
        wanted = self.segments_of(page)
        others = [set(other) for other in self._pages_by_name[wanted[-1:]] if other != wanted]
        marks = [copy.words - best.words for copy in copies]
        return any(all(mark.isdisjoint(other) for other in others) for mark in marks) and any(
            all(mark.isdisjoint(other) for mark in marks) for other in others
        )

    @cached_property
    def _pages_by_name(self) -> dict[tuple[str, ...], set[tuple[str, ...]]]:
        index = defaultdict(set)
        for (url,) in self._db.execute("select url from pages"):
            path = self.segments_of(url)
            index[path[-1:]].add(path)
        return index

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[_Source]]:
        index = defaultdict(list)
        for file in self.files:
            if formats.type_of_source(file) not in (None, formats.SCANNED_TEXT):
                for source in _describe(file, SourceText(self.read(file, _HEAD_BYTES)).text):
                    index["name", source.segments[-1] if source.segments else ""].append(source)
                    index["title", source.title].append(source)
                    if source.segments and not segments(_LANGUAGE_SUFFIX.sub("", os.path.basename(file))):
                        index["name", ""].append(source)  # The site's front page may lie in a subfolder.
        return index


def segments(path: str) -> tuple[str, ...]:
    """A path as generators and their sources agree on it: `02_Set up/index.md` is `set-up/`."""
    parts = (_ORDER_OR_DATE.sub("", part) for part in paths.stem(path).lower().split("/"))
    return tuple(filter(None, map(paths.letters, parts)))


def _path_fit(source: _Source, wanted: tuple[str, ...], lang: str) -> _PathFit:
    ending = sum(takewhile(bool, map(operator.eq, reversed(source.segments), reversed(wanted))))
    is_in_language = not source.words.isdisjoint({paths.letters(lang), lang.lower().partition("-")[0]})
    return _PathFit(ending, len(source.words.intersection(wanted)), is_in_language, -len(source.words))


def _features(links: Iterable[tuple[str, str | None]]) -> set[tuple[str, str]]:
    """What generators mostly keep of a link: its text, with its fragment and with its file's name."""
    features = set()
    for href, text in links:
        path, _, fragment = href.partition("#")
        label = paths.letters(text)
        features |= {(label, ""), (label, "#" + unquote(fragment)), (label, paths.letters(paths.name(path)))}
    return features


def _describe(file: str, head: str) -> Iterator[_Source]:
    """The file under its own path, and under any address that its front matter gives it."""
    front_matter = _FRONT_MATTER.match(head)
    fields = {name: value for name, _, value in _FIELD.findall(front_matter[2] if front_matter else "")}
    heading = _HEADING.search(head, front_matter.end() if front_matter else 0)
    title = paths.letters(fields.pop("title", None) or (heading and heading[heading.lastindex or 0]))
    own = segments(_LANGUAGE_SUFFIX.sub("", file))
    words = frozenset([*own, *paths.words(paths.stem(file)), *segments(paths.stem(file).replace(".", "/"))])
    yield _Source(file, own, title, words)
    for address in fields.values():
        start = () if address.startswith("/") else own[:-1]
        yield _Source(file, start + segments(address), title, words)
