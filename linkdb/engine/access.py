"""What each request carries and may do. Secrets and trust go only where the user pointed. No I/O."""

import base64
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote_to_bytes, urlsplit

from linkdb import urls
from linkdb.engine.scope import remapped
from linkdb.settings.options import Settings
from linkdb.transport.base import Request

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_NO_SECRET = ("accept", "user-agent", "referer", "from", "host", "cache-control", "pragma", "dnt", "sec-")

Headers = tuple[tuple[str, str], ...]


def is_folder(target: str) -> bool:
    return not target.startswith(urls.WEB)


class Access:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._agent = settings.user_agent + (f" ({settings.email})" if settings.email else "")
        typed = [url for url in (*settings.targets, *settings.sitemap) if url.startswith(urls.WEB)]
        moved = [new for _, new in settings.remap if new.startswith(urls.WEB)]
        origins = {url: urls.origin(remapped(urls.without_credentials(url), settings)) for url in typed}
        # A --remap may point at a stranger's mirror, so it gets secrets only if no target names the site.
        self._origins = {*origins.values(), *(() if settings.targets else map(urls.origin, moved))}
        self._sites = {urls.site(url) for url in (*origins.values(), *moved)}
        self._passwords = {
            origin: basic
            for url, origin in (*origins.items(), *((url, urls.origin(url)) for url in moved))
            if (basic := _basic(url))
        }
        self._terms = lru_cache(1024)(self._work_out_terms)

    def typed(self, url: str) -> bool:
        return urls.site(url) in self._sites

    def ignores_robots(self, url: str) -> bool:
        bare = urls.site(url).removeprefix("www.")
        return self._settings.robots == "ignore" and not self._sites.isdisjoint((bare, f"www.{bare}"))

    def credentialed(self) -> list[str]:
        """The origins and hosts that get a password, or a header that may be one."""
        secret = [
            header for header in self._settings.header if not header.name.lower().startswith(_NO_SECRET)
        ]
        places = {place for header in secret for place in ([header.host] if header.host else self._origins)}
        return sorted(places | set(self._passwords))

    def request(self, url: str, method: str, extra: Headers = (), *, page: bool = False) -> Request:
        headers, allow_private, insecure = self._terms(urls.origin(url))
        return Request(
            url, method, _merged((*headers, *extra)) if extra else headers, allow_private, insecure, page
        )

    def _work_out_terms(self, origin: str) -> tuple[Headers, bool, bool]:
        settings = self._settings
        headers = [("User-Agent", self._agent), ("Accept", _ACCEPT)]
        if origin in self._passwords:
            headers.append(("Authorization", self._passwords[origin]))
        if origin in self._origins:
            headers += [header[:2] for header in settings.header if header.host is None]
        headers += [header[:2] for header in settings.header if header.host in (origin, urls.site(origin))]
        typed = self.typed(origin)
        return _merged(headers), settings.allow_private or typed, settings.insecure and typed


def _merged(headers: Iterable[tuple[str, str]]) -> Headers:
    """The last of each name wins, but cookies add up."""
    merged: dict[str, tuple[str, str]] = {}
    for name, value in headers:
        key = name.lower()
        merged[key] = name, f"{merged[key][1]}; {value}" if key == "cookie" and key in merged else value
    return tuple(merged.values())


def _basic(url: str) -> str | None:
    if url == urls.without_credentials(url):
        return None
    user, _, password = urlsplit(url).netloc.rpartition("@")[0].partition(":")
    return "Basic " + base64.b64encode(unquote_to_bytes(user) + b":" + unquote_to_bytes(password)).decode()
