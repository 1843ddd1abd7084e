"""From a response to an answer, taking no more of the body than the job has a use for."""

import time
from contextlib import suppress
from typing import Any

import trio

from linkdb import urls
from linkdb.engine.job import BYTES, TYPE, Job, Recipe
from linkdb.engine.pack import anchor_of, bare_scheme
from linkdb.extract.media import looks_like_challenge, looks_like_html, media_type
from linkdb.store.codes import ANCHORS, PAGE, SHEET
from linkdb.store.records import Answer
from linkdb.transport.base import FetchError, Response

XHTML = "application/xhtml+xml"

_REDIRECTS = (301, 302, 303, 307, 308)
_UNKNOWN_TYPES = (None, "unknown/unknown", "application/unknown", "*/*")
_VAGUE_TYPES = ("text/plain", "application/octet-stream", "binary/octet-stream")
_SNIFF_BYTES = 1445  # MIME Sniffing's "resource header"
_WALL_BYTES, _WALL_SECONDS = 32_000, 2


class Reception:
    def __init__(self, job: Job, recipe: Recipe, response: Response) -> None:
        self._job = job
        self._recipe = recipe
        self._response = response
        self._pieces: list[bytes] = []
        self._size = 0
        self._type, self.charset = media_type(response.headers.get("content-type", ()))
        self._seen: dict[str, Any] = {"is_html": self._type in ("text/html", XHTML)}
        """Fields of the answer."""
        self.body: bytes | None = None

    async def answer(self, started: float) -> Answer:
        response, seen, start = self._response, self._seen, b""
        if response.status in _REDIRECTS:
            self._follow(response.header("location"))
        elif response.status in (403, 429, 503):
            with trio.move_on_after(_WALL_SECONDS), suppress(FetchError):
                await self._read_past(_WALL_BYTES)
            start = b"".join(self._pieces)
        elif response.status < 300 and self._job.read:
            try:
                await self._take_body()
            except FetchError as error:
                seen.update(
                    unread=error.reason if error.reason == "unreadable" else "truncated", detail=error.detail
                )
        if wall := looks_like_challenge(response.status, response.headers, start):
            seen.update(fault="challenge", detail=wall)
        return Answer(
            response.status,
            by_head=self._job.request.method == "HEAD",
            content_type=self._type,
            ms=round((time.perf_counter() - started) * 1000),
            at=int(time.time()),
            etag=response.header("etag"),
            last_modified=response.header("last-modified"),
            file=response.file,
            **seen,
        )

    def _follow(self, written: str | None) -> None:
        if written is None:
            self._seen.update(fault="bad-redirect", detail="the redirect has no Location")
            return
        bare = bare_scheme(written, keep_contacts=self._recipe.keep_contacts)
        location = bare or urls.resolve(self._job.request.url, written)
        if location is None:
            shown = urls.defused(written)[:200]
            detail = f"its Location is not a valid URL: {shown}"
            self._seen.update(location=shown, fault="bad-redirect", detail=detail)
            return
        self._seen.update(location=urls.without_credentials(location))
        if "#" in location:
            fragment = location.partition("#")[2]
            self._seen.update(fragment=fragment, anchor=anchor_of(fragment))

    async def _take_body(self) -> None:
        read, seen = self._job.read, self._seen
        if not seen["is_html"] and read & (PAGE | ANCHORS | TYPE) and self._may_be_html():
            await self._read_past(_SNIFF_BYTES)
            start = b"".join(self._pieces)[:_SNIFF_BYTES]
            seen["is_html"] = seen["sniffed"] = looks_like_html(start, typed=self._type in _VAGUE_TYPES)
        is_sheet = self._type == "text/css" or (self._type in _UNKNOWN_TYPES and not read & PAGE)
        if not read & (BYTES | (PAGE | ANCHORS if seen["is_html"] else SHEET if is_sheet else 0)):
            return
        limit = self._job.limit or self._recipe.max_page_size
        too_large = not read & BYTES and self._announces_more_than(limit)
        if not too_large:
            await self._read_past(limit)
            too_large = self._size > limit
        if too_large:
            seen.update(unread="too-large", detail=f"over {limit:,} bytes")
        if not too_large or read & BYTES:  # the start of a robots.txt is still of use
            self.body = b"".join(self._pieces)[:limit]
        self._pieces.clear()

    async def _read_past(self, size: int) -> None:
        while self._size <= size and (piece := await self._response.read()):
            self._pieces.append(piece)
            self._size += len(piece)

    def _may_be_html(self) -> bool:
        """A server unsure of a type sends none, or a vague one. `notes.txt` is text whatever it holds."""
        if self._type not in _VAGUE_TYPES:
            return self._type in _UNKNOWN_TYPES
        name = urls.path(self._job.request.url).rpartition("/")[2].lower()
        named_as_page = "." not in name or name.endswith((".html", ".htm"))
        return named_as_page and "x-content-type-options" not in self._response.headers

    def _announces_more_than(self, limit: int) -> bool:
        length = self._response.header("content-length") or ""
        return length.isascii() and length.isdigit() and len(length) < 20 and int(length) > limit
