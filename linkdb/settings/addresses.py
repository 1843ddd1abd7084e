"""Readers of the options that say where: targets, sitemaps, the base URL and remapped prefixes."""

import os
import re

from linkdb import tokens, urls
from linkdb.settings import values

_HAS_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_HOST = re.compile(r"(?:localhost|\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(?::\d+)?", re.IGNORECASE)
_HOST_NAME = re.compile(r"(?:\w[\w.-]*|\[.+\])(?::\d+)?")
_FILE_NAME = re.compile(r"\.(?:x?html?|xml|txt|gz|rss|atom|toml|db|php|json)$", re.IGNORECASE)


def shown(text: str) -> str:
    """Quoted for a message, with no token and no password, even one whose `/` or `#` breaks the URL."""
    text = tokens.hide(text)
    return repr(re.sub(r"^(\s*\w+:/+)?[^/]*:.*@", r"\1", urls.without_credentials(text), flags=re.DOTALL))


def web_url(value: object) -> str:
    """An absolute http or https URL with no fragment. A bare host means https."""
    typed = values.text(value).strip()
    url = urls.resolve("about:blank", f"https://{typed}" if _is_bare_host(typed) else typed)
    if url is None and re.match(r"\w+://[^/@]*:[^@]*[/?#][^@]*@", typed):
        raise ValueError(f"in the password for {shown(typed)}, write / as %2F, ? as %3F and # as %23")
    if url is None:
        raise ValueError(f"{shown(typed)} is not a valid http or https URL")
    if not url.startswith(urls.WEB):
        raise ValueError(f"{shown(typed)} is not an http or https URL")
    return url.partition("#")[0]


def target(value: object) -> str:
    if _is_url(value):
        return web_url(value)
    name = values.path(value)
    if os.path.isdir(name):
        return name
    if os.path.exists(name):
        raise ValueError(
            f"{shown(name)} is a file; give its folder, use linkdb check, or for a list use --urls"
        )
    raise ValueError(f"there is no folder {shown(name)}; a URL starts with http:// or https://")


def sitemap(value: object) -> str:
    if value == "auto":
        return "auto"
    if _is_url(value):
        return web_url(value)
    name = values.path(value)
    if os.path.isdir(name) or not os.path.exists(name):
        raise ValueError(f"there is no file {shown(name)}; give a file, a URL or auto")
    return name


def base_url(value: object) -> str:
    url = urls.without_credentials(web_url(value))
    if "?" in url:
        raise ValueError(f"{shown(url)} has a query, so no file can be under it")
    return url.removesuffix("/") + "/"


def host(value: object) -> str:
    """A site, as `urls.site` gives it. A whole URL stands for its host."""
    typed = values.text(value).strip()
    url = urls.normalise(typed if _HAS_SCHEME.match(typed) else f"https://{typed}") or ""
    if not url.startswith(urls.WEB) or not _HOST_NAME.fullmatch(urls.site(url)):
        raise ValueError(f"{shown(typed)} is not a host, such as github.com")
    return urls.site(url)


def remaps(value: object) -> list[tuple[str, str]]:
    """`FROM=TO`, a pair, or a table of them."""
    if isinstance(value, dict):
        return [_remap(old, new) for old, new in value.items()]
    if isinstance(value, list | tuple) and len(value) == 2:
        return [_remap(*value)]
    rule = values.text(value)
    sides = re.fullmatch(r"(.+?)=(\s*https?://.+)", rule, re.IGNORECASE) or re.fullmatch(r"(.+?)=(.+)", rule)
    if not sides:
        raise ValueError(f"expected FROM=TO, two URL prefixes, not {shown(rule)}")
    return [_remap(sides[1], sides[2])]


def _remap(old: object, new: object) -> tuple[str, str]:
    source, result = urls.without_credentials(web_url(old)), web_url(new)
    # Normalising gives a bare host a slash, which the other side must then have too.
    if any(
        url.endswith("/") and not str(typed).endswith("/") for url, typed in ((source, old), (result, new))
    ):
        return source.removesuffix("/") + "/", result.removesuffix("/") + "/"
    return source, result


def locate(folder: str, typed: str) -> str:
    """What a target or sitemap written in `folder` is called from the current folder."""
    if typed == "auto" or _is_url(typed, folder):
        return typed
    return locate_path(folder, typed)


def locate_path(folder: str, typed: str) -> str:
    """The same, for what can only be a path."""
    return os.path.normpath(os.path.join(folder, os.path.expanduser(typed))) if typed.strip() else typed


def locate_program(folder: str, typed: str) -> str:
    """The same, for a program: a bare name is looked up on PATH."""
    return locate_path(folder, typed) if os.path.dirname(typed) else typed


def _is_url(value: object, folder: str = "") -> bool:
    if not isinstance(value, str):
        return False
    if _HAS_SCHEME.match(value):
        return True
    return _is_bare_host(value) and not os.path.exists(os.path.join(folder, value))


def _is_bare_host(typed: str) -> bool:
    host = re.split(r"[/?#]", typed.strip(), maxsplit=1)[0]
    return bool(_HOST.fullmatch(host)) and not _FILE_NAME.search(host)


def same_target(one: str, other: str) -> bool:
    """Whether two targets as typed name one place. Neither need exist."""

    def place(typed: str) -> str:
        if not _is_url(typed):
            return os.path.abspath(os.path.expanduser(typed))
        return urls.normalise(typed if _HAS_SCHEME.match(typed) else f"https://{typed}") or typed

    return place(one) == place(other)
