"""A link checker and site auditor that crawls into one resumable SQLite file."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkdb.version import __version__

if TYPE_CHECKING:
    from linkdb.api import acrawl, crawl, open
    from linkdb.engine.progress import Progress
    from linkdb.engine.reading import Page
    from linkdb.errors import LinkdbError
    from linkdb.report.results import Crawl
    from linkdb.transport.base import Fetcher, FetchError, Request, Response

__all__ = [
    "Crawl",
    "FetchError",
    "Fetcher",
    "LinkdbError",
    "Page",
    "Progress",
    "Request",
    "Response",
    "__version__",
    "acrawl",
    "crawl",
    "open",
]

# Loaded on first use: every worker and every `linkdb --version` imports this module.
_HOMES = {
    "api": ("acrawl", "crawl", "open"),
    "engine.progress": ("Progress",),
    "engine.reading": ("Page",),
    "errors": ("LinkdbError",),
    "transport.base": ("FetchError", "Fetcher", "Request", "Response"),
    "report.results": ("Crawl",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"linkdb.{home}"), name)
        raise AttributeError(f"module 'linkdb' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
