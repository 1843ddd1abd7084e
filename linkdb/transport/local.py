"""What the crawler needs of a site that is answered from files: a built folder, or source documents."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from linkdb.transport.base import Fetcher


class ListedLink(NamedTuple):
    href: str
    line: int | None
    destination: str | None = None
    """The absolute URL where it must end, if the list says."""


class LinkList(NamedTuple):
    """A file that is no page but holds addresses to check, such as redirect rules or a list of URLs."""

    file: str
    links: Sequence[ListedLink]


class LocalSite(Fetcher, Protocol):
    """Its `fetch` never waits, and may raise `FetchError` with any reason."""

    root: str
    """The folder, as the user would type it."""
    base_url: str
    """Ends in a slash."""
    is_source: bool
    """Whether its documents are source files, whose made-up URLs are shown as paths."""
    explanation: str
    """Where the base URL and the hosting rules came from, for the report's heading. May be empty."""

    def owns(self, url: str) -> bool:
        """Whether the files answer for this URL. All other URLs are external."""

    def pages(self) -> Iterable[str]:
        """The URL of each document to read, under one address each."""

    def is_error_page(self, url: str) -> bool:
        """Whether this is the page that the host sends with a 404."""

    def link_lists(self) -> Iterable[LinkList]: ...

    def notes(self) -> Iterable[str]:
        """Asked for when the crawl ends."""
