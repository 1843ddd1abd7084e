"""The URLs that have been met, what is needed of each, and a queue for each host.

Needs only rise, and pass along redirects. The entries in use are held in memory, up to a bound, and are
written to the file in a batch with the pages that caused them. The rest wait in the file.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from sqlite3 import Connection

from linkdb import urls
from linkdb.client.sign_in import is_sign_in
from linkdb.crawler.limits import Limits
from linkdb.crawler.scope import Scope
from linkdb.settings.options import Settings
from linkdb.store import url_table
from linkdb.store.codes import EVERYTHING, Need, Start
from linkdb.store.documents import Documents
from linkdb.store.records import Answer, Entry
from linkdb.store.url_table import QueueKey
from linkdb.store.writer import Writer

MAX_ENTRIES_IN_MEMORY = 20_000
MAX_REMEMBERED_LINKS = 300_000
_ENTRIES_PER_LOAD = 1000
_NEED_BITS = EVERYTHING.bit_length()


@dataclass(slots=True)
class _Queue:
    heap: list[tuple[int, int, Entry]] = field(default_factory=list)
    """By depth, then in the order that the URLs were met."""
    has_more_in_file: bool = False


class Frontier:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        limits: Limits,
        writer: Writer,
        documents: Documents,
        on_queued: Callable[[str], None],
    ) -> None:
        """`on_queued` is told of each new URL of the site."""
        self._scope = scope
        self._limits = limits
        self._writer = writer
        self._documents = documents
        self._on_queued = on_queued
        self._max_redirects = settings.max_redirects
        self._possible_needs = EVERYTHING if settings.fragments else ~Need.ANCHORS
        self._last_id = url_table.last_id(writer.db)
        self._entries: dict[str, Entry] = {}
        """Those that are in a heap, being visited, or changed since the last flush."""
        self._in_use: set[int] = set()
        """The ids of those in a heap or being visited."""
        self._changed: dict[int, Entry] = {}
        self._queues: defaultdict[QueueKey, _Queue] = defaultdict(_Queue)
        self._links: dict[int, int] = {}
        """The id of each URL seen lately, shifted, and the needs that links have raised.

        It is keyed by hash, to hold no strings. The chance that two of so few share 64 bits is negligible.
        """
        self._remembers_all = self._last_id == 0
        """Whether a URL that is not in `_links` is new, so that the file need not be asked."""
        self.woken: set[QueueKey] = set()
        """The queues with new entries. The scheduler empties it."""
        self.waiting = 0
        """How many entries are queued or parked."""
        self._load_queues()

    def link_all(self, targets: Sequence[str], needs: Sequence[int], depth: int) -> list[int]:
        """The ids of the URLs that a document links to. This is the hot path: most are known already."""
        ids, links = [], self._links
        for url, need in zip(targets, needs, strict=True):
            known = links.get(hash(url), 0)
            ids.append(known >> _NEED_BITS if known and not need & ~known else self._link(url, need, depth))
        return ids

    def _link(self, url: str, need: int, depth: int) -> int:
        entry = self.want(self._scope.stored_form(url), Need(need), depth)
        # The same text may also be the name of another entry, so only the needs are kept.
        raised = self._links.get(hash(url), 0) & EVERYTHING.value
        self._remember(url, entry.id << _NEED_BITS | need | raised)
        return entry.id

    def _remember(self, url: str, known: int) -> None:
        if len(self._links) >= MAX_REMEMBERED_LINKS:
            self._links.clear()
            self._remembers_all = False
        self._links[hash(url)] = known

    def want(self, url: str, need: Need, depth: int, hops: int | None = 0, start: Start = Start.NO) -> Entry:
        """Raise what is needed of a URL. `hops` is the number of redirects since a link or a start page."""
        entry = self._find(url) or self._add(url)
        before = entry.need, entry.hops, entry.depth
        need &= self._possible_needs
        if need and not entry.need:
            self._admit(entry, start)
        entry.start |= start
        entry.need |= need
        if Need.PAGE in need and (entry.depth is None or depth < entry.depth):
            entry.depth = depth
        if Need.START in need and entry.internal:
            entry.readable = True
        if hops is not None and (entry.hops is None or hops < entry.hops):
            entry.hops = hops
        if need and (hops or start is Start.TARGET) and entry.have != EVERYTHING:
            entry.admitted = True  # --max-links refuses no target, and cuts no redirect short
        self._update(entry)
        if entry.redirect and (entry.need, entry.hops, entry.depth) != before:
            self.pass_on(entry)
        return entry

    def pass_on(self, entry: Entry) -> Entry:
        """Hand an entry's needs on to the URL that it redirects to, and give that one's entry."""
        assert entry.redirect
        url, mark, _ = entry.redirect.partition("#")
        hops = (entry.hops or 0) + (url != self._scope.twin(entry.url))  # a twin is no redirect
        need = entry.need | Need.ANCHORS if mark else entry.need
        if self._scope.local:  # each file is read under one address alone
            need &= ~Need.START
        return self.want(url, need if hops <= self._max_redirects else Need.NOTHING, entry.depth or 0, hops)

    def name(self, text: str) -> int:
        """An id for what is only named and never requested: a private hop, or a list of addresses."""
        return self.want(text, Need.NOTHING, 0, None).id

    def take(self, key: QueueKey) -> Entry | None:
        """The next entry of a queue. Give it back to `release` once it has been visited."""
        queue = self._queues[key]
        while queue.heap or (queue.has_more_in_file and self._refill(key, queue)):
            entry = heapq.heappop(queue.heap)[2]
            if entry.state == "queued" and self._state_of(entry) == "queued":
                return entry
            self.release(entry)
        del self._queues[key]
        return None

    def release(self, entry: Entry) -> None:
        """It is queued again if more has come to be needed of it."""
        self._in_use.discard(entry.id)
        self._update(entry)

    def settle(self, entry: Entry, met: Need) -> None:
        entry.have |= met
        self._update(entry)

    def size(self, key: QueueKey) -> int:
        """At least how many entries a queue has."""
        queue = self._queues.get(key)
        return len(queue.heap) + queue.has_more_in_file if queue else 0

    def flush(self) -> None:
        url_table.save(self._writer.db, self._changed.values())
        self._documents.flush()
        for entry in self._changed.values():
            if entry.id not in self._in_use:
                del self._entries[entry.url]
        self._changed.clear()

    def flush_if_large(self) -> None:
        """For those who add very many URLs between two commits."""
        if len(self._changed) > MAX_ENTRIES_IN_MEMORY:
            self.flush()

    @contextmanager
    def in_file(self) -> Iterator[Connection]:
        """For SQL that reads or requeues entries: the file is up to date inside, and is heeded afterwards."""
        self.flush()
        changes = self._writer.db.total_changes
        yield self._writer.db
        if self._writer.db.total_changes != changes:
            self._documents.reload()
            self._load_queues()

    def _find(self, url: str) -> Entry | None:
        if entry := self._entries.get(url):
            return entry
        if self._remembers_all and hash(url) not in self._links:
            return None
        if entry := url_table.find(self._writer.db, url):
            self._entries[url] = self._changed[entry.id] = entry
        return entry

    def _add(self, url: str) -> Entry:
        scope, site = self._scope, urls.site(url)
        self._last_id += 1
        # An invalid URL is a fault in the site's own page.
        internal = scope.is_internal(url) or not urls.is_valid(url)
        loopback = not internal and scope.is_stray_loopback(url)
        entry = Entry(self._last_id, url, site, internal, is_sign_in(url), loopback, scope.is_in_section(url))
        self._entries[url] = self._changed[entry.id] = entry
        self._remember(url, entry.id << _NEED_BITS)
        return entry

    def _admit(self, entry: Entry, start: Start) -> None:
        """A URL is first needed: let it in, or record why it is never requested."""
        if refusal := None if start is Start.TARGET else self._scope.refusal(entry.url):
            self._documents.save_answer(entry.id, 0, entry.id, None, Answer(error=refusal))
            entry.have = EVERYTHING
            return
        entry.admitted = self._limits.max_links is None
        if entry.internal and not start:
            self._on_queued(entry.url)

    def _state_of(self, entry: Entry) -> str | None:
        if entry.need in entry.have:
            return None
        return "parked" if self._limits.must_wait(entry) else "queued"

    def _update(self, entry: Entry) -> None:
        state = self._state_of(entry)
        self.waiting += (state is not None) - (entry.state is not None)
        entry.state = state  # type: ignore[assignment]
        self._entries[entry.url] = self._changed[entry.id] = entry
        if state == "queued" and entry.id not in self._in_use:
            queue = self._queues[key := (entry.site, entry.internal)]
            self.woken.add(key)
            if queue.has_more_in_file or len(self._in_use) >= MAX_ENTRIES_IN_MEMORY:
                queue.has_more_in_file = True
            else:
                self._push(queue, entry)

    def _push(self, queue: _Queue, entry: Entry) -> None:
        self._in_use.add(entry.id)
        self._entries[entry.url] = entry
        heapq.heappush(queue.heap, (entry.depth or 0, entry.id, entry))

    def _refill(self, key: QueueKey, queue: _Queue) -> bool:
        self.flush()
        most = _ENTRIES_PER_LOAD
        while True:
            stored = url_table.queued(self._writer.db, key, most)
            for entry in stored:
                if entry.id not in self._in_use:
                    self._push(queue, entry)
            queue.has_more_in_file = len(stored) == most
            if queue.heap or not queue.has_more_in_file:
                self.woken.add(key)
                return bool(queue.heap)
            most *= 2  # all of those are being visited

    def _load_queues(self) -> None:
        self.waiting = url_table.count_waiting(self._writer.db)
        for key in url_table.queue_keys(self._writer.db):
            self._queues[key].has_more_in_file = True
            self.woken.add(key)
