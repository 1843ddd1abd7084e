"""Writes what was found and what was answered, and passes needs on along links and redirects."""

from collections.abc import Sequence

from linkdb.engine.chains import Hop
from linkdb.engine.scope import Scope
from linkdb.settings.options import Settings
from linkdb.store import again
from linkdb.store.admission import admit
from linkdb.store.codes import ANCHORS, AS_START, EVERYTHING, PAGE, PRIVATE_HOPS, SHEET, STATUS, TARGET
from linkdb.store.documents import Documents
from linkdb.store.earlier import Earlier
from linkdb.store.frontier import Entry, Frontier
from linkdb.store.records import Answer
from linkdb.store.writer import Writer

_REMEMBERED_URLS = 250_000
_NEED_BITS = EVERYTHING.bit_length()


class Recorder:
    def __init__(self, settings: Settings, scope: Scope, writer: Writer, documents: Documents) -> None:
        self._settings = settings
        self._scope = scope
        self._writer = writer
        self.documents = documents
        self.frontier = Frontier(writer)
        self.earlier: Earlier | None = None
        self._linked: dict[int, int] = {}
        """URLs linked lately, by hash as in `Packer`: the id, shifted, and the needs already raised."""
        self._wanted = ~0 if settings.fragments else ~ANCHORS
        self.done = self.failed = 0

    def start(self, url: str, kind: int, need: int = STATUS | PAGE | AS_START) -> int:
        place = self._scope.place(url, listed=True, as_start=bool(need & AS_START))
        if kind == TARGET:
            place = place._replace(refusal=None)
        return self.frontier.want(place, need, 0, start=kind)

    def end_round(self) -> None:
        """Let in the URLs that a cap could have refused."""
        settings, scope = self._settings, self._scope
        self._place_links()
        for url, need, depth in admit(
            self._writer.db, settings.max_links, settings.max_variants, scope.series
        ):
            place = scope.place(url, listed=True, as_start=bool(need & AS_START))
            self.frontier.want(place._replace(counted=False), need, depth)

    def tie_up(self) -> bool:
        """When nothing is queued: queue what could only be known then. Whether there was anything."""
        if again.confirm_redirects(self._writer.db):
            self.frontier.load()
            return True
        return self.frontier.want_landings()

    def answer(self, entry: Entry, hops: Sequence[Hop], *, asked: bool = False) -> int:
        """An entry's own answer, then any private hops. Gives the id of the URL that these lead to.

        With `asked`, that URL has been requested already, whatever the scope says.
        """
        frontier = self.frontier
        if entry.answered:
            frontier.forget_private_hops(entry.id)
        number, url = entry.id, entry.id
        for step, hop in enumerate(hops[1:], 1):
            following = -(entry.id * PRIVATE_HOPS + step)
            frontier.save_answer(number, url, following, hops[step - 1].visit.answer)
            number, url = following, frontier.want(self._scope.place(hop.url), 0, 0, None)
        answer = hops[-1].visit.answer
        if target := answer.leads_to:
            location = self._scope.remap(target) + (f"#{answer.fragment}" if answer.fragment else "")
            following = self.pass_on(entry, location, asked=asked)
            frontier.save_answer(number, url, following, answer)
            return following
        frontier.save_answer(number, url, None, answer)
        self._arrive(entry, url, hops[-1])
        return url

    def _arrive(self, entry: Entry, url: int, hop: Hop) -> None:
        frontier = self.frontier
        answer, content, kept = hop.visit.answer, hop.visit.content, hop.visit.kept
        read = kept[1] if kept else content is not None and content.kind != "anchors"
        met, capped = EVERYTHING, False
        in_scope = (
            not read
            and entry.need & PAGE
            and self._scope.reads(hop.url, as_start=bool(entry.need & AS_START))
        )
        by_head = not (in_scope or entry.need & (ANCHORS | SHEET))
        if not answer.succeeded:
            self.failed += answer.at > 0 and answer.fault != "private-address"
        elif not read and (answer.is_html or answer.content_type == "text/css" or by_head):
            # There may be more to read here, should more come to be needed.
            met = entry.need | (ANCHORS if answer.unread else 0)
            capped = bool(answer.is_html and in_scope)
        frontier.settle(entry, met, capped=capped)
        if capped and entry.cap and url != entry.id:
            frontier.set_cap(url, entry.cap)
        if content:
            self.documents.place_addresses(self._link_as_written)
            self.documents.save(url, content, frontier.depth, answer.file)
        elif kept and self.earlier:
            self.earlier.copy(kept[0], url, frontier.depth, links=read)
        self.done += 1

    def twin(self, entry: Entry, twin: str) -> None:
        self.frontier.save_answer(entry.id, entry.id, self.pass_on(entry, twin, step=0), Answer())

    def pass_on(self, entry: Entry, location: str, *, asked: bool = False, step: int = 1) -> int:
        """Settle an entry whose answer points at `location`, and give the id of that URL."""
        hops = self.frontier.settle(entry, entry.need, capped=False) + step
        self.done += 1
        url, _, fragment = location.partition("#")
        need = entry.need | (ANCHORS if fragment else 0)
        need &= self._wanted if hops <= self._settings.max_redirects else 0
        place = self._scope.place(url, as_start=bool(need & AS_START))
        place = place._replace(counted=False, refusal=None if asked else place.refusal)
        return self.frontier.want(place, need, self.frontier.depth, hops)

    def commit(self) -> None:
        self._place_links()
        self.documents.flush()
        self._writer.commit()

    def _place_links(self) -> None:
        self.documents.place_addresses(self._link_as_written)
        if self.earlier:
            self.earlier.complete(self._link)

    def _link_as_written(self, url: str, need: int) -> int:
        return self._link(self._scope.remap(url) if self._settings.remap else url, need)

    def _link(self, url: str, need: int) -> int:
        need &= self._wanted
        known = self._linked.get(digest := hash(url), 0)
        if known and not need & ~known:
            return known >> _NEED_BITS
        number, raised = self.frontier.linked(url) or (0, 0)
        if not number or need & ~raised:
            number = self.frontier.want(self._scope.place(url), need, self.frontier.depth + 1)
        if len(self._linked) >= _REMEMBERED_URLS:
            self._linked.clear()
        self._linked[digest] = known | number << _NEED_BITS | (need | raised) & EVERYTHING
        return number
