"""Finds and reads a crawl's sitemaps, following indexes, and hands on each entry."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import trio

from linkdb import urls
from linkdb.client.client import Client
from linkdb.client.query import Query, Take
from linkdb.crawler.explain import why_unread
from linkdb.crawler.scope import Scope
from linkdb.errors import LinkdbError
from linkdb.extract.model import Unreadable
from linkdb.extract.sitemap import MAX_SIZE, read_sitemap
from linkdb.settings.options import Settings

MOST_SITEMAPS = 50_000
MOST_NESTING = 5

_USUAL_NAMES = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")
_REFUSALS = {
    "action": "it looks like an action; use --allow",
    "external": "it is on another site; use --remap or --external",
    "url-too-long": "it is longer than servers accept",
}
_PIECE = 1 << 16


class _NoSitemap(LinkdbError):
    """Nothing that is a sitemap was found at an address."""


class Sitemaps:
    def __init__(
        self,
        settings: Settings,
        scope: Scope,
        client: Client,
        take: Callable[[str], None],
        note: Callable[[str], None],
    ) -> None:
        self._settings = settings
        self._scope = scope
        self._client = client
        self._take = take
        self._note = note
        self._listed: set[str] = set()
        """By a robots.txt."""
        self._seen: set[str] = set()

    async def read_all(self, homes: Iterable[str]) -> None:
        """`homes` are where `auto` looks: origins or a folder's base URL, each ending in a slash."""
        for source in self._settings.sitemap:
            if source == "auto":
                for home in homes:
                    await self._discover(home)
            elif source.startswith(urls.WEB):
                await self._read_tree(self._scope.stored_form(urls.without_credentials(source)))
            else:
                await self._read_tree(source)

    async def _discover(self, home: str) -> None:
        lines = [] if self._scope.is_local(home) else await self._client.robots.sitemaps(urls.origin(home))
        listed = [self._scope.stored_form(url) for line in lines if (url := _absolute(home, line))]
        self._listed.update(listed)
        failures = [failure for url in listed if (failure := await self._try(url))]
        if len(failures) == len(listed):
            for name in _USUAL_NAMES:
                if not await self._try(home + name):
                    break
            else:
                tried = ", ".join(
                    [f"the Sitemap lines of {home}robots.txt", *listed, *(home + n for n in _USUAL_NAMES)]
                )
                raise LinkdbError(f"found no sitemap; tried {tried}: name one with --sitemap URL")
        for failure in failures:
            self._note(f"{failure}; robots.txt lists it, and --sitemap URL names another")

    async def _try(self, url: str) -> str | None:
        """Why nothing came of it."""
        try:
            await self._read_tree(url)
        except _NoSitemap as error:
            self._seen.discard(url)
            return str(error)
        return None

    async def _read_tree(self, top: str) -> None:
        waiting = deque([(top, 0)] if top not in self._seen else [])
        self._seen.add(top)
        while waiting:
            source, nesting = waiting.popleft()
            try:
                children = await self._read(source)
            except _NoSitemap as error:
                raise (LinkdbError(f"{error} ({top} lists it)") if nesting else error) from None
            for child in children:
                if child not in self._seen:
                    self._seen.add(child)
                    waiting.append((child, nesting + 1))
            if len(self._seen) > MOST_SITEMAPS or (waiting and waiting[-1][1] > MOST_NESTING):
                raise LinkdbError(
                    f"the index {top} leads to over {MOST_SITEMAPS:,} sitemaps or {MOST_NESTING} levels:"
                    " name those that you want with --sitemap"
                )

    async def _read(self, source: str) -> list[str]:
        """Take a sitemap's entries, and give the sitemaps that it lists."""
        remote = source.startswith(urls.WEB)
        base, pieces = await self._fetch(source) if remote else (None, _file_pieces(source))
        base = base or next(iter(self._scope.targets), "about:blank")
        children: list[str] = []
        count = 0
        try:
            for count, entry in enumerate(read_sitemap(pieces), 1):
                url = _absolute(base, entry.url)
                if entry.is_sitemap and url:
                    children.append(self._scope.stored_form(url))
                elif entry.is_sitemap:
                    raise Unreadable(f"{urls.without_credentials(entry.url)!r} is not an http or https URL")
                else:
                    self._take(self._scope.stored_form(url or self._stored(entry.url)))
                if not count % 1000:
                    await trio.lowlevel.checkpoint()
        except (Unreadable, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise (LinkdbError if count else _NoSitemap)(
                f"cannot read the sitemap {source}: {cause}"
            ) from None
        return children

    def _stored(self, written: str) -> str:
        """An entry that is no web address, with nothing private in it."""
        bare = urls.bare_scheme(written, keep_contacts=self._settings.keep_contacts)
        return bare or urls.normalise(written) or urls.defused(written)

    async def _fetch(self, url: str) -> tuple[str, Iterator[bytes]]:
        def refusal(hop: str) -> str | None:
            if not hop.startswith(urls.WEB):
                return "scheme"
            if urls.is_cut(hop):
                return "url-too-long"
            if self._scope.is_action(hop):
                return "action"
            ours = (
                not self._scope.targets
                or self._scope.is_internal(hop)
                or self._scope.credentials.is_typed(hop)
            )
            return None if ours or self._settings.external else "external"

        if reason := refusal(url):
            raise _NoSitemap(f"cannot read the sitemap {url}: {_REFUSALS[reason]}")
        query = Query(url, Take.BYTES, max_bytes=MAX_SIZE)
        hops = await self._client.follow(query, lambda hop, _: refusal(hop) or Take.BYTES, to_the_end=True)
        if hops[-1].result.answer.body_error == "too-large":
            raise LinkdbError(f"cannot read the sitemap {url}: it is over the protocol's 50 MB; split it")
        if cause := why_unread(hops, self._scope):
            # One that is there but out of reach has pages that would go unseen.
            absent = hops[-1].result.answer.status in (400, 404, 410) or url not in self._listed
            raise (_NoSitemap if absent else LinkdbError)(f"cannot read the sitemap {url}: {cause}")
        body = hops[-1].result.body
        return hops[-1].url, (body[at : at + _PIECE] for at in range(0, len(body), _PIECE))


def _absolute(base: str, written: str) -> str | None:
    url = urls.normalise(urls.resolve(base, written) or "")
    return url if url and url.startswith(urls.WEB) else None


def _file_pieces(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(partial(file.read, _PIECE), b"")
