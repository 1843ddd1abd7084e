"""Which page of a new crawl is the same page as one that an older crawl had at another address."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from linkdb import rebase
from linkdb.fix import paths
from linkdb.fix.spelling import respellings
from linkdb.store import reader

_MIN_SHARED_ANCHORS = 0.5
"""Of the anchors that either of two pages has to itself, the share that both must have."""
_ANCHORS_COMPARED = 50
_MIN_LENGTH_RATIO = 0.75
_ANCHORS_THAT_IDENTIFY = 3
"""With this many anchors of its own, a page is recognised under a new title."""


class Successor(NamedTuple):
    url: str
    sure: bool


class Page(NamedTuple):
    url: str
    title: str | None = None
    h1: str | None = None
    words: int | None = None
    content_hash: str | None = None
    title_is_unique: bool = False
    """Whether no other page of its crawl has this title and first heading."""
    anchors: frozenset[str] = frozenset()
    """Those that no other page of its crawl has, which leaves out the theme's."""


_KEYS: Sequence[Callable[[Page], Hashable]] = (
    lambda page: page.words and page.content_hash,
    lambda page: page.title and page.anchors and (page.title, page.anchors),
    lambda page: page.title and page.h1 and (page.title, page.h1),
    lambda page: page.title,
    lambda page: page.h1,
    lambda page: page.anchors,
    lambda page: page.title and (page.title, paths.name(page.url)),
    lambda page: page.anchors and paths.name(page.url),
)
"""What two versions of a page may have in common, best first. A false key matches nothing."""


def moved_pages(old: sqlite3.Connection, new: sqlite3.Connection) -> dict[str, Successor]:
    """The successor of each page of `old` that `new` has at another address, by its URL in `old`."""
    vanished, appeared = changed_pages(old, new)
    if not (vanished and appeared):
        return {}
    return match_pages(_describe(old, vanished), _describe(new, appeared))


def changed_pages(old: sqlite3.Connection, new: sqlite3.Connection) -> tuple[set[str], set[str]]:
    """The pages that only `old` has, and those that only `new` has, each by its URL in its own crawl."""
    move = rebase.between(reader.facts(old), reader.facts(new))
    before = {move.url(url): url for (url,) in old.execute("select url from pages")}
    after = {url for (url,) in new.execute("select url from pages")}
    # A page that this crawl only checked, or was told to leave alone, has not gone.
    still_there = "select 1 from urls where url = ? and verdict in ('ok', 'skipped')"
    vanished = {
        before[url] for url in before.keys() - after if not new.execute(still_there, (url,)).fetchone()
    }
    return vanished, after - before.keys()


def match_pages(vanished: Iterable[Page], appeared: Iterable[Page]) -> dict[str, Successor]:
    """Pair the pages that have a key to themselves. Pages that nothing tells apart stay unpaired."""
    old, new = set(vanished), set(appeared)
    copies = {text for side in (old, new) for text, same in _grouped(side, _KEYS[0]).items() if len(same) > 1}
    successors = {}
    for key in _KEYS:
        new_groups = _grouped(new, key)
        for value, group in _grouped(old, key).items():
            if len(group) == len(new_groups.get(value, ())) == 1:
                before, after = group[0], new_groups[value][0]
                sure = before.content_hash not in copies and _is_same_page(before, after)
                successors[before.url] = Successor(after.url, sure and after.content_hash not in copies)
                old.remove(before)
                new.remove(after)
    return successors


def _grouped(pages: Iterable[Page], key: Callable[[Page], Hashable]) -> dict[Hashable, list[Page]]:
    groups = defaultdict(list)
    for page in pages:
        if value := key(page):
            groups[value].append(page)
    return groups


def _is_same_page(old: Page, new: Page) -> bool:
    """The visible text includes the navigation, which changes as pages move, so it seldom settles this."""
    if old.words and old.content_hash and old.content_hash == new.content_hash:
        return True
    same = len(old.anchors & new.anchors)
    if same >= max(_ANCHORS_THAT_IDENTIFY, _MIN_SHARED_ANCHORS * len(old.anchors | new.anchors)):
        return True
    gone, added = sorted(old.anchors - new.anchors), sorted(new.anchors - old.anchors)
    shared = same + sum(
        bool(respellings(anchor, added[:_ANCHORS_COMPARED])) for anchor in gone[:_ANCHORS_COMPARED]
    )
    anchors_agree = shared >= _MIN_SHARED_ANCHORS * (len(old.anchors) + len(new.anchors) - shared)
    same_heading = (old.title and old.title == new.title) or (old.h1 and old.h1 == new.h1)
    if not (same_heading and anchors_agree):
        return False
    if old.words and new.words and min(old.words, new.words) < _MIN_LENGTH_RATIO * max(old.words, new.words):
        return False
    return shared > 0 or (old.title_is_unique and new.title_is_unique)


def unique_anchors(db: sqlite3.Connection) -> dict[str, str]:
    """The page of each anchor that only one page has."""
    return dict(db.execute("select name, min(page) from anchors group by name having count(*) = 1"))


def _describe(db: sqlite3.Connection, wanted: set[str]) -> Iterator[Page]:
    rows = db.execute("select url, title, h1, words, content_hash from pages").fetchall()
    headings = Counter((title, h1) for _, title, h1, _, _ in rows)
    own_anchors = defaultdict(set)
    for name, page in unique_anchors(db).items():
        if page in wanted:
            own_anchors[page].add(name)
    for url, title, h1, words, content_hash in rows:
        if url in wanted:
            is_unique = headings[title, h1] == 1
            yield Page(url, title, h1, words, content_hash, is_unique, frozenset(own_anchors[url]))
