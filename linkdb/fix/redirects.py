"""Whether a link can safely be replaced by the address that it redirects to."""

import re
from urllib.parse import parse_qsl, urlsplit

from linkdb import urls
from linkdb.fix import paths
from linkdb.fix.suggestion import PERMANENT_REDIRECT
from linkdb.store.repairs import Suggestion

_ISO_639_1 = (
    "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja "
    "ka kk km kn ko ky lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta "
    "te th tl tr uk ur uz vi zh"
)
_LANGUAGE = re.compile(rf"({_ISO_639_1.replace(' ', '|')})([-_][a-z0-9]{{2,4}}){{0,2}}")
_LANGUAGE_PARAMETERS = ("hl", "lang", "language", "locale")
_SIGN_IN = re.compile(
    r"[/.](log-?[io]n|sign[-_]?(in|on|up)|sso|saml|o?auth(2|orize|enticate)?|wp-login|accounts?)([/.]|$)"
)
_ERROR_PAGE = re.compile(r"40[34]|410|error|(page[-_]?)?not[-_]?found")
_FRONT_PAGE_NAMES = ("home", "default.aspx")
_LATEST = ("latest", "stable", "current")
_PERMANENT_IDENTIFIERS = ("doi.org", "dx.doi.org", "hdl.handle.net", "purl.org", "w3id.org", "n2t.net")
"""Hosts whose addresses are meant to outlast the ones that they redirect to."""


def follow_permanent(url: str, destination: str, root: str | None) -> Suggestion:
    """The end of a chain of permanent redirects, with any reason for doubt added to the grounds."""
    doubt = _doubt(url, destination.partition("#")[0], root)
    return Suggestion(destination, f"{PERMANENT_REDIRECT} {doubt}".strip(), sure=not doubt)


def _doubt(url: str, final: str, root: str | None) -> str:
    before, after = _segments(url), _segments(final)
    if _SIGN_IN.search(final.partition("?")[0].lower()) and not _SIGN_IN.search(
        url.partition("?")[0].lower()
    ):
        return "to a sign-in"
    if _languages(final) - _languages(url) or (_languages(url) and not _languages(final)):
        return "to another language"
    is_front_page = not after or (root is not None and final.startswith(root) and after == _segments(root))
    if before != after and (is_front_page or after == before[: len(after)]):
        return "to a front page"
    if "?" in url and "?" not in final and is_front_page:
        return "to a front page"
    if after and after[-1:] != before[-1:] and _ERROR_PAGE.fullmatch(after[-1]):
        return "to an error page"
    if urls.site(url) in _PERMANENT_IDENTIFIERS:
        return "from a permanent identifier"
    if any(word in before and word not in after for word in _LATEST):
        return "to one version"
    if url.startswith("https:") and not final.startswith("https:"):
        return "to plain HTTP"
    if _parameters(final).keys() - _parameters(url).keys():
        return "that adds a query"
    return ""


def _segments(url: str) -> list[str]:
    """Those of the path that tell a page from the front page."""
    found = paths.stem(urls.path(url)).lower().split("/")
    return [one for one in found if one and one not in _FRONT_PAGE_NAMES and not _LANGUAGE.fullmatch(one)]


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _languages(url: str) -> set[str]:
    """The language codes in the first label of the host, the path and the query."""
    places = [urls.site(url).partition(".")[0], *re.split(r"[/.]", urls.path(url))]
    places += [value for key, value in _parameters(url).items() if key.lower() in _LANGUAGE_PARAMETERS]
    return {place.lower() for place in places if _LANGUAGE.fullmatch(place.lower())}
