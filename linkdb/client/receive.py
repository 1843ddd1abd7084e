"""From a response to an answer, taking no more of the body than the query has a use for."""

import time
from contextlib import suppress
from typing import Any

import trio

from linkdb import urls
from linkdb.client.query import Query, Take
from linkdb.extract.content import Body
from linkdb.extract.media import looks_like_challenge, looks_like_html, media_type
from linkdb.extract.resolve import anchor_of
from linkdb.settings.options import Settings
from linkdb.store.records import REDIRECT_STATUSES, Answer
from linkdb.transport.base import FetchError, Response

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNKNOWN_TYPES = (None, "unknown/unknown", "application/unknown", "*/*")
_VAGUE_TYPES = ("text/plain", "application/octet-stream", "binary/octet-stream")
_SNIFF_BYTES = 1445  # MIME Sniffing's "resource header"
_WALL_BYTES, _WALL_SECONDS = 32_000, 2
_HEADERS_FOR_FACTS = ("refresh", "link", "x-robots-tag")

# Flags are slow to combine, and these are used for every response.
_MAY_SNIFF = Take.PAGE | Take.ANCHORS | Take.TYPE
_READS_HTML = Take.PAGE | Take.ANCHORS | Take.MARKUP


def redirect_fields(location: str) -> dict[str, Any]:
    """The fields of an answer that points at this URL."""
    if "#" not in location:
        return {"location": urls.cut(location)}
    url, _, fragment = location.partition("#")
    return {"location": f"{urls.cut(url)}#{fragment}", "fragment": fragment, "anchor": anchor_of(fragment)}


class Reception:
    def __init__(self, query: Query, settings: Settings, response: Response, *, is_local: bool) -> None:
        self._query = query
        self._settings = settings
        self._response = response
        self._is_local = is_local
        self._pieces: list[bytes] = []
        self._size = 0
        self._type, self._charset = media_type(response.headers.get("content-type", ()))
        self._fields: dict[str, Any] = {"is_html": self._type in _HTML_TYPES, "detail": response.detail}
        """Of the answer."""
        self.bytes = b""
        """The body, if the query asked for that."""
        self.body: Body | None = None
        """What is to be extracted."""

    async def answer(self, method: str, started: float) -> Answer:
        response, fields, start = self._response, self._fields, b""
        status, location = response.status, response.header("location")
        if status in REDIRECT_STATUSES and location is not None:
            self._note_redirect(location)
        elif status >= 400 and not self._is_local:
            if method == "GET" and status not in (404, 410):
                with trio.move_on_after(_WALL_SECONDS), suppress(FetchError):
                    await self._read_past(_WALL_BYTES)
            start = b"".join(self._pieces)
        elif method == "GET" and self._query.take and (status < 300 or status in REDIRECT_STATUSES):
            try:
                await self._take_body()
            except FetchError as error:
                reason = error.reason if error.reason == "unreadable" else "truncated"
                fields.update(body_error=reason, detail=error.detail)
        if wall := looks_like_challenge(status, response.headers, start):
            fields.update(error="challenge", detail=wall)
        return Answer(
            status,
            by_head=method == "HEAD",
            content_type=self._type,
            bytes=self._announced_size()
            if status < 300 and "content-encoding" not in response.headers
            else None,
            ms=round((time.perf_counter() - started) * 1000),
            at=int(time.time()),
            etag=response.header("etag"),
            last_modified=response.header("last-modified"),
            file=response.file,
            **fields,
        )

    def _note_redirect(self, written: str) -> None:
        bare = urls.bare_scheme(written, keep_contacts=self._settings.keep_contacts)
        if location := bare or urls.resolve(self._query.url, written):
            self._fields.update(redirect_fields(urls.without_credentials(location)))
            self._fields["permanent"] = self._response.status in (301, 308)
        else:
            shown = urls.defused(written)[:200]
            detail = f"its Location is not a valid URL: {shown}"
            self._fields.update(location=shown, error="bad-redirect", detail=detail)

    async def _take_body(self) -> None:
        take, fields = self._query.take, self._fields
        if not fields["is_html"] and take & _MAY_SNIFF and self._may_be_html():
            await self._read_past(_SNIFF_BYTES)
            start = b"".join(self._pieces)[:_SNIFF_BYTES]
            fields["is_html"] = fields["sniffed"] = looks_like_html(start, typed=self._type in _VAGUE_TYPES)
        limit = self._query.max_bytes or self._settings.max_page_size
        kind = self._type_to_extract()
        if Take.BYTES in take or (kind in _HTML_TYPES and Take.RAW in take):
            await self._read_past(limit)
            self.bytes = b"".join(self._pieces)[:limit]  # the start of a robots.txt is still of use
        elif kind is None:
            return
        elif (size := self._announced_size() or 0) > limit:
            self._size = size
        elif self._response.path is not None:
            self.body = self._body(kind, size, path=self._response.path)
        else:
            codings = await self._read_past(limit, encoded=not self._pieces)
            self.body = self._body(kind, self._size, data=b"".join(self._pieces), codings=codings)
        self._pieces.clear()
        if self._size > limit:
            self.body = None
            fields.update(body_error="too-large", detail=f"over {limit:,} bytes")

    def _type_to_extract(self) -> str | None:
        take, kind = self._query.take, self._type
        if self._fields["is_html"]:
            return None if not take & _READS_HTML else kind if kind in _HTML_TYPES else "text/html"
        if kind == "text/css" or (kind in _UNKNOWN_TYPES and Take.PAGE not in take):
            return "text/css" if Take.SHEET in take else None
        if kind == "image/svg+xml":
            return kind if Take.ANCHORS in take else None
        if self._is_local and take & _MAY_SNIFF:
            from linkdb.extract.formats import SCANNED_TEXT, SOURCE_TYPES

            if kind in SOURCE_TYPES and (kind != SCANNED_TEXT or Take.PAGE in take):
                self._fields["is_html"] = kind != SCANNED_TEXT  # so that its anchors are looked for
                return kind if take & _READS_HTML else None
        return None

    def _body(self, kind: str, size: int, **source: Any) -> Body:
        take, headers = self._query.take, self._response.headers
        if not self._settings.tasks:
            headers = {name: headers[name] for name in _HEADERS_FOR_FACTS if name in headers}
        wants = Take.PAGE in take, Take.TEXT in take
        return Body(self._query.url, kind, self._charset, headers, *wants, self._is_local, size, **source)

    async def _read_past(self, size: int, *, encoded: bool = False) -> tuple[str, ...]:
        """Gives the content codings that the pieces are still in."""
        codings: tuple[str, ...] = ()
        while self._size <= size:
            piece, given = (
                await self._response.read_encoded() if encoded else (await self._response.read(), ())
            )
            if not piece:
                break
            self._pieces.append(piece)
            self._size += len(piece)
            codings = tuple(given)
        return codings

    def _may_be_html(self) -> bool:
        """A server unsure of a type sends none, or a vague one. `notes.txt` is text whatever it holds."""
        if self._type not in _VAGUE_TYPES:
            return self._type in _UNKNOWN_TYPES
        name = urls.path(self._query.url).rpartition("/")[2].lower()
        named_as_page = "." not in name or name.endswith((".html", ".htm"))
        return named_as_page and "x-content-type-options" not in self._response.headers

    def _announced_size(self) -> int | None:
        length = self._response.header("content-length") or ""
        return int(length) if length.isascii() and length.isdigit() and len(length) < 19 else None
