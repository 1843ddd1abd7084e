"""URLs as the WHATWG standard reads them. Other modules pass them around as serialised strings."""

import re
from functools import lru_cache

from ada_url import join_url

WEB = ("http://", "https://")

_PARTS = re.compile(r"([a-z][a-z0-9+.-]*://(?:[^/?#@]*@)?([^/?#]*))([^?#]*)")
_USERINFO = re.compile(
    r"^([\0- ]*(?:https?:[/\\]*|(?:[a-z][a-z0-9+.-]*:)?[/\\]{2,}))[^/\\?#]*@", re.IGNORECASE
)
_PASSWORD_IN_TEXT = re.compile(r"(?<=://)[^\s/?#@:&]*:[^\s/?#]*@")
_LOOSE_USERINFO = re.compile(r"^([^/\\@]*[/\\]{2,})(?:[^/?#:]*:.*|[^/?#]*)@", re.DOTALL)


def resolve(base: str, href: str) -> str | None:
    """The absolute form of `href`, or None if a browser would refuse it."""
    try:
        return join_url(base, href)
    except ValueError:
        return None


def normalise(url: str) -> str | None:
    """An absolute URL as the crawl file holds it, with no fragment and no credentials."""
    parsed = resolve("about:blank", url.partition("#")[0])
    return parsed and without_credentials(parsed)


def without_credentials(url: str) -> str:
    """A URL, normalised or as written, less its `user:password@`."""
    return _USERINFO.sub(r"\1", url) if "@" in url else url


def without_passwords(text: str) -> str:
    """Text less the `user:password@` of any URL in it."""
    return _PASSWORD_IN_TEXT.sub("", text) if "@" in text else text


def defused(text: str) -> str:
    """What is not a valid URL, less what may be a password. It stays invalid."""
    return _LOOSE_USERINFO.sub(r"\1[hidden]", text) if "@" in text else text


@lru_cache(1024)
def _parts(url: str) -> tuple[str, str, str]:
    """A URL is asked for its parts many times on its way through a crawl."""
    parts = _PARTS.match(url)
    if parts is None:
        return "", "", ""
    return without_credentials(parts[1]), parts[2].removesuffix(":80").removesuffix(":443"), parts[3]


def origin(url: str) -> str:
    """`https://example.com:8443`; empty for a URL with no host."""
    return _parts(url)[0]


def site(url: str) -> str:
    """The host name, with any port other than 80 and 443; empty for a URL with no host."""
    return _parts(url)[1]


def path(url: str) -> str:
    """The path, still percent-encoded; empty for a URL with no host."""
    return _parts(url)[2]
