"""From a job to a visit: fetch, parse, resolve. It knows no SQL, and no policy but what the job carries."""

import time
from collections.abc import Awaitable, Callable

import trio

from linkdb.engine.fetchers import web_fetcher
from linkdb.engine.job import BYTES, RAW, Job, Recipe, Visit
from linkdb.engine.reading import Reader
from linkdb.engine.receive import XHTML, Reception
from linkdb.extract.model import Unreadable
from linkdb.store.codes import PAGE
from linkdb.store.records import Answer, Content
from linkdb.transport.base import Fetcher, FetchError
from linkdb.transport.folder import FolderFetcher

_NOTICEABLE = 0.005
_DISTANT_MS, _SMALL_BODY = 20, 256_000
"""With a distant host, slots are scarcer than processor time. Bodies that wait their turn must be small."""


class Visitor:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._reader = Reader(recipe)
        self._web: Fetcher | None = None
        self._folder: Fetcher | None = None
        if recipe.folder is not None and recipe.base_url is not None:
            self._folder = FolderFetcher(recipe.folder, recipe.base_url, recipe.clean_urls)
        if self._folder is None or recipe.fetcher is not None:
            self._web = web_fetcher(recipe)
        self._deadlines: set[trio.CancelScope] = set()

    async def aclose(self) -> None:
        for fetcher in (self._web, self._folder):
            if fetcher:
                await fetcher.aclose()

    async def visit(self, job: Job, stand_aside: Callable[[], Awaitable[None]]) -> Visit:
        """`stand_aside` frees the job's slot before its body is parsed."""
        if job.local:
            assert self._folder
            fetcher = self._folder
        else:
            fetcher = self._web = self._web or web_fetcher(self._recipe)
        started = time.perf_counter()
        answer = None
        with trio.move_on_after(self._recipe.timeout) as deadline:
            self._deadlines.add(deadline)
            try:
                response = job.given or await fetcher.fetch(job.request)
                try:
                    reception = Reception(job, self._recipe, response)
                    answer = await reception.answer(started)
                finally:
                    await response.aclose()
            except FetchError as error:
                fault = "protocol" if error.reason in ("truncated", "unreadable") else error.reason
                return Visit(Answer(fault=fault, detail=error.detail, at=int(time.time())))
            finally:
                self._deadlines.discard(deadline)
        if answer is None:
            detail = f"no whole answer within {self._recipe.timeout:g} s"
            return Visit(Answer(fault="timeout", detail=detail, at=int(time.time())))
        body, headers = reception.body, response.headers if job.read & RAW else None
        if not answer.succeeded:
            retry_after = None if answer.location else response.header("retry-after")
            return Visit(answer, None, response.headers.get("set-cookie", ()), retry_after, headers=headers)
        if body is None or job.read & BYTES or (job.read & RAW and answer.is_html):
            return Visit(answer, body=body or b"", headers=headers)
        if (answer.ms or 0) >= _DISTANT_MS and len(body) < _SMALL_BODY:
            await stand_aside()
        started = time.perf_counter()
        try:
            return Visit(answer, self._read(job, answer, body, reception.charset, response.header("refresh")))
        except (Unreadable, MemoryError, RecursionError) as error:
            return Visit(answer._replace(unread="unreadable", detail=str(error) or type(error).__name__))
        finally:
            # No other request could move meanwhile, so the time is not held against them.
            if (spent := time.perf_counter() - started) > _NOTICEABLE:
                for deadline in self._deadlines:
                    deadline.deadline += spent

    def _read(
        self, job: Job, answer: Answer, body: bytes, charset: str | None, refresh: str | None
    ) -> Content:
        url, xml = job.request.url, answer.content_type == XHTML
        if not answer.is_html:
            return self._reader.sheet(url, body, charset)
        if job.read & PAGE:
            return self._reader.page(url, body, charset, xml=xml, refresh=refresh)
        return self._reader.anchors(body, charset, xml=xml)
