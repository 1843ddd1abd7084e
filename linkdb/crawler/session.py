"""Notices that a signed-in crawl has lost its session, by asking again for pages that it has read."""

import sqlite3
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from linkdb import urls
from linkdb.client.credentials import Credentials
from linkdb.client.outage import SignedOut
from linkdb.client.redirects import Hop
from linkdb.client.sign_in import is_sign_in
from linkdb.crawler.soft404 import Landing
from linkdb.extract.content import Content
from linkdb.store import lookups

MAX_WITNESSES = 6
_FIRST_CHECK_AFTER, _MAX_BETWEEN_CHECKS = 10, 500
"""Suspect answers. Each check that passes doubles the number before the next."""
_MIN_REFUSALS = 3
_MAX_OPEN_PAGES = 3
"""A site that needs credentials may still show anyone its front page, its terms and the like."""


class _Witness(NamedTuple):
    url: str
    content_hash: str | None


class SessionWatch:
    def __init__(self, credentials: Credentials, land: Callable[[str], Awaitable[Landing]]) -> None:
        self._credentials = credentials
        self._land = land
        self._witnesses: dict[str, _Witness] = {}
        """The first page that was read in each part of the site, since some parts may be open to all."""
        self._latest: _Witness | None = None
        self._stand_in: str | None = None
        """The hash of a text that came for two paths in a row. A sign-in page may have no password field."""
        self._suspects = 0
        self._check_after = _FIRST_CHECK_AFTER

    def remember(self, pages: Iterable[str], content: Content | None = None) -> None:
        for url in filter(self._credentials.is_signed_in, pages):
            self._latest = witness = _Witness(url, _hash_of(content))
            if len(self._witnesses) < MAX_WITNESSES:
                self._witnesses.setdefault(
                    urls.site(url) + urls.path(url).lstrip("/").partition("/")[0], witness
                )

    async def observe(self, hops: Sequence[Hop]) -> None:
        """Raises SignedOut."""
        if not (self._credentials.places and self._credentials.is_signed_in(hops[0].url)):
            return
        answer, content = hops[-1].result.answer, hops[-1].result.content
        asks_for_password = content is not None and content.sign_in_form
        latest, text = self._latest, _hash_of(content)
        if (
            text
            and latest
            and text == latest.content_hash
            and urls.path(latest.url) != urls.path(hops[0].url)
        ):
            self._stand_in = text
        # Any redirect may lead to a sign-in page, whose address can be anything.
        if (
            len(hops) > 1
            or answer.location
            or answer.status in (401, 403, 404)
            or (text and text == self._stand_in)
            or asks_for_password
            or answer.error == "soft-404"
        ):
            self._suspects += 1
            if self._suspects >= self._check_after:
                await self.check()
        elif content and content.kind == "page" and not is_sign_in(hops[0].url):
            self.remember([hops[0].url], content)

    async def check(self) -> None:
        """Raises SignedOut if a page that was read is now refused."""
        if not self._suspects:
            return
        self._suspects, self._check_after = 0, min(2 * self._check_after, _MAX_BETWEEN_CHECKS)
        missing = 0
        for url, first_text in dict.fromkeys(filter(None, (self._latest, *self._witnesses.values()))):
            hops, status, content = await self._land(url)
            missing += (
                status == 404
            )  # some sites hide what is private, but one page may just have been deleted
            if status in (401, 403) or missing > 1:
                raise SignedOut(f"{url} now answers {status}")
            if content and content.sign_in_form:
                raise SignedOut(f"{url} now gives a sign-in form")
            if first_text and self._stand_in and first_text != self._stand_in == _hash_of(content):
                raise SignedOut(f"{url} now gives the same page as other addresses do")
            if hops[-1] != url:
                raise SignedOut(f"{url} now leads to {hops[-1].partition('?')[0]}")

    def check_that_it_ever_worked(self, db: sqlite3.Connection) -> None:
        """Raises SignedOut if nearly all of the site asked for credentials."""
        if self._credentials.places:
            refused, read = lookups.sign_in_counts(db)
            if refused >= _MIN_REFUSALS and refused > read and read <= _MAX_OPEN_PAGES:
                raise SignedOut(f"{refused:,} pages ask for them, and only {read:,} could be read")


def _hash_of(content: Content | None) -> str | None:
    return content.facts.content_hash if content and content.facts else None
