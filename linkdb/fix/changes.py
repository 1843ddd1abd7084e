"""Suggestions from what has changed since an earlier crawl: pages, files and anchors that moved."""

import sqlite3
from collections import defaultdict
from functools import cached_property, lru_cache
from urllib.parse import unquote

from linkdb import rebase
from linkdb.fix import paths, suggestion
from linkdb.fix.moves import Successor, moved_pages, unique_anchors
from linkdb.fix.site import Site, anchors_of
from linkdb.fix.spelling import nearest_anchors, respellings
from linkdb.fix.suggestion import choose
from linkdb.store import reader, repairs
from linkdb.store.repairs import Suggestion, Suggestions

_LINKS_TO = "select distinct page, href, text from links where url = ?"
_WORKING_LINKS = """
    select distinct href, text, final_url from links
    where page = ? and is_internal and status between 200 and 299
"""
_WORKING_FILE = "select bytes from urls where url = ? and status between 200 and 299"
_PAGE_BEHIND = """
    select coalesce(final.file, final.url)
    from urls asked cross join urls final on final.url = asked.final_url
    where asked.url = ? and (asked.verdict = 'ok' or asked.reason = 'permanent')
"""
_CONTENT_HASH = "select content_hash from pages where url = ?"
_PAGES_KEPT = 4096


class Changes:
    """URLs are those of the new crawl, unless they are called old."""

    def __init__(self, old: sqlite3.Connection, site: Site) -> None:
        self._old = old
        self._site = site
        old_facts = reader.facts(old)
        self._to_new = rebase.between(old_facts, site.facts).url
        self._to_old = rebase.between(site.facts, old_facts).url
        self._old_links = lru_cache(_PAGES_KEPT)(self._read_old_links)

    def used_to_work(self, url: str) -> bool:
        return self._old.execute(_WORKING_FILE, (self._to_old(url),)).fetchone() is not None

    def earlier_suggestion(self, url: str, fragment: str | None) -> Suggestion | None:
        """A move is seen only by the first crawl after it. Later ones keep it while its target is there."""
        row = self._old_suggestions.get((self._to_old(url), fragment))
        if row is None or row.grounds not in suggestion.FROM_EARLIER_CRAWL:
            return None
        target, _, anchor = self._to_new(row.url).partition("#")
        if not self._site.has(target.partition("?")[0]):
            return None
        if anchor and unquote(anchor) not in anchors_of(self._site.db, target):
            return None
        alternatives = tuple(map(self._to_new, row.alternatives))
        return Suggestion(self._to_new(row.url), row.grounds, row.sure, alternatives)

    def moved_address(self, url: str) -> Suggestion | None:
        """Where the links to a dead address used to lead, if that is still on the site."""
        direct = self._moved(url)
        meant = {self._meant_by(*link) or direct for link in self._site.db.execute(_LINKS_TO, (url,))}
        known = sorted(one for one in meant or [direct] if one)
        if not known:
            return None
        sure = None not in meant and all(one.sure for one in known)
        return choose(list(dict.fromkeys(one.url for one in known)), known[0].grounds, sure=sure)

    def moved_anchor(self, url: str, page: str, anchor: str, anchors: list[str]) -> Suggestion | None:
        """`anchor` is not among the `anchors` of `page`, which links reach by `url`."""
        old_page = self._old_url(page)
        before = set(anchors_of(self._old, old_page))
        if anchor not in before:
            return None
        gone, added = sorted(before.difference(anchors)), sorted(set(anchors) - before)
        respelt, elsewhere = respellings(anchor, added), self._new_home(anchor)
        if respelt:
            # Of two anchors that went, only the closer one can have become the new one.
            sure = respellings(respelt[0], gone) == [anchor]
        elif elsewhere:
            # Generators number anchors, such as `id3`, so the same number need not be the same place.
            sure = anchor in self._old_anchor_pages and not anchor[-1].isdigit()
        else:
            # While the page's text is the same no section has gone, so less likeness will do.
            respelt = added if len(gone) == len(added) == 1 else nearest_anchors(anchor, added)
            is_mutual = respelt and (len(gone) == 1 or nearest_anchors(respelt[0], gone) == [anchor])
            sure = bool(is_mutual) and self._has_same_text(old_page, page)
        places = [(url, name) for name in respelt] + ([(elsewhere, anchor)] if elsewhere else [])
        candidates = [f"{address}#{paths.as_fragment(name)}" for address, name in places]
        return choose(candidates, suggestion.ANCHOR_MOVED, sure=sure)

    @cached_property
    def _old_suggestions(self) -> Suggestions:
        return repairs.read_suggestions(self._old)

    @cached_property
    def _successors(self) -> dict[str, Successor]:
        return {self._to_new(old): new for old, new in moved_pages(self._old, self._site.db).items()}

    @cached_property
    def _predecessors(self) -> dict[str, Successor]:
        return {new.url: Successor(self._to_old(url), new.sure) for url, new in self._successors.items()}

    def _old_url(self, page: str) -> str:
        predecessor = self._predecessors.get(page)
        return predecessor.url if predecessor else self._to_old(page)

    def _moved(self, url: str) -> Suggestion | None:
        """The page or file that used to be at this address."""
        address, mark, query = url.partition("?")
        aliases = (address, paths.without_index(address), address + "/", address + ".html")
        for alias in (*aliases, self._page_behind(address)):
            if successor := self._successors.get(url) or self._successors.get(alias):
                query = "" if url in self._successors or "?" in successor.url else mark + query
                return Suggestion(successor.url + query, suggestion.PAGE_MOVED, successor.sure)
        old_file = self._old.execute(_WORKING_FILE, (self._to_old(url),)).fetchone()
        if old_file is None or paths.stem(address) != address:
            return None
        added = [one for one in self._site.with_same_name(address) if not self.used_to_work(one)]
        sure = len(added) == 1 and old_file[0] is not None and old_file[0] == self._site.size_of(added[0])
        return choose([one + mark + query for one in added], suggestion.FILE_MOVED, sure=sure)

    def _page_behind(self, url: str) -> str:
        """The page that this address led to, by a redirect or as another spelling of its file's name."""
        (place,) = self._old.execute(_PAGE_BEHIND, (self._to_old(url),)).fetchone() or (None,)
        return self._to_new(self._old_pages.get(place, place)) if place else url

    @cached_property
    def _old_pages(self) -> dict[str, str]:
        """By their files."""
        return dict(self._old.execute("select file, url from pages where file is not null"))

    def _meant_by(self, page: str, href: str, text: str | None) -> Suggestion | None:
        """Where one link led in the earlier crawl, if its address no longer says so.

        A relative link changes its meaning when its page moves. And a generator that cannot find
        the `setup.md` of a link leaves that name in the page, where it used to put the page's URL.
        """
        predecessor = self._predecessors.get(page)
        address = href.partition("#")[0]
        path = address.partition("?")[0]
        if predecessor is None and (self._site.facts.is_source or not paths.is_document(path)):
            return None
        links = self._old_links(self._old_url(page))
        targets = links.get(("href", address), set())
        if not targets:
            same_text = links.get(("text", text), set())
            targets = {url for url in same_text if paths.name(url) == paths.name(path)}
            if not targets and paths.is_document(path):
                is_unnamed = paths.name(path) in ("", ".", "..")
                targets = {url for url in same_text if is_unnamed or url in self._successors}
        if len(targets) > 1 and predecessor is None:
            targets = {url for url in targets if url in self._successors}  # The others would still work.
        if len(targets) != 1:
            return None
        (target,) = targets
        address = target.partition("?")[0]
        if self._site.has(address) or self._site.has(self._page_behind(address)):
            return predecessor and Suggestion(target, suggestion.LINKING_PAGE_MOVED, predecessor.sure)
        found = self._moved(target)
        return found and found._replace(sure=found.sure and (predecessor is None or predecessor.sure))

    def _read_old_links(self, old_page: str) -> dict[tuple[str, str | None], set[str]]:
        targets = defaultdict(set)
        for href, text, final_url in self._old.execute(_WORKING_LINKS, (old_page,)):
            targets["href", href.partition("#")[0]].add(self._to_new(final_url))
            targets["text", text].add(self._to_new(final_url))
        return targets

    def _has_same_text(self, old_page: str, page: str) -> bool:
        before = self._old.execute(_CONTENT_HASH, (old_page,)).fetchone()
        return bool(
            before and before[0] and before == self._site.db.execute(_CONTENT_HASH, (page,)).fetchone()
        )

    def _new_home(self, anchor: str) -> str | None:
        """The one page that has this anchor now, if it did not have it before."""
        page = self._anchor_pages.get(anchor)
        return page if page and anchor not in anchors_of(self._old, self._old_url(page)) else None

    @cached_property
    def _anchor_pages(self) -> dict[str, str]:
        return unique_anchors(self._site.db)

    @cached_property
    def _old_anchor_pages(self) -> dict[str, str]:
        return unique_anchors(self._old)
