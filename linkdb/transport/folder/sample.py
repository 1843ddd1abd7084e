"""A look at a few of a folder's pages, from which its base URL and its style of links are inferred."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from linkdb.extract.model import Unreadable
from linkdb.transport.folder.tree import INDEX_FILES, Folder

PAGES_SAMPLED = 24
LINKS_SAMPLED = 60
"""Of one page."""
BYTES_SAMPLED = 256 * 1024
"""Of one page."""

_T = TypeVar("_T")


class SampledPage(NamedTuple):
    address: str
    """Of its file."""
    own_urls: dict[str, str]
    """What it calls itself, under `canonical` and `og:url`."""
    is_stub: bool
    """Whether it only refreshes to another page, whose URL it then gives as its own."""
    base_href: str
    hyperlinks: Sequence[str]
    assets: Sequence[str]
    """Its scripts and style sheets."""


def sample_pages(folder: Folder) -> list[SampledPage]:
    """The front page, and others spread evenly through the folder."""
    front = [name for name in INDEX_FILES if name in folder.pages]
    addresses = dict.fromkeys([*front, *_spread(folder.pages, PAGES_SAMPLED)])
    return [page for address in addresses if (page := _read(folder, address))]


def _spread(items: Sequence[_T], most: int) -> Sequence[_T]:
    return items if len(items) <= most else [items[n * len(items) // most] for n in range(most)]


def _read(folder: Folder, address: str) -> SampledPage | None:
    from linkdb.extract.html import read_page
    from linkdb.extract.tree import build_tree

    try:
        page = read_page(build_tree(folder.head(address, BYTES_SAMPLED), None))
    except Unreadable:
        return None
    hyperlinks: dict[str, None] = {}
    assets: list[str] = []
    for links in page.links:
        if links.kind.tag == "a":
            hyperlinks |= dict.fromkeys(href.partition("#")[0] for href in links.hrefs)
        elif links.kind.tag == "script" or links.kind.role == "sheet":
            assets += links.hrefs
    hyperlinks.pop("", None)
    return SampledPage(
        address,
        {name: value.strip() for name, value in page.meta if name in ("canonical", "og:url")},
        page.stub is not None,
        page.base or "",
        _spread(list(hyperlinks), LINKS_SAMPLED),
        assets[:LINKS_SAMPLED],
    )
