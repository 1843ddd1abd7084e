"""Chooses the host whose rules a folder is judged by, and reads that host's files."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from linkdb import urls
from linkdb.settings.options import Settings
from linkdb.transport.files import printable
from linkdb.transport.folder.config import Config
from linkdb.transport.folder.hosts import CLEAN_URLS, HOST_FILES, HOSTS, Host, Locator
from linkdb.transport.folder.netlify import CLOUDFLARE, NETLIFY, read_cloudflare, read_netlify
from linkdb.transport.folder.routing import Routing
from linkdb.transport.folder.sample import SampledPage
from linkdb.transport.folder.tree import INDEX_FILES, Folder
from linkdb.transport.folder.vercel import VERCEL, read_vercel

_RULE_FILES = {
    "_redirects": ("netlify", "cloudflare"),
    "netlify.toml": ("netlify",),
    "vercel.json": ("vercel",),
}
_CLEAN_PAGES_ENOUGH = 3


class Hosting(NamedTuple):
    host: Host
    """As the site's own files and the options have set it up."""
    routing: Routing
    has_clean_links: bool
    """Whether the site writes its links to `a.html` as `a`."""
    explanation: str
    notes: Sequence[str]


def choose_hosting(
    folder: Folder, sample: Sequence[SampledPage], base_url: str, settings: Settings
) -> Hosting:
    files = _host_files(folder)
    has_clean_links = _has_clean_links(folder, sample, base_url)
    name, why = _choose(settings.hosting, base_url, files)
    notes = [
        f"the rules in {path} were not applied, because {name} hosting does not read them: see --hosting"
        for file, path in files.items()
        if name not in _RULE_FILES.get(file, (name,))
    ]
    if "_redirects" in files and not folder.find("_redirects") and name in _RULE_FILES["_redirects"]:
        notes.append(f"{files.pop('_redirects')} was not applied: a host reads it only from the built folder")
    config, routing = _read_rules(name, files, base_url)
    host = HOSTS[name]
    spellings = config.spellings or host.spellings
    if ".html" not in spellings:
        if settings.clean_urls:
            spellings, name = {**spellings, **CLEAN_URLS}, f"{name} with clean URLs"
            why = f"{why} and --clean-urls" if why else "from --clean-urls"
        elif has_clean_links and not why:
            spellings, name = {**spellings, **CLEAN_URLS}, f"{name} with clean URLs"
            why = "as most links leave out .html"
    return Hosting(
        host._replace(spellings=spellings, own_paths=host.own_paths + config.own_paths),
        routing,
        has_clean_links,
        f"hosting {name}, {why or 'as nothing points to a host (see --hosting)'}",
        [*notes, *config.notes],
    )


def _choose(given: str, base_url: str, files: dict[str, str]) -> tuple[str, str]:
    """The host's name and the reason for it, which is empty if nothing points to one."""
    if given != "auto":
        return given, "from --hosting"
    for name, host in HOSTS.items():
        if urls.site(base_url).endswith(host.domains):
            return name, "from the base URL"
    for group in HOST_FILES:
        for file, path in files.items():
            if file in group:
                return group[file], f"from {path}"
    return "plain", ""


def _host_files(folder: Folder) -> dict[str, str]:
    """The path of each host's file, nearest first: in the folder, beside it, and on to the current folder."""
    root, here = Path(os.path.abspath(folder.path)), Path.cwd()
    between = [parent for parent in root.parents if parent.is_relative_to(here)]
    files: dict[str, str] = {}
    for place in dict.fromkeys([root, root.parent, *between, here]):
        typed = place if os.path.isabs(folder.path) and place != here else os.path.relpath(place)
        for name in (name for group in HOST_FILES for name in group):
            path = os.path.normpath(os.path.join(typed, name))
            disguised = place == root and (file := folder.find(name)) and folder.is_disguised(file)
            if os.path.isfile(path) and not disguised:
                files.setdefault(name, printable(path))
    return files


def _read_rules(name: str, files: dict[str, str], base_url: str) -> tuple[Config, Routing]:
    if name == "vercel":
        config, spelling_rules = read_vercel(files.get("vercel.json"), urls.path(base_url))
        return config, Routing(config, VERCEL, base_url, spelling_rules)
    if name == "cloudflare":
        config = read_cloudflare(files.get("_redirects"))
        return config, Routing(config, CLOUDFLARE, base_url)
    config = (
        read_netlify(files.get("_redirects"), files.get("netlify.toml")) if name == "netlify" else Config()
    )
    return config, Routing(config, NETLIFY, base_url)


def _has_clean_links(folder: Folder, sample: Sequence[SampledPage], base_url: str) -> bool:
    """Whether most links to pages leave out `.html`.

    A link to a folder's index is the same in either style. Such links count against clean URLs only while
    so few pages are linked without `.html` that those links may be slips.
    """
    locator = Locator(folder, {**HOSTS["plain"].spellings, **CLEAN_URLS})
    styles: Counter[str] = Counter()
    clean_pages = set()
    for page in sample:
        page_url = urls.resolve(base_url + page.address, page.base_href) or base_url
        for href in page.hyperlinks:
            url = (urls.resolve(page_url, href) or "").partition("?")[0]
            with suppress(PermissionError):
                found = locator.find(url[len(base_url) :]) if url.startswith(base_url) else None
                if found is None or not found.file.name.endswith(".html") or url == base_url:
                    continue
                if url.endswith(".html"):
                    styles["extension"] += 1
                elif found.file.name in INDEX_FILES:
                    styles["folder"] += 1
                else:
                    styles["clean"] += 1
                    clean_pages.add(url)
    against = styles["extension"] + (styles["folder"] if len(clean_pages) < _CLEAN_PAGES_ENOUGH else 0)
    return styles["clean"] > against
