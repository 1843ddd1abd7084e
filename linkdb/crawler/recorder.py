"""Writes what a visit found, and passes needs on along its links and redirects."""

from collections.abc import Sequence
from functools import cache

import orjson

from linkdb import urls
from linkdb.client.redirects import Hop
from linkdb.crawler.frontier import Frontier
from linkdb.crawler.scope import Scope
from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Kind, Links, Parsed
from linkdb.extract.resolve import Resolver
from linkdb.store import lookups
from linkdb.store.codes import EVERYTHING, Need
from linkdb.store.documents import Documents, answer_id
from linkdb.store.records import Answer, Entry
from linkdb.store.writer import Writer
from linkdb.transport.local import LinkList

_NEED_OF_ROLE = {"page": Need.STATUS | Need.PAGE, "sheet": Need.STATUS | Need.SHEET, "resource": Need.STATUS}
_AS_PAGE = Need.PAGE | Need.START
_ONLY_FOR_THE_SITE = _AS_PAGE | Need.SHEET | Need.FILE
_TYPES_WITH_CONTENT = ("text/css", "image/svg+xml")
_LISTED = Kind(None, None, "resource")


@cache
def _needs_of(role: str, needs_file: bool) -> tuple[int, int]:
    """What a link of one kind needs of its URL: without a fragment, and with one."""
    if (need := _NEED_OF_ROLE.get(role)) is None:
        return 0, 0
    need |= Need.FILE if needs_file else Need.NOTHING
    return need.value, (need | Need.ANCHORS).value


class Recorder:
    def __init__(self, scope: Scope, writer: Writer, documents: Documents, frontier: Frontier) -> None:
        self._scope = scope
        self._writer = writer
        self._documents = documents
        self._frontier = frontier
        self.done, self.failed = lookups.answer_counts(writer.db)

    def record(self, entry: Entry, need: Need, hops: Sequence[Hop], *, held_back: bool = False) -> Entry:
        """An entry's own answer, then any private hops. Gives the entry of the URL that these lead to.

        `need` is what the visit set out to meet. With `held_back`, a limit kept it from reading a page.
        """
        documents, frontier = self._documents, self._frontier
        if entry.have:
            documents.forget_private_answers(entry.id)
        if held_back and not entry.permit:  # it waits for its turn, now that it is known to lead to a page
            entry.readable = True
            frontier.settle(entry, self._met(need, hops[-1]) & ~_AS_PAGE)
        else:
            frontier.settle(entry, self._met(need, hops[-1]))
        last = hops[-1].result.answer
        entry.redirect = last.leads_to and self._scope.stored_form(last.leads_to) + "#" * bool(last.fragment)
        following = frontier.pass_on(entry) if entry.redirect else None
        end = following.id if following else None
        for step, (url, result, _) in enumerate(hops):
            number = frontier.name(url) if step else entry.id
            after = answer_id(entry.id, step + 1) if step + 1 < len(hops) else end
            documents.save_answer(entry.id, step, number, after, result.answer)
            if result.content and documents.make_room(number, result.content):
                self._save(number, result.content, entry.depth or 0, result.answer.file)
        self.done += 1
        self.failed += not (last.succeeded or following) and last.at > 0 and last.error != "private-address"
        return following or entry

    def record_twin(self, entry: Entry, twin: str) -> None:
        self._frontier.settle(entry, EVERYTHING)
        entry.redirect = twin
        self._documents.save_answer(entry.id, 0, entry.id, self._frontier.pass_on(entry).id, Answer())

    def record_list(self, listing: LinkList, base: str) -> None:
        """A file of addresses becomes a document whose links are checked and not followed."""
        hrefs, lines, destinations = zip(*listing.links, strict=True) if listing.links else ((), (), ())
        links = Links(_LISTED, hrefs, [""] * len(hrefs), lines, [None] * len(hrefs))
        (rows,) = Resolver(keep_contacts=False).rows(base, Parsed([links]), sum(map(len, hrefs)))
        rows.hrefs[:] = map(self._scope.credentials.hide_in_text, rows.hrefs)
        number = self._frontier.name(listing.file)
        first_link = self._save(number, Content("list", 0, links=[rows]), 0, listing.file)
        by_line = {line: url for line, url in zip(lines, destinations, strict=True) if url}
        self._documents.save_destinations(
            (link, at, self._scope.stored_form(urls.normalise(by_line[place[0]]) or by_line[place[0]]))
            for link, places in enumerate(rows.places, first_link)
            for at, place in enumerate(orjson.loads(places))
            if place[0] in by_line
        )

    def _save(self, number: int, content: Content, depth: int, file: str | None) -> int:
        targets = [self._link(rows, depth + 1) for rows in content.links]
        return self._documents.save(number, content, targets, depth, file)

    def _link(self, rows: LinkRows, depth: int) -> list[int]:
        plain, with_fragment = _needs_of(rows.kind.role, rows.kind.needs_file)
        needs = [plain if fragments is None else with_fragment for fragments in rows.fragments]
        return self._frontier.link_all(rows.urls, needs, depth)

    def _met(self, need: Need, hop: Hop) -> Need:
        """The needs that a visit met, and those for which asking again could give no more."""
        answer, content = hop.result.answer, hop.result.content
        if not (answer.by_head and (answer.succeeded or answer.leads_to)):
            has_more = answer.succeeded and (answer.is_html or answer.content_type in _TYPES_WITH_CONTENT)
            was_read = (content and content.kind != "anchors") or answer.body_error not in (None, "no-read")
            if was_read or not has_more:
                return EVERYTHING
        if content:
            need |= Need.ANCHORS | Need.FILE
        if not self._scope.is_internal(hop.url):
            return need | _ONLY_FOR_THE_SITE
        return need if self._scope.is_in_section(hop.url) else need | Need.PAGE
