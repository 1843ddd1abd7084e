"""One visit: decides what to take from a URL, asks the client for it, and reviews what came."""

from functools import lru_cache

from linkdb.client.client import Client
from linkdb.client.query import Query, Result, Take
from linkdb.client.redirects import Hop
from linkdb.crawler.limits import Limits
from linkdb.crawler.recorder import Recorder
from linkdb.crawler.scope import Scope
from linkdb.crawler.session import SessionWatch
from linkdb.crawler.soft404 import Landing, Soft404s
from linkdb.crawler.traps import Traps
from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Kind, Role
from linkdb.settings.options import Settings
from linkdb.store.codes import Need, Start
from linkdb.store.records import Answer, Entry

_NAMES_ITSELF = ("canonical", "alternate", "shortlink")


@lru_cache(1024)
def _take_for(need: Need, *, internal: bool, is_page: bool, may_read: bool, wants_text: bool) -> Take:
    take = Take.ANCHORS if need & Need.ANCHORS else Take.NOTHING
    if not internal:
        return take
    if need & Need.SHEET:
        take |= Take.SHEET
    if need & Need.FILE:
        take |= Take.MARKUP
    if is_page:
        take |= Take.SHEET | (Take.PAGE if may_read else Take.TYPE)
    return take | Take.ANCHORS | Take.TEXT if wants_text else take


class Visitor:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        limits: Limits,
        client: Client,
        recorder: Recorder,
        traps: Traps,
    ) -> None:
        self._checks_fragments = settings.fragments
        self._scope = scope
        self._limits = limits
        self._client = client
        self._recorder = recorder
        self._traps = traps
        self._soft_404s = Soft404s(self.land, scope.front_pages)
        self.session = SessionWatch(scope.credentials, self.land)

    async def visit(self, entry: Entry) -> None:
        scope, url, need = self._scope, entry.url, entry.need
        if twin := scope.twin(url):
            self._recorder.record_twin(entry, twin)
            return
        is_live = entry.internal and not scope.local
        may_be_trap = is_live and not (entry.start or entry.have or entry.last_try or scope.is_allowed(url))
        if may_be_trap and (cause := self._traps.refusal(url)):
            self._recorder.record(entry, need, [Hop(url, Result(Answer(error="trap", detail=cause)))])
            return
        may_read = self._limits.may_read(entry)
        may_be_missing = is_live and Need.PAGE in need and await self._soft_404s.wants_text(url)

        def take_for(hop: str, need: Need) -> Take:
            is_page = self._is_page(hop, need)
            reads = is_page and may_read and not scope.is_no_read(hop)
            wants_text = may_be_missing or (reads and is_live and self._traps.wants_text(hop))
            internal = entry.internal if hop == url else scope.is_internal(hop)
            return _take_for(need, internal=internal, is_page=is_page, may_read=reads, wants_text=wants_text)

        def next_hop(hop: str, redirect: Answer) -> Take | str:
            nonlocal need
            if redirect.fragment and self._checks_fragments:
                need |= Need.ANCHORS
            return scope.refusal(hop) or take_for(hop, need)

        query = Query(
            url, take_for(url, need), last_try=entry.last_try, is_target=Start.TARGET in entry.start
        )
        hops = await self._client.follow(query, next_hop)
        if Need.PAGE in need and not scope.is_local(url):
            hops = await self._mark_soft_404(hops)
        last = hops[-1]
        is_page = (
            last.result.answer.succeeded and last.result.answer.is_html and self._is_page(last.url, need)
        )
        if is_page:
            hops[-1] = last._replace(result=self.review(last.url, last.result, is_start=Need.START in need))
        held_back = is_page and not may_read and not scope.is_no_read(last.url)
        self._recorder.record(entry, need, hops, held_back=held_back)
        await self.session.observe(hops)

    def review(self, url: str, result: Result, *, is_start: bool) -> Result:
        """A page in scope, less any links that are not to be checked."""
        scope, answer, content = self._scope, result.answer, result.content
        if scope.is_no_read(url) and not (content and content.kind == "page"):
            return result._replace(answer=answer._replace(body_error="no-read", detail=None))
        if content is None or content.kind != "page":
            return result
        if scope.local:
            return (
                result._replace(content=_as_error_page(content)) if scope.local.is_error_page(url) else result
            )
        reason = self._traps.review(url, content, is_start=is_start)
        if reason is None or scope.is_allowed(url):
            return result
        return Result(answer._replace(body_error=reason), content._replace(kind="anchors", links=()))

    async def land(self, url: str) -> Landing:
        """Follow a URL to its end, outside the frontier. Nothing is recorded."""
        take = Take.TEXT | (Take.PAGE if self._scope.is_internal(url) else Take.ANCHORS)

        def next_hop(hop: str, _: Answer) -> Take | str:
            return self._scope.refusal(hop) or take

        if self._scope.exclusion(url):
            return Landing([url], None, None)
        hops = await self._client.follow(Query(url, take, last_try=True), next_hop, to_the_end=True)
        answer = hops[-1].result.answer
        return Landing(
            [hop.url for hop in hops], None if answer.error else answer.status, hops[-1].result.content
        )

    def _is_page(self, url: str, need: Need) -> bool:
        """Whether an HTML page here is in scope."""
        if Need.PAGE not in need:
            return False
        return self._scope.is_internal(url) if Need.START in need else self._scope.is_in_section(url)

    async def _mark_soft_404(self, hops: list[Hop]) -> list[Hop]:
        """The chain, cut at the hop that is its host's way to say that a page is missing."""
        for at, (url, result, private) in enumerate(hops):
            answer, internal, cause = result.answer, self._scope.is_internal(url), None
            if (target := answer.leads_to) and not self._scope.is_local(url):
                cause = await self._soft_404s.check_redirect(url, target, internal=internal)
            elif internal and answer.succeeded and result.content and answer.is_html:
                cause = await self._soft_404s.check_page(url, result.content)
            if cause:
                missing = Result(
                    answer._replace(error="soft-404", detail=cause), _as_soft_404(result.content)
                )
                return [*hops[:at], Hop(url, missing, private)]
        return hops


def _as_error_page(content: Content) -> Content:
    """A host sends this page for any missing address, so it has no address of its own, and may be empty."""

    def names_itself(kind: Kind) -> bool:
        is_og_url = kind.tag == "meta" and kind.role == "resource" and not kind.needs_file
        return is_og_url or (kind.tag == "link" and kind.role == "page" and kind.rel in _NAMES_ITSELF)

    links = [_in_role(rows, "not-a-resource") if names_itself(rows.kind) else rows for rows in content.links]
    facts = content.facts and content.facts._replace(indexable=False)
    return content._replace(links=links, shell=False, facts=facts)


def _as_soft_404(content: Content | None) -> Content | None:
    """Its links are recorded, but nothing is requested for their sake."""
    if content is None or content.kind != "page":
        return None
    links = [_in_role(rows, "unfollowed") for rows in content.links]
    return Content("soft-404", content.size, links=links, title=content.title)


def _in_role(rows: LinkRows, role: Role) -> LinkRows:
    return rows._replace(kind=rows.kind._replace(role=role))
