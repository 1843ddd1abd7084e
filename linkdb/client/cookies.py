"""Keeps cookies in memory, by the rules of RFC 6265.

`http.cookiejar` follows older rules than browsers: it drops `Domain=localhost`, for one, and has no bounds.
"""

import re
import time
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from linkdb import tokens, urls
from linkdb.extract.dates import http_date

MAX_COOKIES = 180
MAX_COOKIE_SIZE = 4096

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile(r"-?[0-9]+")
_ADDRESS = re.compile(r"[0-9.]+|\[.*")
_PORT = re.compile(r":[0-9]+$")
_LOOPBACK = re.compile(r"(?:.+\.)?localhost\.?|127(?:\.[0-9]+){3}|0\.0\.0\.0|\[::1?\]")


def is_loopback(url: str) -> bool:
    """Whether the URL names the machine of whoever follows it."""
    return _LOOPBACK.fullmatch(_host(url)) is not None


class _Key(NamedTuple):
    name: str
    domain: str
    path: str
    host_only: bool

    def covers(self, host: str) -> bool:
        return host == self.domain if self.host_only else _in_domain(host, self.domain)


class _Cookie(NamedTuple):
    pair: str
    secure: bool
    expires: float


class Jar:
    def __init__(self) -> None:
        self._cookies: dict[_Key, _Cookie] = {}
        self._capacity = MAX_COOKIES

    def __bool__(self) -> bool:
        return bool(self._cookies)

    def copy(self, for_urls: Iterable[str] | None = None) -> "Jar":
        """A jar of its own, with all the cookies or with those for the hosts of these URLs."""
        jar = Jar()
        jar._capacity = self._capacity
        names = None if for_urls is None else [_host(url) for url in for_urls]
        jar._cookies = {
            key: cookie
            for key, cookie in self._cookies.items()
            if names is None or any(key.covers(name) for name in names)
        }
        return jar

    def values(self) -> list[str]:
        """The values that may be secrets."""
        values = (cookie.pair.partition("=")[2].strip('"') for cookie in self._cookies.values())
        return list(filter(tokens.is_distinctive, values))

    def add(
        self, name: str, value: str, *, domain: str, path: str, host_only: bool, secure: bool, expires: float
    ) -> None:
        """Keep a cookie that the user gave. It does not count towards the limit on those that servers set."""
        pair = f"{name}={value}" if name else value
        if expires > time.time():
            self._cookies[_Key(name, domain, path, host_only)] = _Cookie(pair, secure, expires)
            self._capacity += 1

    def take(self, url: str, set_cookie_values: Iterable[str]) -> None:
        """Keep what the answer from `url` set, and forget what it expired."""
        for line in set_cookie_values:
            if parsed := _parse(url, line):
                key, cookie = parsed
                self._cookies[key] = cookie
                if cookie.expires <= time.time():
                    del self._cookies[key]
                elif len(self._cookies) > self._capacity:
                    del self._cookies[next(iter(self._cookies))]

    def header(self, url: str) -> str | None:
        """The Cookie field of a request for `url`: longer paths first, then older cookies."""
        if not self._cookies:
            return None
        host, path, now = _host(url), urls.path(url), time.time()
        # Browsers trust the loopback interface as they trust TLS.
        is_secure = url.startswith("https:") or is_loopback(url)
        pairs = [
            cookie.pair
            for key, cookie in sorted(self._cookies.items(), key=lambda item: -len(item[0].path))
            if key.covers(host)
            and (path == key.path or path.startswith(key.path.removesuffix("/") + "/"))
            and (is_secure or not cookie.secure)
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
