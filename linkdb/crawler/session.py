"""Notices that a signed-in crawl has lost its session, by asking again for pages that it has read."""

import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import chain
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
"""A witness is a page that was read, and so must still be readable while the session lasts."""
_MAX_SECTIONS = 1000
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
        """The first page that was read in each section, since some sections may be open to all."""
        self._latest: _Witness | None = None
        self._repeated_hash: str | None = None
        """Of a text that came for two paths in a row. A sign-in page may have no password field."""
        self._suspects: Counter[str] = Counter()
        """By section, the answers since the last check that a lost session would explain."""
        self._check_after = _FIRST_CHECK_AFTER

    def remember(self, pages: Iterable[str], content: Content | None = None) -> None:
        for url in filter(self._credentials.is_signed_in, pages):
            self._latest = _Witness(url, _hash_of(content))
            if len(self._witnesses) < _MAX_SECTIONS:
                self._witnesses.setdefault(_section(url), self._latest)

    async def observe(self, hops: Sequence[Hop]) -> None:
        """Raises SignedOut."""
        url, content = hops[0].url, hops[-1].result.content
        if not (self._credentials.places and self._credentials.is_signed_in(url)):
            return
        if _may_be_refusal(hops) or self._repeats_another_page(url, content):
            self._suspects[_section(url)] += 1
            if self._suspects.total() >= self._check_after:
                await self.check()
        elif content and content.kind == "page" and not is_sign_in(url):
            self.remember([url], content)

    def _repeats_another_page(self, url: str, content: Content | None) -> bool:
        content_hash, latest = _hash_of(content), self._latest
        if content_hash is None:
            return False
        if latest and latest.content_hash == content_hash and urls.path(latest.url) != urls.path(url):
            self._repeated_hash = content_hash
        return content_hash == self._repeated_hash

    async def check(self) -> None:
        """Raises SignedOut if the pages that were read are now refused."""
        if not self._suspects:
            return
        witnesses = self._witnesses_to_ask()
        self._suspects.clear()
        self._check_after = min(2 * self._check_after, _MAX_BETWEEN_CHECKS)
        changes = 0
        for witness in witnesses:
            landing = await self._land(witness.url)
            if refusal := _refusal(landing):
                raise SignedOut(f"{witness.url} {refusal}")
            if change := self._change(witness, landing):
                changes += 1
                if changes >= min(2, len(witnesses)):  # one page among several may just have been moved
                    raise SignedOut(f"{witness.url} {change}")

    def _witnesses_to_ask(self) -> list[_Witness]:
        nearby = filter(None, (self._witnesses.get(section) for section, _ in self._suspects.most_common()))
        candidates = chain(filter(None, [self._latest]), nearby, self._witnesses.values())
        return list(dict.fromkeys(candidates))[:MAX_WITNESSES]

    def _change(self, witness: _Witness, landing: Landing) -> str | None:
        """What a site that does not say why it refuses may answer instead."""
        if landing.status == 404:
            return "now answers 404"
        if landing.urls[-1] != witness.url:
            return f"now leads to {landing.urls[-1].partition('?')[0]}"
        content_hash = _hash_of(landing.content)
        if (
            content_hash
            and content_hash == self._repeated_hash
            and witness.content_hash not in (None, content_hash)
        ):
            return "now gives the same page as other addresses do"
        return None

    def check_that_it_ever_worked(self, db: sqlite3.Connection) -> None:
        """Raises SignedOut if nearly all of the site asked for credentials."""
        if self._credentials.places:
            refused, read = lookups.sign_in_counts(db)
            if refused >= _MIN_REFUSALS and refused > read and read <= _MAX_OPEN_PAGES:
                raise SignedOut(f"{refused:,} pages ask for them, and only {read:,} could be read")


def _may_be_refusal(hops: Sequence[Hop]) -> bool:
    """Any redirect counts, since a sign-in page can have any address."""
    answer, content = hops[-1].result.answer, hops[-1].result.content
    return (
        len(hops) > 1
        or answer.location is not None
        or answer.status in (401, 403, 404)
        or answer.error == "soft-404"
        or (content is not None and content.sign_in_form)
    )


def _refusal(landing: Landing) -> str | None:
    if landing.status in (401, 403):
        return f"now answers {landing.status}"
    if landing.content and landing.content.sign_in_form:
        return "now gives a sign-in form"
    sign_in_page = next(filter(is_sign_in, landing.urls[1:]), None)
    return sign_in_page and f"now leads to {sign_in_page.partition('?')[0]}"


def _section(url: str) -> str:
    return f"{urls.site(url)}/{urls.path(url).lstrip('/').partition('/')[0]}"


def _hash_of(content: Content | None) -> str | None:
    return content.facts.content_hash if content and content.facts else None
