"""Finds missing pages that a host answers with 200 or a redirect, by asking it for made-up addresses."""

import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import trio

from linkdb import urls
from linkdb.client.actions import is_action
from linkdb.client.sign_in import is_sign_in
from linkdb.crawler.likeness import Page, is_like
from linkdb.extract.content import Content

PROBE = "linkdb-no-such-page"
_PROBE_PATHS = (PROBE, f"{PROBE}-b/{PROBE}", f"{PROBE}-c")
"""A host gets no more made-up requests than these. Of several answers, what differs is noise."""
_SHELL_WORDS = 50
"""A front page with scripts and fewer words than this is an application's frame, not content."""

_LANGUAGES = (
    "af|ar|az|be|bg|bn|br|ca|cn|cs|cy|cz|da|de|dk|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|he|hi|hr|hu|hy|id|is|it|ja"
    "|jp|ka|kk|ko|kr|lt|lv|mk|ms|nb|nl|nn|no|pl|pt|ro|ru|se|sk|sl|sq|sr|sv|sw|ta|th|tr|tw|ua|uk|ur|us|uz|vi|zh"
)
"""With the country codes that sites use in their place. Any two letters would take in `/qa` and `/to-do`."""
# What a front page's other addresses add to its path: a language, then the name of an index page.
_ALIAS_END = re.compile(
    rf"(?:/(?:{_LANGUAGES})(?:[-_](?:[a-z]{{2}}|han[st]|latn|419))?)?"
    r"(?:/(?:index|default|home|homepage|main|start|welcome)(?:\.\w+)?)?/?",
    re.IGNORECASE,
)


class Landing(NamedTuple):
    """Where a request ended."""

    urls: Sequence[str]
    """Each hop's URL. The first is the one that was asked for."""
    status: int | None
    """Of the last hop."""
    content: Content | None
    """With its text."""


@dataclass
class _Host:
    """How a host answers made-up addresses. An honest one leaves both lists empty."""

    lock: trio.Lock = field(default_factory=trio.Lock)
    is_probed: bool = False
    samples: list[Page] = field(default_factory=list)
    """The pages that it answers with in place."""
    redirects: list[str] = field(default_factory=list)
    """The hops that it sends them through, from the first that has left the made-up path."""
    samples_are_front_page: bool | None = None


class Soft404s:
    """`fetch` obeys robots.txt, follows redirects, and must not call back into this class.

    `front_pages` gives the targets, and the pages that they led to, on a URL's host.
    """

    def __init__(
        self, fetch: Callable[[str], Awaitable[Landing]], front_pages: Callable[[str], Collection[str]]
    ) -> None:
        self._fetch = fetch
        self._front_pages = front_pages
        self._hosts: dict[str, _Host] = {}

    async def wants_text(self, url: str) -> bool:
        """Whether `check_page` will need the text of this page of the site."""
        return bool((await self._probed(url)).samples)

    async def check_page(self, url: str, content: Content) -> str | None:
        """Why a page of the site that came with status 200 is a soft 404, if it is one."""
        host = await self._probed(url)
        if not host.samples or not _is_content(url, content) or url in self._front_pages(url):
            return None
        if not is_like(Page(url, content), host.samples):
            return None
        # An address such as `/home` or `/?p=999` is an alias only if it does show the front page.
        if (self._is_front_page(url) or _may_be_shell(content)) and await self._answers_with_front_page(
            host, url
        ):
            return None
        return f"compare {host.samples[0].url}"

    async def is_missing_target(self, url: str) -> bool:
        """Whether a target gives the host's page for made-up addresses, which the host's root does not."""
        if _ALIAS_END.fullmatch(urls.path(url)) or not (samples := (await self._probed(url)).samples):
            return False
        hops, _, content = await self._fetch(url)
        if not (content and _is_content(url, content) and is_like(Page(hops[-1], content), samples)):
            return False
        # A site that is mounted there may show its front page for everything, but that leads further in.
        if _may_be_shell(content) or _links_below(url, content):
            return False
        hops, status, content = await self._fetch(urls.origin(url) + "/")
        return status == 200 and content is not None and not is_like(Page(hops[-1], content), samples)

    async def check_redirect(self, url: str, location: str, *, internal: bool) -> str | None:
        """Why this redirect means that the page is missing, if it does."""
        if not internal and not self._is_front_page(location):
            return None
        # Signing in or out, or changing a setting, rightly ends on the front page.
        if self._is_front_page(url) or is_sign_in(url) or is_action(url) or PROBE in url:
            return None
        if urls.path(url).rstrip("/") == urls.path(location).rstrip("/"):
            return None
        hops = (await self._probed(url)).redirects
        if any(_is_same_place(hop, location) for hop in hops) and url not in hops:
            return f"a made-up address leads to {location.partition('?')[0]} too"
        return None

    async def _probed(self, url: str) -> _Host:
        site = urls.site(url)
        host = self._hosts.get(site) or self._hosts.setdefault(site, _Host())
        if not host.is_probed:
            async with host.lock:
                if not host.is_probed:
                    await self._probe(host, self._front_page(url).partition("?")[0].rpartition("/")[0])
                    host.is_probed = True
        return host

    async def _probe(self, host: _Host, folder: str) -> None:
        """Asks in the target's folder, since a site that is mounted there may have rules of its own."""
        samples: list[Page] = []
        first, requests = f"{folder}/{PROBE}", 0
        while requests < len(_PROBE_PATHS):
            hops, status, content = await self._fetch(first.replace(PROBE, _PROBE_PATHS[requests], 1))
            if status != 200 or any(map(is_sign_in, hops)) or (content and _is_gate(content)):
                break
            if PROBE not in urls.path(hops[-1]):
                host.redirects = host.redirects or [hop for hop in hops if PROBE not in urls.path(hop)]
                break
            if content is None or content.shell:
                break
            samples.append(Page(hops[-1], content))
            # If the host first adds a slash or a language, the next probes go straight to that form.
            first, requests = samples[0].url, requests + len(hops)
        host.samples = samples

    async def _answers_with_front_page(self, host: _Host, url: str) -> bool:
        async with host.lock:
            if host.samples_are_front_page is None:
                hops, _, content = await self._fetch(self._front_page(url))
                host.samples_are_front_page = bool(content and is_like(Page(hops[-1], content), host.samples))
        return host.samples_are_front_page

    def _front_page(self, url: str) -> str:
        """The one nearest to the root."""
        pages = sorted(self._front_pages(url), reverse=True)  # https before http
        return min(pages, key=lambda page: urls.path(page).count("/"), default=urls.origin(url) + "/")

    def _is_front_page(self, url: str) -> bool:
        """By its path alone, which may be any of the usual aliases."""
        path = urls.path(url)
        fronts = ["", *(urls.path(page).rstrip("/") for page in self._front_pages(url))]
        return any(path.startswith(front) and _ALIAS_END.fullmatch(path, len(front)) for front in fronts)


def _is_gate(content: Content) -> bool:
    """A sign-in form or a bot check comes for pages that exist too."""
    return content.sign_in_form or content.wall is not None


def _is_content(url: str, content: Content) -> bool:
    return not (content.shell or _is_gate(content) or is_sign_in(url))


def _may_be_shell(content: Content) -> bool:
    has_scripts = any(rows.kind.tag == "script" for rows in content.links)
    return has_scripts and content.text.count(" ") < _SHELL_WORDS


def _links_below(url: str, content: Content) -> bool:
    folder = url.partition("?")[0].rstrip("/") + "/"
    pages = (link for rows in content.links if rows.kind.role == "page" for link in rows.urls)
    return any(page.startswith(folder) and page != folder for page in pages)


def _is_same_place(hop: str, location: str) -> bool:
    """The hop may carry the missing address in a parameter, as in `/error?from=/old`."""
    hop, location = hop.partition("://")[2], location.partition("://")[2]
    if PROBE in hop:
        return location.startswith(hop.partition(PROBE)[0].rpartition("=")[0] or hop.partition("?")[0] + "?")
    return hop == location
