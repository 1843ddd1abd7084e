"""The small languages inside attribute values: `srcset`, a refresh, `rel`."""

import re
from functools import lru_cache

from linkdb.extract.model import Kind, Role, Stub

SPACE = " \t\n\f\r"
MAX_REL = 100
MAX_HREFLANG = 35

_CANDIDATE = re.compile(rf"[{SPACE},]*+([^{SPACE}]++)(?:(?<=,)|(?:[^,(]++|\([^)]*+)*+)")
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d*+)[\d.]*+(?=[;,\s])\s*+[;,]?+\s*+"
    r"(?:url\s*+=\s*+)?+(?:'([^']*)|\"([^\"]*)|(.*))",
    re.I | re.S | re.A,
)

# A path or a file name, with no placeholder. Holder.js draws its images itself.
_LAZY_ADDRESS = re.compile(r"(?!#|.*holder\.js/)(?=.*(?:/|\.[a-z]))[^{}<>\[\]|\n]+", re.I)

_FILE_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "mask-icon", "modulepreload"}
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


def is_lazy_address(value: str) -> bool:
    """Whether the value of `data-src` is an address. Scripts also keep names, numbers and patterns there."""
    return _LAZY_ADDRESS.fullmatch(value.strip(SPACE)) is not None


def parse_refresh(value: str) -> Stub | None:
    """HTML, "shared declarative refresh steps". None if the page only reloads, or the value is invalid."""
    found = _REFRESH.match(value)
    if found is None:
        return None
    href = (found[2] or found[3] or found[4] or "").strip(SPACE)
    return Stub(href, float(found[1] or 0)) if href else None


@lru_cache(256)
def with_relation(kind: Kind, rel: str | None, hreflang: str | None) -> Kind:
    return kind._replace(
        rel=" ".join((rel or "").lower().split())[:MAX_REL] or None,
        hreflang=(hreflang or "").strip()[:MAX_HREFLANG] or None,
    )


@lru_cache(256)
def link_kind(rel: str | None, destination: str | None, hreflang: str | None) -> Kind:
    """The kind of a `link` element, from its `rel`, `as` and `hreflang`."""
    names = set((rel or "").lower().split())
    preloads = (destination or "").lower() if "preload" in names else ""
    needs_file = preloads in ("image", "script", "style") or not names.isdisjoint(_FILE_RELATIONS)
    kind = Kind("link", "href", _link_role(names, preloads), needs_file=needs_file)
    return with_relation(kind, rel, hreflang)


def _link_role(names: set[str], preloads: str) -> Role:
    if "stylesheet" in names or preloads == "style":
        return "sheet"
    if names and all(name in _NEVER_ASKED_FOR or name.startswith("schema.") for name in names):
        return "not-a-resource"
    return "page" if names & _NAVIGATIONS and "icon" not in names else "resource"
