"""Pairs the faulty links of a built page with the addresses written in its source file.

Sound links are paired too, so that none of their addresses is left over for a link of the theme.
"""

import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.fix import paths
from linkdb.fix.source_files import SourceFiles, segments
from linkdb.fix.written import Written
from linkdb.store import repairs
from linkdb.store.repairs import PageLink

_INCLUDE = re.compile(
    r"(?:include|import|--8<--|embed|readfile).{0,80}?(?<![\w./@-])([\w./@-]+\.(?:mdx?|rst|markdown))", re.I
)


class Place(NamedTuple):
    file: str
    written: Written


_Key = tuple[Callable[[PageLink], Hashable], Callable[[Place], Hashable]]
"""What a link and the address that it was built from have in common. A false key matches nothing."""


def locate_faults(db: sqlite3.Connection, folder: str) -> Iterator[tuple[PageLink, str, int, int]]:
    """Each faulty or redirected link that is written in the folder, with its file, line and column."""
    sources = SourceFiles(db, folder)
    locator = _Locator(db, sources)
    for page in repairs.pages_with_faults(db):
        for link, (file, written) in locator.locate(page).items():
            yield link, sources.name_of(file), written.line, written.column


class _Locator:
    def __init__(self, db: sqlite3.Connection, sources: SourceFiles) -> None:
        self._db = db
        self._sources = sources

    def locate(self, page: str) -> dict[PageLink, Place]:
        file = self._sources.source_of(page) or self._same_file(page)
        if file is None:
            return {}
        places = [
            Place(one, written)
            for one in (file, *self._included(file))
            for written in self._sources.written_in(one)
        ]
        if not places:
            return {}
        pairing = _Pairing(repairs.links_of(self._db, page), places)
        exact: list[_Key] = [
            (lambda link: unquote(link.href), lambda place: unquote(place.written.href)),
            (lambda link: (link.url, unquote(link.fragment or "")), lambda place: _as_url(page, place)),
        ]
        by_file: _Key = (self._file_of_link, self._file_of_place)
        by_name: _Key = (_name_of_link, _name_of_place)
        by_fragment: _Key = (lambda link: unquote(link.fragment or ""), _fragment_of_place)
        for key in (*exact, by_file, by_name, by_fragment):
            pairing.pair(key, by_text=True)
        for key in (*exact, by_file):
            pairing.pair(key, accept=lambda written: written.is_rendered or written.text is None)
        pairing.pair(by_name, accept=lambda written: written.is_rendered and not written.text)
        pairing.pair((_end_of_link, _role_target))
        return {link: place for link, place in pairing.paired() if link.is_faulty}

    def _same_file(self, url: str) -> str | None:
        """A style sheet is copied, not built."""
        name = unquote(posixpath.basename(urls.path(url)))
        same = self._by_name.get(name, []) if name.endswith(".css") else []
        return same[0] if len(same) == 1 else None

    def _included(self, file: str) -> Iterator[str]:
        """The files among the sources that this one names in an include or an import."""
        for path in dict.fromkeys(_INCLUDE.findall(self._sources.read(file).decode(errors="replace"))):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
            same_name = [one for one in self._by_name.get(posixpath.basename(path), []) if one != file]
            ending = "/" + path.removeprefix("@site").lstrip("./")
            found = (
                [beside] if beside in same_name else [one for one in same_name if f"/{one}".endswith(ending)]
            )
            if len(found) == 1:
                yield found[0]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for file in self._sources.files:
            index[posixpath.basename(file)].append(file)
        return index

    def _file_of_link(self, link: PageLink) -> Hashable:
        file = link.is_internal and self._sources.source_of(paths.without_index(link.final_url or link.url))
        return file and (paths.stem(file), unquote(link.fragment or ""))

    def _file_of_place(self, place: Place) -> Hashable:
        path, _, fragment = map(unquote, place.written.href.partition("#"))
        start = "" if path.startswith("/") else posixpath.dirname(place.file)
        file = posixpath.normpath(posixpath.join(start, path.lstrip("/"))) if path else place.file
        return paths.stem(file), fragment


class _Pairing:
    def __init__(self, links: Sequence[PageLink], places: Sequence[Place]) -> None:
        self._links = links
        self._free_places = dict(enumerate(places))
        self._place_of: dict[int, Place] = {}
        self._surplus: list[tuple[list[int], list[Place]]] = []
        self._free_links = dict(enumerate(links))

    def pair(self, key: _Key, *, by_text: bool = False, accept: Callable[[Written], bool] = bool) -> None:
        """Pair, in order, the links and places that have the same key and are not paired yet."""
        if not (self._free_places and any(link.is_faulty for link in self._free_links.values())):
            return
        link_key, place_key = key
        places: dict[Hashable, list[int]] = defaultdict(list)
        for number, place in self._free_places.items():
            if accept(place.written) and (value := place_key(place)):
                places[value, by_text and paths.letters(place.written.text)].append(number)
        links: dict[Hashable, list[int]] = defaultdict(list)
        for number, link in self._free_links.items() if places else ():
            links[link_key(link), by_text and paths.letters(link.text)].append(number)
        for value in places.keys() & links.keys():
            self._pair_group(links[value], [self._free_places.pop(number) for number in places[value]])

    def paired(self) -> Iterator[tuple[PageLink, Place]]:
        """Where the theme repeats a link of the text, the one among the text's other links is the text's."""
        settled = dict(self._place_of)
        for numbers, places in self._surplus:
            gaps = {n: min((abs(n - other) for other in settled), default=0) for n in numbers}
            nearest = sorted(numbers, key=gaps.__getitem__)
            if 2 * gaps[nearest[len(places) - 1]] < gaps[nearest[len(places)]]:
                self._place_of.update(zip(sorted(nearest[: len(places)]), places, strict=True))
        return ((self._links[number], place) for number, place in self._place_of.items())

    def _pair_group(self, numbers: list[int], places: list[Place]) -> None:
        for number in numbers:
            del self._free_links[number]
        rendered = [place for place in places if place.written.is_rendered]
        if len(places) > len(numbers) == len(rendered):
            places = rendered
        is_one_address = len({(place.file, place.written.start) for place in places}) == 1
        is_in_order = all(one.written.is_in_flow and one.file == places[0].file for one in places)
        if not (is_one_address or is_in_order):
            return
        if len(places) == len(numbers) or (is_one_address and len(places) > len(numbers)):
            self._place_of.update(zip(numbers, places, strict=False))
        elif len(places) == 1 and self._is_linked_image(numbers):
            self._place_of.update(dict.fromkeys(numbers, places[0]))
        elif len(places) < len(numbers) and any(self._links[number].is_faulty for number in numbers):
            self._surplus.append((numbers, places))

    def _is_linked_image(self, numbers: list[int]) -> bool:
        """Generators put a link to an image around the image."""
        return numbers[1:] == [numbers[0] + 1] and [self._links[one].tag for one in numbers] == ["a", "img"]


def _as_url(page: str, place: Place) -> Hashable:
    url, _, fragment = (urls.resolve(page, place.written.href) or "").partition("#")
    return url and (url, unquote(fragment))


def _name_of_link(link: PageLink) -> Hashable:
    # MyST writes an address that it cannot resolve after a `#`.
    address = link.href[1:] if link.href.startswith("#") and "." in link.href else link.href
    path, _, fragment = map(unquote, address.partition("#"))
    return link.is_internal and (segments(path if address != link.href else unquote(link.url))[-1:], fragment)


def _name_of_place(place: Place) -> Hashable:
    path, _, fragment = map(unquote, place.written.href.partition("#"))
    is_local = path and ":" not in path and not path.startswith("//")
    return is_local and (segments(posixpath.normpath(posixpath.join(place.file, "..", path)))[-1:], fragment)


def _fragment_of_place(place: Place) -> Hashable:
    return place.written.text and unquote(place.written.href.partition("#")[2])


def _end_of_link(link: PageLink) -> Hashable:
    return not link.is_internal and (link.text or "").endswith(paths.name(link.url)) and paths.name(link.url)


def _role_target(place: Place) -> Hashable:
    """A role such as :issue:`12` puts its text at the end of a URL."""
    return place.written.is_page_name and not place.written.text and place.written.href.lower()
