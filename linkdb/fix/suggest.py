"""Finds the URL that each finding of a crawl probably meant."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.fix import paths, suggestion
from linkdb.fix.changes import Changes
from linkdb.fix.redirects import follow_permanent
from linkdb.fix.site import Site, anchors_of, folded
from linkdb.fix.spelling import near_anchors
from linkdb.fix.suggestion import choose
from linkdb.store.repairs import Suggestion, Suggestions

_FINDINGS = "select url, fragment, verdict, reason, status, final_url, is_internal from findings"
_FRAGMENTS_LINKED = "select distinct fragment from links where url = ? and fragment != ''"
_LOCATIONS = "select location from hops where url = ? and instr(location, '#') order by step desc"
_NOT_FOUND = ("soft-404", "wrong-type", "missing-base-path")
"""Reasons that say that nothing is at the address, whatever the status."""
_PAGES_KEPT = 256
_MAX_SAME_NAME = 20
"""A name that more addresses have, such as `overview`, says nothing."""


class _Finding(NamedTuple):
    url: str
    fragment: str | None
    verdict: str
    reason: str
    status: int | None
    final_url: str | None
    is_internal: bool


class Suggester:
    def __init__(self, db: sqlite3.Connection, site: Site, changes: Callable[[], Changes | None]) -> None:
        """`changes` is called only for faults within the site, since opening a crawl takes time."""
        self._db = db
        self._site = site
        self._changes = changes
        self._anchors = lru_cache(_PAGES_KEPT)(lambda page: anchors_of(db, page))

    def suggestions(self) -> Suggestions:
        suggestions: Suggestions = {}
        for finding in map(_Finding._make, self._db.execute(_FINDINGS).fetchall()):
            if found := self._suggest(finding):
                suggestions[finding.url, finding.fragment] = found
                if finding.verdict == "broken" and finding.fragment is None:
                    for fragment, with_anchor in self._for_linked_fragments(finding.url, found):
                        suggestions[finding.url, fragment] = with_anchor
        return suggestions

    def _suggest(self, finding: _Finding) -> Suggestion | None:
        url, fragment, verdict, reason, status, final_url, is_internal = finding
        if reason == "permanent" and final_url:
            (location,) = self._db.execute(_LOCATIONS, (url,)).fetchone() or ("",)
            return follow_permanent(
                url, final_url + "".join(location.partition("#")[1:]), self._site.facts.root
            )
        if reason == "missing-fragment" and fragment:
            found = self._for_anchor(url, final_url or url, fragment, is_internal)
            return found and found._replace(sure=found.sure and verdict == "broken")
        if reason == "misspelt-scheme":
            return Suggestion(re.sub(r"^\w+:/*", "https://", url), suggestion.NEAR_SPELLING)
        if reason == "local-address":
            return self._for_local_address(url)
        if reason in _NOT_FOUND or status in (404, 410):
            return (
                self._for_dead_address(url, reason) if is_internal or reason == "missing-base-path" else None
            )
        return None

    def _for_linked_fragments(self, url: str, found: Suggestion) -> Iterator[tuple[str, Suggestion]]:
        """A link to a page that moved may also name an anchor that moved. No finding says so yet."""
        for (fragment,) in self._db.execute(_FRAGMENTS_LINKED, (url,)).fetchall():
            if unquote(fragment) not in self._anchors(found.url):
                anchor = self._for_anchor(found.url, found.url, fragment, is_internal=True)
                if not (anchor and anchor.sure) and (changes := self._changes()):
                    anchor = changes.earlier_suggestion(url, fragment)
                if anchor and anchor.sure and anchor.url.startswith(found.url + "#"):
                    yield fragment, found._replace(url=anchor.url, alternatives=())

    def _for_anchor(self, url: str, page: str, fragment: str, is_internal: bool) -> Suggestion | None:
        anchor, anchors = unquote(fragment.partition(":~:")[0]), self._anchors(page)

        def linked(names: list[str]) -> list[str]:
            return [f"{url}#{paths.as_fragment(name)}" for name in names]

        lowered = anchor.lower()
        if same_letters := [name for name in anchors if name.lower() == lowered]:
            return choose(linked(same_letters), suggestion.LETTER_CASE, sure=True)
        changes = self._changes() if is_internal else None
        moved = changes and (
            changes.moved_anchor(url, page, anchor, anchors) or changes.earlier_suggestion(url, fragment)
        )
        return moved or choose(linked(near_anchors(anchor, anchors)), suggestion.NEAR_SPELLING)

    def _for_dead_address(self, url: str, reason: str) -> Suggestion | None:
        changes = self._changes()
        moved = changes and (changes.moved_address(url) or changes.earlier_suggestion(url, None))
        if moved and moved.sure:
            return moved
        address, mark, query = url.partition("?")
        found = self._with_base_path(address, reason) or self._with_same_stem(address)
        if found and changes and found.grounds not in suggestion.SAME_ADDRESS and changes.used_to_work(url):
            found = found._replace(sure=False)  # The link was right, and what it named has been removed.
        if moved and not (found and found.sure):
            return moved
        found = found or self._with_same_name(address)
        found = found or choose(
            self._others(self._site.spelt_like(address), address), suggestion.NEAR_SPELLING
        )
        if found is None:
            return None
        alternatives = tuple(one + mark + query for one in found.alternatives)
        return found._replace(url=found.url + mark + query, alternatives=alternatives)

    def _with_base_path(self, url: str, reason: str) -> Suggestion | None:
        root = self._site.facts.root
        if root is None or url.startswith(root) or urls.site(url) != urls.site(root):
            return None
        meant = root + urls.path(url)[1:]
        works = reason == "missing-base-path" or self._site.has(meant)
        return Suggestion(meant, suggestion.MISSING_BASE_PATH, sure=True) if works else None

    def _with_same_stem(self, url: str) -> Suggestion | None:
        candidates = self._others(self._site.with_same_stem(url), url)
        plain = paths.without_index(folded(url)).rstrip("/")
        if same := [one for one in candidates if paths.without_index(folded(one)).rstrip("/") == plain]:
            return choose(same, _slight_difference(url, same[0]), sure=True)
        # A folder's page may be recorded without `.html`, though the host serves it by both addresses.
        if self._site.facts.folder and (
            same := [one for one in candidates if folded(one) + ".html" == plain]
        ):
            return choose(same, suggestion.LETTER_CASE, sure=True)
        if longer := [one for one in candidates if folded(os.path.splitext(one)[0]) == plain]:
            return choose(longer, suggestion.MISSING_EXTENSION, sure=True)
        # Among sources, `setup.html` may be meant for the site that is built from `setup.md`.
        sure = not self._site.facts.is_source and all(paths.is_page(one) for one in (url, *candidates))
        return choose(candidates, suggestion.WRONG_EXTENSION, sure=sure)

    def _with_same_name(self, url: str) -> Suggestion | None:
        candidates = self._site.with_same_name(url)
        if len(candidates) > _MAX_SAME_NAME:
            return None
        segments = set(url.split("/"))
        nearest_first = sorted(
            self._others(candidates, url), key=lambda one: len(segments ^ {*one.split("/")})
        )
        return choose(nearest_first, suggestion.SAME_NAME)

    def _for_local_address(self, url: str) -> Suggestion | None:
        root, path = self._site.facts.root, urls.path(url)
        places = dict.fromkeys([urls.origin(root) + path, root + path[1:]] if root else [])
        return choose([place for place in places if self._site.has(place)], suggestion.SAME_PATH)

    @staticmethod
    def _others(candidates: list[str], url: str) -> list[str]:
        return [one for one in candidates if one != url]


def _slight_difference(url: str, other: str) -> str:
    """The grounds for an address that differs only by its last slash, its index file or letter case."""
    if url.rstrip("/") == other.rstrip("/"):
        return suggestion.TRAILING_SLASH
    if paths.without_index(url).rstrip("/") == paths.without_index(other).rstrip("/"):
        return suggestion.INDEX_FILE
    return suggestion.LETTER_CASE
