"""A link checker and site auditor that crawls into one resumable SQLite file."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkdb.version import __version__

if TYPE_CHECKING:
    from linkdb.api import acheck, acrawl, check, crawl, open
    from linkdb.crawler.progress import Progress
    from linkdb.errors import LinkdbError
    from linkdb.extract.reader import Page
    from linkdb.fix.plan import Repair
    from linkdb.fix.repairs import Repairs
    from linkdb.report.results import Crawl
    from linkdb.transport.base import Fetcher, FetchError, Request, Response

__all__ = [
    "Crawl",
    "FetchError",
    "Fetcher",
    "LinkdbError",
    "Page",
    "Progress",
    "Repair",
    "Repairs",
    "Request",
    "Response",
    "__version__",
    "acheck",
    "acrawl",
    "check",
    "crawl",
    "open",
]

# Loaded on first use: every worker and every `linkdb --version` imports this module.
_HOMES = {
    "api": ("acheck", "acrawl", "check", "crawl", "open"),
    "crawler.progress": ("Progress",),
    "extract.reader": ("Page",),
    "fix.plan": ("Repair",),
    "fix.repairs": ("Repairs",),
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
