"""Finds the tokens that URLs carry, and keeps their values out of what is stored or printed. No I/O."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from linkdb import urls

HIDDEN = "hidden"
MAX_VAULT_URLS = 100_000

Purpose = Literal["anti-forgery", "access", "session"]

_PLAIN = re.compile(r".{0,5}|[A-Za-z][a-z]{0,9}|[A-Z]{1,10}|[0-9]{1,7}")
_DISTINCTIVE = re.compile(r".{16}|[A-Za-z][0-9]+[A-Za-z]|[0-9][A-Za-z]+[0-9]")
_RANDOM = re.compile(r"(?=.{16})(?=.*[0-9]).*(?:[0-9][A-Za-z]+[0-9].*[A-Za-z]|[A-Za-z0-9]{16}).*")


def may_be_secret(value: str) -> bool:
    """False for what is too short or too ordinary, such as `1`, `ETH` or `english`."""
    return _PLAIN.fullmatch(value) is None


def is_distinctive(value: str) -> bool:
    """Whether a cookie's or a header's value can be hidden wherever it occurs, unlike `en-GB` or a name."""
    return may_be_secret(value) and _DISTINCTIVE.search(value) is not None


# Each row has a purpose, the parameter names in lower case with no punctuation, and a test for the value.
# The first row that matches a name decides. A name that also has harmless uses needs a stricter test.
_PARAMETERS: list[tuple[Purpose, str, Callable[[str], object]]] = [
    # Django, Spring, Symfony, Invision, Gitea; WordPress
    ("anti-forgery", r".*(?:csrf|xsrf|forgery).*|(?:.*wp|ajax)nonce", bool),
    # DokuWiki; Rails; ASP.NET; Jira and Confluence; MediaWiki; XenForo; Nextcloud; Concrete; Drupal and Trac
    (
        "anti-forgery",
        r"sectok|(?:authenticity|requestverification|atl|wpedit|xf|request|ccm|form)token",
        bool,
    ),
    # Moodle; Magento; MyBB; vBulletin; Vanilla; SMF; Silverstripe
    ("anti-forgery", r"sesskey|formkey|mypostkey|logoutkey|logouthash|transientkey|sesc", bool),
    # MediaWiki, Drupal, Laravel and TYPO3; vBulletin; Silverstripe; Plone; Jenkins; WordPress plugins
    ("anti-forgery", r"(?:security)?token|securityid|authenticator|(?:jenkins)?crumb", may_be_secret),
    ("anti-forgery", r"(?!an+o).*nonce", may_be_secret),
    # XenForo
    ("anti-forgery", r"t", re.compile(r"[0-9]{10}(?:,|%2[Cc])[0-9a-f]{32}").fullmatch),
    # SMF makes up the name too.
    ("anti-forgery", r"[a-f][0-9a-f]{6,11}", re.compile(r"[0-9a-f]{32}").fullmatch),
    # PHP; Java; classic ASP; ColdFusion; osCommerce; Zen Cart; OXID; TYPO3; Perl
    ("session", r"phpsess(?:ion)?id|jsessionid|aspsessionid.*|aspnetsessionid|cftoken|oscsid|zenid", bool),
    ("session", r"forcesid|fetypouser|cgisessid", bool),
    # phpBB and others. A short value is more often the number of a story or of a conference session.
    ("session", r"sid|sessid|session(?:id)?", re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w,%]{20,}").fullmatch),
    # These say where a listing goes on, and open nothing.
    ("access", r".*(?:page|next|prev|continuation|pagination|cursor|sync)token", lambda value: False),
    ("access", r"(?:access|auth|private|api|id|refresh|bearer)token|(?:x?api|access|secret|auth)key", bool),
    ("access", r"password|passwd|clientsecret|tokenauth|xvercelprotectionbypass|vercelshare", bool),
    ("access", r".*(?:token|secret|signature|credential|jwt|hmac|apikey|accesskeyid)|sig|pwd", may_be_secret),
    ("access", r"key|auth|authorization|code|ticket|pass|preview(?:key)?", _RANDOM.fullmatch),
    # phpBB. Static files use the same form against stale caches, so it alone makes no action.
    ("access", r"hash", re.compile(r"[0-9a-f]{8}").fullmatch),
]

# A URL inside a parameter has its separators percent-encoded, once for each level.
_NAME = re.compile(r"(?:[?&;#]|%(?:25)*(?:3[FfBb]|2[63]))([\w.\[\]-]{1,64})(=|%(?:25)*3[Dd])", re.ASCII)
_VALUE = re.compile(r"""[^?&;#\s"<>\\]*(?<![.,:)\]'])""")
_ENCODED_VALUE = re.compile(r"""(?:(?!%(?:25)*(?:2[63]|3[BbFf]))[^?&;#\s"<>\\])*(?<![.,:)\]'])""")
_JOOMLA = re.compile(r"""[0-9a-f]{32}(?:=1(?![^&#\s"'<\\])|%(?:25)*3[Dd]1(?![^%&#\s"'<\\]))""")
_IN_PATH = re.compile(r"(?<=/form_key/)[A-Za-z0-9]{16}\b")
"""Magento writes its parameters as segments."""
_PUNCTUATION = re.compile(r"[^a-z0-9]")


class Token(NamedTuple):
    purpose: Purpose
    name: str
    value: str
    """As written."""
    start: int
    end: int
    replacement: str = HIDDEN
    """What is stored in place of the text from `start` to `end`."""


def find(text: str) -> Iterator[Token]:
    """The token parameters of the URLs in a text, with those that are hidden already."""
    if "=" not in text and "%" not in text:
        return
    end = 0
    for match in _NAME.finditer(text):
        name, equals = match.groups()
        if match.start() < end:
            continue
        if row := _row_for(name):
            purpose, accepts = row
            value = (_VALUE if equals == "=" else _ENCODED_VALUE).match(text, match.end())
            if value and (value[0] == HIDDEN or accepts(value[0])):
                end = value.end()
                yield Token(purpose, name, value[0], match.end(), end)
        elif len(name) == 32 and _JOOMLA.match(text, match.start(1)):
            # Joomla's token is the name of a parameter whose value is 1.
            yield Token(
                "anti-forgery", "token", name, match.start(1), match.end() + 1, f"token{equals}{HIDDEN}"
            )


@lru_cache(1024)
def _row_for(name: str) -> tuple[Purpose, Callable[[str], object]] | None:
    bare = _PUNCTUATION.sub("", name.lower())
    return next(((purpose, test) for purpose, names, test in _PARAMETERS if re.fullmatch(names, bare)), None)


def hide(text: str, secrets: Iterable[str] = ()) -> str:
    """The text with `hidden` in place of each token's value, and of each of the secrets."""
    text = _replace(text, attrgetter("replacement"))
    if "/form_key/" in text:
        text = _IN_PATH.sub(HIDDEN, text)
    if secrets:
        for spelling in _spellings(tuple(secrets)):
            text = text.replace(spelling, HIDDEN)
    return text


def _replace(text: str, value_for: Callable[[Token], str]) -> str:
    pieces, end = [], 0
    for token in find(text):
        pieces += [text[end : token.start], value_for(token)]
        end = token.end
    return "".join(pieces) + text[end:] if pieces else text


@lru_cache(8)
def _spellings(secrets: tuple[str, ...]) -> list[str]:
    """Longest first, since one may hold another. Replacing a value like `1` would spoil unrelated text."""
    spellings = {
        spelling for secret in secrets for spelling in (secret, unquote(secret), quote(secret, safe=""))
    }
    return sorted(filter(may_be_secret, spellings), key=len, reverse=True)


def values_in(url: str) -> list[str]:
    """The values of a URL's tokens, as written."""
    return [token.value for token in find(url) if token.value != HIDDEN]


class Vault:
    """Remembers the real form of each URL that is stored with something hidden, for its request."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets = tuple(secrets)
        self._real: OrderedDict[str, str] = OrderedDict()
        self._typed: dict[tuple[str, str], str] = {}
        """The secrets that were seen as tokens, by host and name. A site may repeat one in all its links."""

    def hide(self, url: str) -> str:
        stored = hide(url, self._secrets)
        if stored != url:
            typed = (token for token in find(url) if token.value in self._secrets)
            self._typed.update({(urls.site(url), token.name): token.value for token in typed})
            self._real[stored] = url
            self._real.move_to_end(stored)
            if len(self._real) > MAX_VAULT_URLS:
                self._real.popitem(last=False)
        return stored

    def reveal(self, url: str) -> str | None:
        """The URL to request for a stored one, or None if its token is no longer known."""
        if HIDDEN not in url:
            return url
        if url in self._real:
            return self._real[url]
        real = _replace(url, lambda token: self._typed.get((urls.site(url), token.name), token.value))
        return None if any(token.value == HIDDEN for token in find(real)) else real
