"""URLs as the WHATWG standard reads them. Other modules pass them around as serialised strings."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ada_url import check_url, join_url

WEB = ("http://", "https://")
CODE_SCHEMES = ("data", "javascript")
CONTACT_SCHEMES = ("mailto", "tel", "sms")
BARE_SCHEMES = frozenset(f"{scheme}:" for scheme in (*CODE_SCHEMES, *CONTACT_SCHEMES))

MAX_LENGTH = 32_768
"""Above what servers accept: 8 KB for nginx and Apache, and 16 to 32 KB for IIS and the large CDNs."""
_CUT_LENGTH = 200

_SCHEME = re.compile(r"[\0- ]*([A-Za-z][A-Za-z\t\n\r]*):")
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


@lru_cache(16)
def is_valid(url: str) -> bool:
    """Whether it is an absolute URL that a browser would accept."""
    return check_url(url)


def cut(url: str) -> str:
    """The URL, or if it is too long its start and an ellipsis, which no valid URL ends in."""
    return url if len(url) <= MAX_LENGTH else url[:_CUT_LENGTH] + "…"


def is_cut(url: str) -> bool:
    """Its length tells nothing, since tokens and session ids are taken out after the cut."""
    return url.endswith("…") and is_valid(url[:-1])


def bare_scheme(href: str, *, keep_contacts: bool) -> str | None:
    """What stands for an address that is not stored, such as `mailto:`."""
    scheme = "".join(found[1].split()).lower() if (found := _SCHEME.match(href)) else ""
    hidden = scheme in CODE_SCHEMES or (scheme in CONTACT_SCHEMES and not keep_contacts)
    return f"{scheme}:" if hidden else None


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


def remapped(url: str, remaps: Iterable[tuple[str, str]]) -> str:
    """The URL with the first matching prefix of --remap replaced."""
    for old, new in remaps:
        if url.startswith(old):
            if new.startswith(old) and url.startswith(new):  # it is there already
                return url
            return normalise(new + url[len(old) :]) or url
    return url
