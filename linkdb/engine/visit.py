"""From a job to a visit: fetch, parse, resolve. It knows no SQL, and no policy but what the job carries."""

import time
from contextlib import suppress

import trio

from linkdb import urls
from linkdb.engine.fetchers import web_fetcher
from linkdb.engine.job import BYTES, RAW, TYPE, Job, Recipe, Visit
from linkdb.engine.pack import anchor_of, bare_scheme
from linkdb.engine.reading import Reader
from linkdb.fetch.base import Fetcher, FetchError, Response
from linkdb.fetch.folder import FolderFetcher
from linkdb.parse.media import looks_like_challenge, looks_like_html, media_type
from linkdb.parse.model import Unreadable
from linkdb.store.codes import ANCHORS, PAGE, SHEET
from linkdb.store.records import Answer, Content

_REDIRECTS = (301, 302, 303, 307, 308)
_XHTML = "application/xhtml+xml"
_UNKNOWN_TYPES = (None, "unknown/unknown", "application/unknown", "*/*")
_VAGUE_TYPES = ("text/plain", "application/octet-stream", "binary/octet-stream")
_SNIFF_BYTES = 1445
_WALL_BYTES, _WALL_SECONDS = 32_000, 2


class _Body:
    """The part of a response's body that has been read so far."""

    def __init__(self, response: Response) -> None:
        self._response = response
        self._pieces: list[bytes] = []
        self.size = 0

    async def read_past(self, size: int) -> None:
        """Read until there is more than `size`, or no more."""
        while self.size <= size and (piece := await self._response.read()):
            self._pieces.append(piece)
            self.size += len(piece)

    def __bytes__(self) -> bytes:
        return b"".join(self._pieces)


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

    async def visit(self, job: Job) -> Visit:
        if job.local:
            assert self._folder
            fetcher = self._folder
        else:
            fetcher = self._web = self._web or web_fetcher(self._recipe)
        started = time.perf_counter()
        received: tuple[Answer, bytes | None] | None = None
        with trio.move_on_after(self._recipe.timeout) as deadline:
            self._deadlines.add(deadline)
            try:
                response = job.given or await fetcher.fetch(job.request)
                try:
                    received = await self._receive(job, response, started)
                finally:
                    await response.aclose()
            except FetchError as error:
                fault = "protocol" if error.reason in ("truncated", "unreadable") else error.reason
                return Visit(Answer(fault=fault, detail=error.detail, at=int(time.time())))
            finally:
                self._deadlines.discard(deadline)
        if received is None:
            detail = f"no whole answer within {self._recipe.timeout:g} s"
            return Visit(Answer(fault="timeout", detail=detail, at=int(time.time())))
        answer, body = received
        headers = response.headers if job.read & RAW else None
        if not answer.succeeded:
            retry_after = None if answer.location else response.header("retry-after")
            return Visit(answer, None, response.headers.get("set-cookie", ()), retry_after, headers=headers)
        if body is None or job.read & BYTES or (job.read & RAW and answer.is_html):
            return Visit(answer, body=body or b"", headers=headers)
        try:
            return Visit(answer, self._read(job, response, answer, body))
        except (Unreadable, MemoryError, RecursionError) as error:
            return Visit(answer._replace(unread="unreadable", detail=str(error) or type(error).__name__))

    async def _receive(self, job: Job, response: Response, started: float) -> tuple[Answer, bytes | None]:
        """The answer, and the body if the job has a use for it."""
        status, header = response.status, response.header
        kind, _ = media_type(response.headers.get("content-type", ()))
        is_html, sniffed = kind in ("text/html", _XHTML), False
        fault = detail = unread = location = fragment = anchor = whole = None
        body = _Body(response)
        if status in _REDIRECTS:
            location, fault, detail = self._location(job.request.url, header("location"))
            if location and "#" in location and not fault:
                fragment = location.partition("#")[2]
                anchor = anchor_of(fragment)
        elif status >= 300:
            if status in (403, 429, 503):
                with trio.move_on_after(_WALL_SECONDS), suppress(FetchError):
                    await body.read_past(_WALL_BYTES)
        elif job.read:
            try:
                if not is_html and job.read & (PAGE | ANCHORS | TYPE) and _may_be_html(job, response, kind):
                    await body.read_past(_SNIFF_BYTES)
                    is_html = sniffed = looks_like_html(
                        bytes(body)[:_SNIFF_BYTES], typed=kind in _VAGUE_TYPES
                    )
                is_sheet = kind == "text/css" or (kind in _UNKNOWN_TYPES and not job.read & PAGE)
                if job.read & (BYTES | (PAGE | ANCHORS if is_html else SHEET if is_sheet else 0)):
                    limit = job.limit or self._recipe.max_page_size
                    if job.read & BYTES or not _announces_more(response, limit):
                        await body.read_past(limit)
                        whole = bytes(body)[:limit] if job.read & BYTES or body.size <= limit else None
                    if whole is None or body.size > limit:
                        unread, detail = "too-large", f"over {limit:,} bytes"
            except FetchError as error:
                unread, detail = "unreadable" if error.reason == "unreadable" else "truncated", error.detail
        if not fault and (
            wall := looks_like_challenge(status, response.headers, b"" if status < 300 else bytes(body))
        ):
            fault, detail = "challenge", wall
        ms = round((time.perf_counter() - started) * 1000)
        return Answer(
            *(status, fault, detail, location, fragment, anchor, None, kind, is_html, sniffed, unread, ms),
            *(int(time.time()), header("etag"), header("last-modified"), response.file),
        ), whole

    def _location(self, url: str, written: str | None) -> tuple[str | None, str | None, str | None]:
        """Where a redirect points, and any fault with its detail."""
        if written is None:
            return None, "bad-redirect", "the redirect has no Location"
        location = bare_scheme(written, keep_contacts=self._recipe.keep_contacts) or urls.resolve(
            url, written
        )
        if location is None:
            written = urls.defused(written)[:200]
            return written, "bad-redirect", f"its Location is not a valid URL: {written}"
        return urls.without_credentials(location), None, None

    def _read(self, job: Job, response: Response, answer: Answer, body: bytes) -> Content:
        started = time.perf_counter()
        _, charset = media_type(response.headers.get("content-type", ()))
        url, xml = job.request.url, answer.content_type == _XHTML
        try:
            if not answer.is_html:
                return self._reader.sheet(url, body, charset)
            if job.read & PAGE:
                return self._reader.page(url, body, charset, xml=xml, refresh=response.header("refresh"))
            return self._reader.anchors(body, charset, xml=xml)
        finally:
            # No other request could move meanwhile, so the time is not held against them.
            if (spent := time.perf_counter() - started) > 0.005:
                for deadline in self._deadlines:
                    deadline.deadline += spent


def _may_be_html(job: Job, response: Response, kind: str | None) -> bool:
    """A server unsure of a type sends none, or a vague one. `notes.txt` is text whatever it holds."""
    if kind not in _VAGUE_TYPES:
        return kind in _UNKNOWN_TYPES
    name = urls.path(job.request.url).rpartition("/")[2].lower()
    return (
        "." not in name or name.endswith((".html", ".htm"))
    ) and "x-content-type-options" not in response.headers


def _announces_more(response: Response, limit: int) -> bool:
    length = response.header("content-length") or ""
    return length.isascii() and length.isdigit() and len(length) < 20 and int(length) > limit
