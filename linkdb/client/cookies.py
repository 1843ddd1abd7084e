"""The cookies of one redirect chain, by the rules of RFC 6265.

`http.cookiejar` follows older rules than browsers: it drops `Domain=localhost`, for one, and has no bounds.
"""

import re
import time
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from linkdb import urls
from linkdb.extract.dates import http_date

MAX_COOKIES = 180
MAX_COOKIE_SIZE = 4096

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile(r"-?[0-9]+")
_ADDRESS = re.compile(r"[0-9.]+|\[.*")
_PORT = re.compile(r":[0-9]+$")


class _Key(NamedTuple):
    name: str
    domain: str
    path: str
    host_only: bool


class _Cookie(NamedTuple):
    pair: str
    secure: bool
    expires: float


class Jar:
    def __init__(self) -> None:
        self._cookies: dict[_Key, _Cookie] = {}

    def take(self, url: str, set_cookie_values: Iterable[str]) -> None:
        """Keep what the answer from `url` set, and forget what it expired."""
        for line in set_cookie_values:
            if parsed := _parse(url, line):
                key, cookie = parsed
                self._cookies[key] = cookie
                if cookie.expires <= time.time():
                    del self._cookies[key]
                elif len(self._cookies) > MAX_COOKIES:
                    del self._cookies[next(iter(self._cookies))]

    def header(self, url: str) -> str | None:
        """The Cookie field of a request for `url`: longer paths first, then older cookies."""
        if not self._cookies:
            return None
        host, path, now = _host(url), urls.path(url), time.time()
        pairs = [
            cookie.pair
            for key, cookie in sorted(self._cookies.items(), key=lambda item: -len(item[0].path))
            if (host == key.domain if key.host_only else _in_domain(host, key.domain))
            and (path == key.path or path.startswith(key.path.removesuffix("/") + "/"))
            and (url.startswith("https:") or not cookie.secure)
            and cookie.expires > now
        ]
        return "; ".join(pairs) or None


def _parse(url: str, line: str) -> tuple[_Key, _Cookie] | None:
    """Sections 5.2 and 5.3. None for a cookie that is to be ignored."""
    first, *rest = line.split(";")
    name, value = _halves(first)
    if not name or "=" not in first or len(name + value) > MAX_COOKIE_SIZE or _CONTROL.search(line):
        return None
    attributes = {key.lower(): text for key, text in map(_halves, rest)}
    host = _host(url)
    domain = attributes.get("domain", "").removeprefix(".").lower()
    # With no list of public suffixes, only a top-level domain is known to be one.
    if domain and domain != host and not ("." in domain.rstrip(".") and _in_domain(host, domain)):
        return None
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = urls.path(url).rpartition("/")[0] or "/"
    cookie = _Cookie(f"{name}={value}", "secure" in attributes, _expiry(attributes))
    return _Key(name, domain or host, path, host_only=not domain), cookie


def _halves(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    return name.strip(" \t"), value.strip(" \t")


def _expiry(attributes: dict[str, str]) -> float:
    if _SECONDS.fullmatch(attributes.get("max-age", "")):
        return time.time() + float(attributes["max-age"])
    date = http_date(attributes["expires"]) if "expires" in attributes else None
    return inf if date is None else date


def _host(url: str) -> str:
    return _PORT.sub("", urls.site(url))


def _in_domain(host: str, domain: str) -> bool:
    return host == domain or (host.endswith("." + domain) and not _ADDRESS.fullmatch(host))
