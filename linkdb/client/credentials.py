"""What each request carries and may do. Secrets and trust go only where the user pointed."""

import base64
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote_to_bytes, urlsplit

from linkdb import tokens, urls
from linkdb.client.cookies import Jar
from linkdb.client.query import Headers, Query
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings
from linkdb.transport.base import Request

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_HARMLESS_HEADERS = (
    "accept",
    "user-agent",
    "referer",
    "from",
    "host",
    "cache-control",
    "pragma",
    "dnt",
    "sec-",
)


class Credentials:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._agent = settings.user_agent + (f" ({settings.email})" if settings.email else "")
        typed = [url for url in (*settings.targets, *settings.sitemap) if url.startswith(urls.WEB)]
        moved = [new for _, new in settings.remap if new.startswith(urls.WEB)]
        origins = {
            url: urls.origin(urls.remapped(urls.without_credentials(url), settings.remap)) for url in typed
        }
        # A --remap may point at a stranger's mirror, so it gets secrets only if no target names the site.
        self._origins = {*origins.values(), *(() if settings.targets else map(urls.origin, moved))}
        self._typed_hosts = {urls.site(url) for url in (*origins.values(), *moved)}
        self._passwords = {
            origin: basic
            for url, origin in (*origins.items(), *((url, urls.origin(url)) for url in moved))
            if (basic := _basic(url))
        }
        self._secret_headers = [
            h for h in settings.header if not h.name.lower().startswith(_HARMLESS_HEADERS)
        ]
        self._file_cookies = self._read_cookie_file()
        self.start_cookies = Jar()
        """What the start pages set. They last for the run, and are never stored."""
        self.typed_tokens = [value for url in typed for value in tokens.values_in(url)]
        places = {place for h in self._secret_headers for place in ([h.host] if h.host else self._origins)}
        places |= {origin for url, origin in origins.items() if tokens.values_in(url) or self._file_cookies}
        self.places = sorted(places | set(self._passwords))
        """The origins and hosts that get a password, a token, a cookie, or a header that may be one."""
        self.secrets = [*self.typed_tokens, *self._file_cookies.values(), *self._header_secrets()]
        self._vault = tokens.Vault(self.secrets)
        self._terms = lru_cache(1024)(self._work_out_terms)

    def is_typed(self, url: str) -> bool:
        return urls.site(url) in self._typed_hosts

    def is_typed_or_www(self, url: str) -> bool:
        bare = urls.site(url).removeprefix("www.")
        return not self._typed_hosts.isdisjoint((bare, f"www.{bare}"))

    def is_signed_in(self, url: str) -> bool:
        return urls.site(url) in {urls.site(place) or place for place in self.places}

    def hide(self, url: str) -> str:
        """A URL as it may be stored. Its tokens are remembered in memory, in case it is requested."""
        return self._vault.hide(url) if self.places else url

    def hide_in_text(self, text: str) -> str:
        return tokens.hide(text, self.secrets) if self.places else text

    def reveal(self, url: str) -> str | None:
        """None if it had a token that this run has not seen."""
        return self._vault.reveal(url) if self.places else url

    def request(self, query: Query, url: str, method: str, *, own_host: bool, page: bool) -> Request:
        """`url` is the query's, revealed."""
        headers, allow_private, insecure = self._terms(urls.origin(url))
        jars = (
            self._file_cookies if self._file_cookies and self._takes_file_cookies(url) else None,
            self.start_cookies if own_host and not query.is_target else None,
            query.jar,
        )
        cookies = [("Cookie", value) for jar in jars if jar and (value := jar.header(url))]
        if cookies or query.headers:
            headers = _merged((*headers, *cookies, *query.headers))
        return Request(url, method, headers, allow_private, insecure, page)

    def _takes_file_cookies(self, url: str) -> bool:
        bare = urls.site(url).removeprefix("www.")
        return any(urls.site(origin).removeprefix("www.") == bare for origin in self._origins)

    def _read_cookie_file(self) -> Jar:
        if (path := self._settings.cookie_file) is None:
            return Jar()
        from linkdb.client.cookie_file import read_cookie_file

        homes = [f"{origin}/" for origin in sorted(self._origins)]
        homes += [
            home.replace("://www.", "://") if "://www." in home else home.replace("://", "://www.")
            for home in homes
        ]
        if not (jar := read_cookie_file(path).copy(homes)):
            site = urls.site(homes[0]) if homes else "a URL that you typed"
            raise LinkdbError(
                f"{path} has no cookie for {site} that is still valid: sign in and export it again"
            )
        return jar

    def _header_secrets(self) -> list[str]:
        """The words of the headers that are no ordinary text: a bearer token, or each cookie's value."""
        words = (word for header in self._secret_headers for word in header.value.replace(";", " ").split())
        values = (word.partition("=")[2] or word for word in words)
        return list(filter(tokens.is_distinctive, values))

    def _work_out_terms(self, origin: str) -> tuple[Headers, bool, bool]:
        settings = self._settings
        headers = [("User-Agent", self._agent), ("Accept", _ACCEPT)]
        if origin in self._passwords:
            headers.append(("Authorization", self._passwords[origin]))
        if origin in self._origins:
            headers += [header[:2] for header in settings.header if header.host is None]
        headers += [header[:2] for header in settings.header if header.host in (origin, urls.site(origin))]
        typed = self.is_typed(origin)
        return _merged(headers), settings.allow_private or typed, settings.insecure and typed


def _merged(headers: Iterable[tuple[str, str]]) -> Headers:
    """The last header of each name wins, and so does the last cookie of each name."""
    merged: dict[str, tuple[str, str]] = {}
    for name, value in headers:
        key = name.lower()
        if key == "cookie" and key in merged:
            renewed = {pair.partition("=")[0].strip() for pair in value.split(";")}
            kept = [
                pair.strip()
                for pair in merged[key][1].split(";")
                if pair.partition("=")[0].strip() not in renewed
            ]
            value = "; ".join([*kept, value])
        merged[key] = name, value
    return tuple(merged.values())


def _basic(url: str) -> str | None:
    if url == urls.without_credentials(url):
        return None
    user, _, password = urlsplit(url).netloc.rpartition("@")[0].partition(":")
    return "Basic " + base64.b64encode(unquote_to_bytes(user) + b":" + unquote_to_bytes(password)).decode()
