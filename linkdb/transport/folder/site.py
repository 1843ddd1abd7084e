"""Answers requests from a built folder, by its host's spellings and its redirect rules."""

import re
from collections.abc import Iterable, Iterator

from linkdb import urls
from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError, Request, Response
from linkdb.transport.files import FileResponse, decode, printable
from linkdb.transport.folder.base_url import PLACEHOLDER, Base
from linkdb.transport.folder.choice import Hosting
from linkdb.transport.folder.hosts import ANY_SPELLING, Found, Locator
from linkdb.transport.folder.missing import NearMisses
from linkdb.transport.folder.review import Examples, RuleReview
from linkdb.transport.folder.rules import Match, Rule
from linkdb.transport.folder.tree import INDEX_FILES, File, Folder, media_type, without_loop
from linkdb.transport.local import LinkList
from linkdb.transport.machine import raise_if_exhausted

MAX_SEGMENTS = 200
"""Of an address. No site is so deep, and each one is a call on the stack."""

_ERROR_PAGE = re.compile(r"/404(?:\.html|/|/index\.html)?$")


class FolderSite:
    is_source = False

    def __init__(self, root: str, folder: Folder, base: Base, hosting: Hosting) -> None:
        self.root = root
        self.base_url = base.url
        self.explanation = f"{base.explanation}; {hosting.explanation}"
        self._folder, self._hosting, self._routing = folder, hosting, hosting.routing
        self._locator = Locator(folder, hosting.host.spellings)
        self._any_spelling = Locator(folder, ANY_SPELLING)
        self._near_misses = NearMisses(folder)
        self._base_path = urls.path(base.url)
        host_and_port = urls.origin(base.url).partition("://")[2]
        self._roots = tuple(f"{scheme}{host_and_port}/" for scheme in urls.WEB)
        self._forces_https = hosting.host.forces_https and base.url.startswith("https:")
        self._is_made_up = base.url.startswith(PLACEHOLDER)
        self._review = RuleReview(hosting, folder, base.url)
        self._notes = [*base.notes, *hosting.notes]
        self._hidden_pages, self._caught_urls = Examples(), Examples()

    def owns(self, url: str) -> bool:
        """All of a made-up host is owned, since nothing there could be asked over the network."""
        return url.startswith(self._roots) and (self._is_made_up or self._is_for_files(_split(url)[0]))

    def _is_for_files(self, path: str) -> bool:
        if not (path + "/").startswith(self._base_path):
            return self._lacks_base_path(path)
        if path.startswith(self._hosting.host.own_paths):
            return self._find_quietly(self._locator, path[len(self._base_path) :]) is not None
        return True

    def _lacks_base_path(self, path: str) -> bool:
        # Every folder has a front page, so that says nothing about a link to the host's own.
        return path[1:] not in ("", *INDEX_FILES) and bool(self._find_quietly(self._any_spelling, path[1:]))

    def _find_quietly(self, locator: Locator, address: str) -> Found | None:
        try:
            return locator.find(address) if address.count("/") < MAX_SEGMENTS else None
        except OSError as error:
            raise_if_exhausted(error)
            return None

    def pages(self) -> Iterator[str]:
        for page in self._folder.pages:
            addresses = self._locator.addresses(page, prefer_clean=self._hosting.has_clean_links)
            address = next((address for address in addresses if self._serves(address, page)), None)
            if address is None and self._find_quietly(self._locator, page):
                self._hidden_pages.add(printable(self._folder.path + decode(page)))
            else:
                yield self.base_url + (addresses[0] if address is None else address)
        if self._hidden_pages and len(self._hidden_pages) == len(self._folder.pages):
            raise LinkdbError(
                f"the redirect rules hide every page in {self.root}: to read them anyway, use --hosting plain"
            )

    def _serves(self, address: str, page: str) -> bool:
        found = self._find_quietly(self._locator, address)
        if found is None or found.address != address:
            return False
        if address != page and found.file != self._folder.find(page):
            return False
        match = self._routing.match(self._base_path + address, "", has_file=True)
        return match is None or (match.rule.status == 200 and self._rewritten(match) == found.file)

    def is_error_page(self, url: str) -> bool:
        return "/404" in url and url.startswith(self.base_url) and bool(_ERROR_PAGE.search(url))

    def link_lists(self) -> Iterable[LinkList]:
        return self._review.link_lists

    def notes(self) -> Iterator[str]:
        yield from self._notes
        yield from self._review.notes()
        if self._hidden_pages:
            yield f"pages that a rule hides from visitors were not read: {self._hidden_pages}"
        if self._caught_urls:
            yield f"addresses with no file pass only by a rule that rewrites every path: {self._caught_urls}"

    async def fetch(self, request: Request) -> Response:
        try:
            return self._answer(request.url)
        except PermissionError:
            return Response(403, detail="the file or its folder may not be read")
        except OSError as error:
            raise_if_exhausted(error)
            return Response(404)

    async def aclose(self) -> None:
        self._folder.listing.cache_clear()

    def _answer(self, url: str) -> Response:
        path, query = _split(url)
        if self._is_made_up and not self._is_for_files(path):
            raise FetchError("external", "it is on the site's host, which is not known: give --base-url")
        if path.count("/") > MAX_SEGMENTS:
            return Response(404)
        if not path.startswith(self._base_path):
            return self._answer_outside_base(url, path, query)
        address = path[len(self._base_path) :]
        found = self._locator.find(address)
        if match := self._routing.match(path, query, has_file=found is not None):
            return self._obey(match, url, address, query)
        if found is None:
            return Response(404, detail=self._near_misses.explain(address))
        served_at = without_loop(found.address, found.file.listing) or found.address
        needs_https = self._forces_https and url.startswith("http:")
        if served_at != address or needs_https:
            return _redirect(301, self.base_url + served_at, query)
        return self._send(found.file)

    def _answer_outside_base(self, url: str, path: str, query: str) -> Response:
        if path + "/" == self._base_path:
            return _redirect(301, self.base_url, query)
        match = self._routing.match(path, query, has_file=False)
        if match and match.rule.status < 400:
            return self._obey(match, url, path[1:], query)
        raise FetchError("missing-base-path", f"the file is served under {self._base_path}")

    def _obey(self, match: Match, url: str, address: str, query: str) -> Response:
        rule = match.rule
        destination = urls.resolve(url, match.destination) or match.destination
        if rule.is_redirect:
            return _redirect(rule.status, destination, query)
        if rule.status >= 400:
            return Response(rule.status, detail=self._explain_refusal(rule, address))
        if file := self._rewritten(match):
            if self._review.catches_all(rule):
                self._caught_urls.add(self._base_path + address)
            return self._send(file)
        own_paths = self._hosting.host.own_paths
        if not destination.startswith(self._roots) or urls.path(destination).startswith(own_paths):
            # The host would fetch it on the visitor's behalf, so the link is as good as that URL.
            return _redirect(307, destination, query)
        rewrite = f"the rule at {rule.place} rewrites it to {match.destination}, which is missing"
        return Response(404, detail=rewrite)

    def _explain_refusal(self, rule: Rule, address: str) -> str | None:
        """A pattern with status 404 and no file behind it only picks the error page, so it is no cause."""
        if rule.status == 404 and rule.source.endswith("*") and not self._locator.find(address):
            return self._near_misses.explain(address)
        return f"by the rule at {rule.place}"

    def _rewritten(self, match: Match) -> File | None:
        """The file that a rewrite serves. A destination without the base path is from the folder's root."""
        url = urls.resolve(self.base_url, match.destination) or ""
        if not url.startswith(self._roots):
            return None
        address = urls.path(url).removeprefix(self._base_path).removeprefix("/")
        found = self._find_quietly(self._any_spelling, address)
        return found.file if found else None

    def _send(self, file: File) -> Response:
        return FileResponse(file.path, media_type(file.name), withheld=self._folder.is_disguised(file))


def _split(url: str) -> tuple[str, str]:
    """The path and the query of an http or https URL."""
    path, _, query = url[url.index("/", len("https://")) :].partition("?")
    return path, query


def _redirect(status: int, location: str, query: str) -> Response:
    """Hosts pass the query on, unless the destination has its own."""
    target, mark, fragment = location.partition("#")
    if query and "?" not in target:
        location = f"{target}?{query}{mark}{fragment}"
    return Response(status, [("location", location)])
