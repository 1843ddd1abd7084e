"""What each static host does, as a table, and which file that makes an address lead to."""

from collections.abc import Mapping
from typing import NamedTuple

from linkdb.transport.folder.tree import INDEX_FILES, File, Folder

Spellings = Mapping[str, Mapping[str, str]]
"""For each ending of a page's file name, the endings that its URL may have and the one that each leads to.

`{".html": {"": "", "/": ""}}` says that `a.html` is served at `a`, and that `a/` redirects there. The first
ending that is served is the page's usual address. A file's own name is served unless the table redirects it.
"""


class Host(NamedTuple):
    spellings: Spellings
    domains: tuple[str, ...] = ()
    """Where it publishes sites that have no domain of their own."""
    own_paths: tuple[str, ...] = ()
    """What the host answers itself, with no file."""
    forces_https: bool = False


_INDEX = {"/": "/", "": "/"}
_INDEX_OR_BARE_INDEX = _INDEX | {"/index": "/index"}
_EITHER_SLASH = {"/": "/", "": ""}

CLEAN_URLS: Spellings = {".html": {".html": ".html", "": ""}}
ANY_SPELLING: Spellings = {
    ".html": {".html": ".html", "": "", "/": "/"},
    "/index.html": _EITHER_SLASH,
    "/index.htm": _EITHER_SLASH,
}
"""Netlify with `pretty_urls = false`, and Vercel with `cleanUrls` once its redirects have run."""

HOSTS = {
    "plain": Host({"/index.html": _INDEX, "/index.htm": _INDEX}),
    # github.com/slorber/trailing-slash-guide records what GitHub Pages and Netlify answer to each spelling.
    "github-pages": Host(
        {**CLEAN_URLS, "/index.html": _INDEX_OR_BARE_INDEX, "/index.htm": _INDEX},
        domains=(".github.io",),
    ),
    # docs.netlify.com/routing/redirects/redirect-options, with Pretty URLs on, as they are by default
    "netlify": Host(
        {
            ".html": {".html": ".html", "": "", "/": ""},
            "/index.html": _INDEX | {".html": "/"},
            "/index.htm": _INDEX,
        },
        domains=(".netlify.app",),
        own_paths=("/.netlify/",),
        forces_https=True,
    ),
    # developers.cloudflare.com/pages/configuration/serving-pages
    "cloudflare": Host(
        {
            ".html": {"": "", "/": "", ".html": ""},
            "/index.html": _INDEX | {"/index.html": "/", "/index": "/", "/index/": "/"},
        },
        domains=(".pages.dev", ".workers.dev"),
        own_paths=("/cdn-cgi/",),
        forces_https=True,
    ),
    # Its `cleanUrls` and `trailingSlash` are redirect rules: see vercel.py.
    "vercel": Host(
        {"/index.html": _EITHER_SLASH, "/index.htm": _EITHER_SLASH},
        domains=(".vercel.app",),
        own_paths=("/_vercel/",),
        forces_https=True,
    ),
}

HOST_FILES = (
    {
        "netlify.toml": "netlify",
        "vercel.json": "vercel",
        "wrangler.toml": "cloudflare",
        "wrangler.json": "cloudflare",
        "wrangler.jsonc": "cloudflare",
        "_routes.json": "cloudflare",
        "_worker.js": "cloudflare",
    },
    {"_redirects": "netlify", "_headers": "netlify"},  # Cloudflare reads these too.
    {"CNAME": "github-pages", ".nojekyll": "github-pages"},  # Some generators write these for any host.
)
"""The files that point to a host, in groups from the surest down."""


class Found(NamedTuple):
    file: File
    address: str
    """Where the host serves it. If that is not the address asked for, the host redirects."""


class Locator:
    """Finds the file for an address, under one table of spellings."""

    def __init__(self, folder: Folder, spellings: Spellings) -> None:
        self._folder = folder
        self._spellings = spellings
        # The longest ending goes first. Then `a/` means a/index.html before a.html, and `a` the reverse.
        self._endings = sorted(
            ((asked, name, served) for name, urls in spellings.items() for asked, served in urls.items()),
            key=lambda row: (-len(row[0]), (row[0] == "/") != row[1].startswith("/")),
        )
        self._redirected_names = [row for row in self._endings if row[0] == row[1] != row[2]]

    def find(self, address: str) -> Found | None:
        """Raises PermissionError."""
        path = "/" + address
        if file := self._folder.find(address):
            for asked, _, served in self._redirected_names:
                if path.endswith(asked):
                    return Found(file, (path.removesuffix(asked) + served)[1:])
            return Found(file, address)
        for asked, name, served in self._endings:
            if path.endswith(asked) and (asked or path[-1] != "/"):
                stem = path.removesuffix(asked)
                if file := self._folder.find((stem + name)[1:]):
                    return Found(file, (stem + served)[1:])
        return None

    def addresses(self, page: str, *, prefer_clean: bool) -> list[str]:
        """The addresses that may serve the page with this file name, best first."""
        path = "/" + page
        last = path[path.rfind("/") :]
        name = last if last[1:] in INDEX_FILES else ".html"
        if not path.endswith(name):
            return [page]
        served = [asked for asked, target in self._spellings.get(name, {}).items() if asked == target]
        if prefer_clean and name == ".html":
            served.sort(key=len)
        return [*((path.removesuffix(name) + ending)[1:] for ending in served), page]
