"""Which URLs belong to the site, which are read, and which are never requested. No I/O."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from linkdb import urls
from linkdb.patterns import matcher
from linkdb.settings.options import Settings
from linkdb.store.codes import LINKS, PAGE
from linkdb.store.records import Place

MOST_REPEATS = 4
"""Of one path segment, before a URL is taken for a trap."""

_FILE_NAME = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_SIGN_IN = re.compile(
    r"/(?:wp-|service|user)?(?:log[-_]?(?:in|on)|sign[-_]?in|sso|authwall|sessions?/new|oauth2?/(?:v[\d.]+/)?authorize)"
    r"(?:\.(?:php|aspx?|jsp|html?|action))?(?:/(?:identifier|oauth/authorize|login)?)?(?:;.*)?$",
    re.IGNORECASE,
)
_SIGN_OUT = re.compile(r"(?:(?<![a-z])|user|do)(?:log|sign)[-_]?(?:out|off)(?![a-z])", re.IGNORECASE)


def is_sign_in(url: str) -> bool:
    return _SIGN_IN.search(urls.path(url)) is not None


def section_of(url: str) -> str:
    """The path that a target covers, with a slash at its end: `/docs/` for `/docs`, `/a/` for `/a/b.html`."""
    path = urls.path(url)
    return path.rpartition("/")[0] + "/" if path.endswith("/") or _FILE_NAME.search(path) else path + "/"


def remapped(url: str, settings: Settings) -> str:
    for old, new in settings.remap:
        if url.startswith(old):
            if new.startswith(old) and url.startswith(new):  # it is there already
                return url
            return urls.normalise(new + url[len(old) :]) or url
    return url


class Scope:
    def __init__(self, settings: Settings, credentialed: Iterable[str] = ()) -> None:
        self._settings = settings
        self._credentialed = {urls.site(place) or place for place in credentialed}
        self._excluded, self._allowed = matcher(settings.exclude), matcher(settings.allow)
        self._included = matcher(settings.include) if settings.include else None
        self.targets: list[str] = []
        self.folder: str | None = None
        self.base_url: str | None = None
        self.sites: dict[str, str] = {}
        """Each host of the site, with the scheme that it was reached by."""
        self._sections: dict[str, tuple[str, ...]] = {}

    def add_folder(self, folder: str, base_url: str) -> None:
        self.folder, self.base_url = folder, base_url
        self.targets.append(base_url)

    def add_target(self, url: str, landing: str) -> None:
        """The host that a target leads to joins the site, under the target's path and its own."""
        self.targets.append(url)
        self.join(landing, section_of(url), section_of(landing))
        self.join(url, section_of(url))

    def join(self, url: str, *sections: str) -> None:
        site = urls.site(url)
        self.sites.setdefault(site, url.partition(":")[0])
        self._sections[site] = tuple(sorted({*self._sections.get(site, ()), *sections}))

    def as_json(self) -> dict[str, Any]:
        return {
            "targets": self.targets,
            "folder": self.folder,
            "sites": sorted(self.sites) or [urls.site(self.base_url or "")],
            "schemes": self.sites,
            "sections": self._sections,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.targets, self.folder, self.sites = saved["targets"], saved["folder"], saved["schemes"]
        self.base_url = None if self.folder is None else self.targets[0]
        self._sections = {site: tuple(sections) for site, sections in saved["sections"].items()}

    def remap(self, url: str) -> str:
        return remapped(url, self._settings)

    def is_local(self, url: str) -> bool:
        """Whether the folder answers for it."""
        base = self.base_url
        return base is not None and (url.startswith(base) or url.partition("?")[0] == base[:-1])

    def is_internal(self, url: str) -> bool:
        if self.base_url is not None:
            return self.is_local(self.twin(url) or url)
        return urls.site(url) in self.sites and url.startswith(urls.WEB)

    def reads(self, url: str, *, as_start: bool) -> bool:
        """Whether a page here is read for its links. In a folder each file is, under one address alone."""
        if as_start:
            return self.is_internal(url)
        sections = self._sections.get(urls.site(url))
        if sections is None or self._settings.mode == "page" or not url.startswith(urls.WEB):
            return False
        return self._settings.mode == "site" or (urls.path(url) + "/").startswith(sections)

    def twin(self, url: str) -> str | None:
        """Under --scheme-squash, the URL that is asked for in this one's place."""
        if not self._settings.scheme_squash:
            return None
        scheme, _, rest = url.partition(":")
        preferred = (
            self.base_url.partition(":")[0] if self.base_url else self.sites.get(urls.site(url), scheme)
        )
        twin = (
            None
            if preferred == scheme or not url.startswith(urls.WEB)
            else urls.normalise(f"{preferred}:{rest}")
        )
        return None if twin and self.base_url and not self.is_local(twin) else twin

    def series(self, url: str) -> str | None:
        """The path whose query strings --max-variants counts."""
        path, mark, _ = url.partition("?")
        return path if mark and not self.is_local(url) else None

    def is_signed_in(self, url: str) -> bool:
        return urls.site(url) in self._credentialed

    def excludes(self, url: str) -> bool:
        signs_out = self.is_signed_in(url) and _SIGN_OUT.search(url, len(urls.origin(url)))
        return bool(signs_out or self._excluded(url)) and not self._allowed(url)

    def place(self, url: str, *, listed: bool = False, as_start: bool = False) -> Place:
        """A `listed` URL comes from a sitemap or a folder, so it is no trap."""
        if urls.normalise(url) is None:  # the fault is in the page that holds it
            return Place(url, "", True, False, False, LINKS, "invalid-url", False)
        internal = self.is_internal(url)
        refusal = self._refusal(url, internal, listed)
        in_scope = self.reads(url, as_start=as_start)
        # Any other URL of the site may redirect into the scope, and so be the shortest path to a page.
        barred = LINKS if not internal else PAGE if self.folder is not None and not in_scope else 0
        counted = not refusal and (self._settings.max_links is not None or self.series(url) is not None)
        return Place(url, urls.site(url), internal, is_sign_in(url), in_scope, barred, refusal, counted)

    def _refusal(self, url: str, internal: bool, listed: bool) -> str | None:
        if url.partition(":")[0] not in self._settings.scheme:
            return "scheme"
        if self.excludes(url) or (self._included and not self._included(url) and not self._allowed(url)):
            return "excluded"
        if not internal and not self._settings.external:
            return "external"
        if not listed and _repeats(url) and not self.is_local(url):
            return "trap"
        return None


def _repeats(url: str) -> bool:
    segments = [segment for segment in urls.path(url).split("/") if segment]
    return (
        len(segments) - len(set(segments)) >= MOST_REPEATS and max(Counter(segments).values()) > MOST_REPEATS
    )
