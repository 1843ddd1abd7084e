"""Infers where a folder will be published, from what its files agree on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from linkdb import urls
from linkdb.extract.model import Unreadable
from linkdb.transport.files import decode, printable
from linkdb.transport.folder.hosts import ANY_SPELLING, Locator
from linkdb.transport.folder.sample import BYTES_SAMPLED, PAGES_SAMPLED, SampledPage
from linkdb.transport.folder.tree import INDEX_FILES, Folder

PLACEHOLDER = "https://site.invalid/"
"""Stands in for a base URL that is not known."""

_SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml", "sitemap.xml.gz", "sitemap.txt")
_FEW_PAGES = 3
_SOURCES = {"canonical": "canonical links", "og:url": "og:url"}
_PAGE_ENDING = re.compile(r"(?:/index)?(?:\.x?html?)?/?$")
_FILE_NAME = re.compile(r"/[^/]+\.(?:x?html?|php|aspx?)$")
_HOST_NAME = re.compile(r"[\w-]+(?:\.[\w-]+)+")


class Base(NamedTuple):
    url: str
    explanation: str
    notes: Sequence[str] = ()


class _Vote(NamedTuple):
    base_url: str
    source: str
    is_front_page: bool = False


def find_base_url(folder: Folder, sample: Sequence[SampledPage], given: str | None) -> Base:
    if given:
        return Base(given, "base URL from --base-url")
    locator = Locator(folder, ANY_SPELLING)
    domain = _cname(folder)
    votes = [*_page_votes(sample, locator), *_sitemap_votes(folder, locator)]
    if domain:
        # A canonical link with no host says nothing against the domain.
        votes = [_Vote(domain, "CNAME"), *(v for v in votes if not v.base_url.startswith(PLACEHOLDER))]
    if not votes:
        if base_url := _base_of_assets(sample, locator):
            return Base(base_url, "base path from the pages' scripts and style sheets, on a made-up host")
        return Base(PLACEHOLDER, "made-up base URL, as no file names one (see --base-url)")
    best = _elect(votes, domain)
    *others, last = dict.fromkeys(vote.source for vote in votes if vote.base_url == best)
    sources = f"{', '.join(others)} and {last}" if others else last
    notes = []
    if domain and urls.site(domain) != urls.site(best):
        notes.append(
            f"{printable(folder.path)}CNAME names {urls.site(domain)}, but the site was built for {best}:"
            f" if it is published at {domain}, give that as --base-url"
        )
    return Base(best, f"base URL from {sources}", notes)


def _elect(votes: Sequence[_Vote], domain: str | None) -> str:
    counts = Counter(vote.base_url for vote in votes)
    front_page_bases = [vote.base_url for vote in votes if vote.is_front_page]

    def merit(url: str) -> tuple[int, ...]:
        holds_front_page = any(base.startswith(url) for base in front_page_bases)
        return counts[url], not url.startswith(PLACEHOLDER), url == domain, holds_front_page, -url.count("/")

    return max(counts, key=merit)


def _page_votes(sample: Sequence[SampledPage], locator: Locator) -> list[_Vote]:
    votes: list[_Vote] = []
    pages: Counter[str] = Counter()
    for page in sample:
        own = list(_votes_of(page, locator))
        votes += own
        pages.update({vote.base_url for vote in own})
    # A lone article whose canonical link names its first home, on another site, says nothing of this one.
    return [
        vote for vote in votes if pages[vote.base_url] > 1 or vote.is_front_page or len(sample) <= _FEW_PAGES
    ]


def _votes_of(page: SampledPage, locator: Locator) -> Iterator[_Vote]:
    for name, href in page.own_urls.items():
        if url := _absolute(href):
            base = (
                next(_bases_of_file(url, locator), None)
                if page.is_stub
                else _less_own_path(url, page.address)
            )
            if base:
                yield _Vote(base, _SOURCES[name], page.address in INDEX_FILES)


def _absolute(href: str) -> str | None:
    """With no query. A path from the host's root still tells the base path; a relative one tells nothing."""
    url = urls.resolve(PLACEHOLDER, href) if href.lower().startswith(("/", *urls.WEB)) else None
    return url and urls.without_credentials(url.partition("#")[0].partition("?")[0])


def _stem(path: str) -> str:
    return _PAGE_ENDING.sub("", path, count=1)


def _less_own_path(url: str, address: str) -> str | None:
    """The base URL at which the file with this address would have this URL."""
    own = _stem("/" + address).split("/")[1:]
    path = urls.path(url) if own else _FILE_NAME.sub("/", urls.path(url))
    segments = _stem(path).split("/")
    cut = len(segments) - len(own)
    if cut < 1 or list(map(decode, segments[cut:])) != list(map(decode, own)):
        return None
    return urls.origin(url) + "/".join(segments[:cut]) + "/"


def _bases_of_file(url: str, locator: Locator) -> Iterator[str]:
    """Each base URL, shortest first, at which this URL would name a file other than the front page."""
    origin, path = urls.origin(url), urls.path(url)
    for slash in re.finditer("/(?=.)", path):
        with suppress(PermissionError):
            if locator.find(path[slash.end() :]):
                yield origin + path[: slash.end()]


def _sitemap_votes(folder: Folder, locator: Locator) -> list[_Vote]:
    for name in _SITEMAPS:
        if listed := _sitemap_urls(folder.head(name, BYTES_SAMPLED)):
            bases = [base for url in listed for base in _bases_of_file(url, locator)]
            # Any URL could be the front page's, so only one that all the others lie under is taken for it.
            front = min(listed, key=len).removesuffix("/") + "/"
            if all((url + "/").startswith(front) for url in listed) and (front in bases or not bases):
                bases.append(_less_own_path(front.removesuffix("/"), "index.html") or front)
            return [_Vote(base, name) for base in bases]
    return []


def _sitemap_urls(start: bytes) -> list[str]:
    if not start:
        return []
    from linkdb.extract.sitemap import read_sitemap

    listed = []
    with suppress(Unreadable):  # Only its start was read.
        for entry in islice(read_sitemap([start]), PAGES_SAMPLED):
            if url := _absolute(entry.url):
                listed.append(url)
    return listed


def _cname(folder: Folder) -> str | None:
    words = folder.head("CNAME", 1024).decode("utf-8-sig", "replace").split()
    host = words[0].rpartition("://")[2].rstrip("/.") if words else ""
    return urls.normalise(f"https://{host}/") if _HOST_NAME.fullmatch(host) else None


def _base_of_assets(sample: Sequence[SampledPage], locator: Locator) -> str | None:
    """A generator that is given only a base path puts it before each script, style sheet and link."""
    assets = _from_root([href for page in sample for href in page.assets])
    links = assets | _from_root([href for page in sample for href in page.hyperlinks])
    counts = Counter(base for url in assets for base in islice(_bases_of_file(url, locator), 1))
    for base, count in counts.most_common(1):
        if base != PLACEHOLDER and count > 1 and 2 * sum(url.startswith(base) for url in links) > len(links):
            return base
    return None


def _from_root(hrefs: Sequence[str]) -> set[str]:
    return {url for url in map(_absolute, set(hrefs)) if url and url.startswith(PLACEHOLDER)}
