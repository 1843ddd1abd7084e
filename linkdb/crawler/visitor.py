"""One visit: decides what to take from a URL, asks the client for it, and reviews what came."""

from functools import lru_cache

from linkdb.client.client import Client
from linkdb.client.query import Query, Result, Take
from linkdb.client.redirects import Hop
from linkdb.crawler.error_pages import as_error_page, as_soft_404
from linkdb.crawler.limits import Limits
from linkdb.crawler.recorder import Recorder
from linkdb.crawler.scope import Scope
from linkdb.crawler.session import SessionWatch
from linkdb.crawler.soft404 import Landing, Soft404s
from linkdb.crawler.traps import Traps
from linkdb.settings.options import Settings
from linkdb.store.codes import Need, Start
from linkdb.store.records import Answer, Entry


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
        self.soft_404s = Soft404s(self.land, scope.front_pages)
        self.session = SessionWatch(scope.credentials, self.land)

    async def visit(self, entry: Entry) -> None:
        if twin := self._scope.twin(entry.url):
            self._recorder.record_twin(entry, twin)
            return
        if trap := self._trap_answer(entry):
            self._recorder.record(entry, entry.need, [Hop(entry.url, Result(trap))])
            return
        may_read = self._limits.may_read(entry)
        need, hops = await self._fetch(entry, may_read=may_read)
        if Need.PAGE in need and not self._scope.is_local(entry.url):
            hops = await self._mark_soft_404(hops)
        url, result, private = hops[-1]
        held_back = False
        if result.answer.succeeded and result.answer.is_html and self._is_page(url, need):
            hops[-1] = Hop(url, self.review(url, result, is_start=Need.START in need), private)
            held_back = not (may_read or self._scope.is_no_read(url))
        if held_back and entry.permit == "max-depth":
            self._traps.held_back(url, entry.depth or 0)
        self._recorder.record(entry, need, hops, held_back=held_back)
        await self.session.observe(hops)

    def _trap_answer(self, entry: Entry) -> Answer | None:
        """Only a link's first request to the live site can be refused as a trap."""
        scope, is_first_request = self._scope, not (entry.have or entry.last_try)
        if (
            scope.local
            or entry.start
            or not (entry.internal and is_first_request)
            or scope.is_allowed(entry.url)
        ):
            return None
        cause = self._traps.refusal(entry.url)
        return Answer(error="trap", detail=cause) if cause else None

    async def _fetch(self, entry: Entry, *, may_read: bool) -> tuple[Need, list[Hop]]:
        """Ask for what is needed now. More may come to be needed meanwhile, so this gives the need too."""
        scope, need = self._scope, entry.need
        is_live = entry.internal and not scope.local
        may_be_soft_404 = is_live and Need.PAGE in need and await self.soft_404s.wants_text(entry.url)

        def take_for(url: str) -> Take:
            is_page = self._is_page(url, need)
            reads = is_page and may_read and not scope.is_no_read(url)
            wants_text = may_be_soft_404 or (reads and is_live and self._traps.wants_text(url))
            internal = scope.is_internal(url)
            return _take_for(need, internal=internal, is_page=is_page, may_read=reads, wants_text=wants_text)

        def next_hop(url: str, redirect: Answer) -> Take | str:
            nonlocal need
            if redirect.fragment and self._checks_fragments:
                need |= Need.ANCHORS
            return scope.refusal(url) or take_for(url)

        is_target = Start.TARGET in entry.start
        query = Query(entry.url, take_for(entry.url), last_try=entry.last_try, is_target=is_target)
        hops = await self._client.follow(query, next_hop)
        return need, hops

    def review(self, url: str, result: Result, *, is_start: bool) -> Result:
        """A page in scope, less any links that are not to be checked."""
        scope, answer, content = self._scope, result.answer, result.content
        if scope.is_no_read(url) and not (content and content.kind == "page"):
            return result._replace(answer=answer._replace(body_error="no-read", detail=None))
        if content is None or content.kind != "page":
            return result
        if scope.local and scope.local.is_error_page(url):
            return result._replace(content=as_error_page(content))
        if scope.local:
            return result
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
                cause = await self.soft_404s.check_redirect(url, target, internal=internal)
            elif internal and answer.succeeded and result.content and answer.is_html:
                cause = await self.soft_404s.check_page(url, result.content)
            if cause:
                missing = Result(answer._replace(error="soft-404", detail=cause), as_soft_404(result.content))
                return [*hops[:at], Hop(url, missing, private)]
        return hops
