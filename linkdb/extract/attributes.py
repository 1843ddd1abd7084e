"""The small languages inside attribute values: `srcset`, a refresh, `rel`."""

import re
from functools import lru_cache

from linkdb.extract.model import Role

SPACE = " \t\n\f\r"

_CANDIDATE = re.compile(rf"[{SPACE},]*+([^{SPACE}]++)(?:(?<=,)|(?:[^,(]++|\([^)]*+)*+)")
_REFRESH = re.compile(
    r"\s*+[\d.]++(?=[;,\s])\s*+[;,]?+\s*+(?:url\s*+=\s*+)?+(?:'([^']*)|\"([^\"]*)|(.*))", re.I | re.S | re.A
)

_NAVIGATIONS = {
    *("alternate", "amphtml", "appendix", "author", "bookmark", "canonical", "chapter", "contents"),
    *("copyright", "first", "glossary", "help", "home", "index", "last", "license", "me", "next", "prev"),
    *("prerender", "previous", "privacy-policy", "section", "shortlink", "start", "subsection"),
    *("terms-of-service", "toc", "top", "up"),
}
# Hosts to warm up, names of vocabularies, and endpoints that answer only their own protocol.
_NEVER_ASKED_FOR = {
    *("preconnect", "dns-prefetch", "profile", "pingback", "webmention", "edituri", "hub", "micropub"),
    *("microsub", "authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider"),
}


def srcset(value: str) -> list[str]:
    """HTML, "parse a srcset attribute": a URL runs to white space, so it may hold commas."""
    return [url.rstrip(",") for url in _CANDIDATE.findall(value.rstrip(SPACE + ","))]


def refresh_url(value: str) -> str | None:
    """HTML, "shared declarative refresh steps". None if the page only reloads, or the value is invalid."""
    found = _REFRESH.match(value)
    return (found and (found[1] or found[2] or found[3] or "").strip(SPACE)) or None


@lru_cache(256)
def link_role(rel: str, destination: str) -> Role:
    """What a browser does with a `link` element, from its `rel` and `as`."""
    names = set(rel.lower().split())
    if "stylesheet" in names or ("preload" in names and destination.lower() == "style"):
        return "sheet"
    if names and all(name in _NEVER_ASKED_FOR or name.startswith("schema.") for name in names):
        return "not-a-resource"
    return "page" if names & _NAVIGATIONS and "icon" not in names else "resource"
