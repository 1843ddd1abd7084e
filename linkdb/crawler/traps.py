"""Keeps a crawl out of the parts of a site that never end, and says what it left out. No I/O."""

import re
import shlex
from collections import Counter, deque
from typing import Literal

from cachetools import LRUCache

from linkdb import urls
from linkdb.crawler.calendars import Calendars
from linkdb.crawler.likeness import without_timings
from linkdb.crawler.recent import RecentSet
from linkdb.extract.content import Content

MAX_SEGMENT_REPEATS = 4
RUNAWAY_URLS = 1000
"""A queue is running away when this many URLs wait, and most of the latest are of one pattern."""
ENDLESS_DEPTH = 1000
"""A page this many clicks deep is in a series that most likely has no end."""
_MAX_NOTES = 5
_FEW_VARIANTS = 5
"""So many query strings of a path are compared by hash alone. Asking for text rules out a 304 answer."""

_RANDOM_SEGMENT = re.compile(r"(?<=./)[0-9a-f-]{16,}(?![^/])")
_DIGITS = re.compile(r"[0-9]+")

# A wiki's histories, old revisions and special pages, by its generator meta tag. Their nofollow counts even
# if the start page says it too, as DokuWiki's does for five days after each change.
_WIKI_TOOLS = {
    "DokuWiki": re.compile(r"[?&](?:do|rev|idx|media|image|ns)="),
    "MediaWiki": re.compile(
        r"[?&](?:action|oldid|diff)=|/api\.php"
        r"|[/=](?:Special|Spezial|Sp%C3%A9cial|Especial|Speciale|Speciaal|Specjalna)(?::|%3A)"
    ),
}


class Traps:
    def __init__(self, max_variants: int) -> None:
        self._max_variants = max_variants
        self._variants: LRUCache[str, int] = LRUCache(20_000)
        """How many query strings have been requested for each path."""
        self._calendars = Calendars()
        self._pages = RecentSet(30_000)
        self.nofollow_hosts: set[str] = set()
        """Those whose start page says nofollow. A resumed crawl does not read that page again."""
        self._cuts: dict[str, str] = {}
        """The first few patterns that were cut, each with its cause."""
        self._latest: deque[str] = deque(maxlen=RUNAWAY_URLS)
        self._waiting = 0

    def refusal(self, url: str) -> str | None:
        """Why this URL of the site is a trap. If it is none, it counts as requested."""
        self._waiting -= 1
        path, mark, _ = url.partition("?")
        if segment := _repeated_segment(url):
            cause = f"one segment occurs over {MAX_SEGMENT_REPEATS} times in its path"
            return self._cut(f"*/{segment}/*{segment}/*", cause)
        if mark and (parameter := _repeated_parameter(url)):
            cause = f"one parameter occurs over {MAX_SEGMENT_REPEATS} times in its query"
            return self._cut(f"*{urls.path(url)}?*{parameter}*&{parameter}*", cause)
        if mark and self._variants.get(path, 0) >= self._max_variants:
            cause = f"its path has had {self._max_variants:,} query strings, the limit of --max-variants"
            return self._cut(_pattern(url), cause)
        if self._calendars.ends_at(url):
            return self._cut(_pattern(url), "hundreds of pages like it differ only in their dates")
        self.remember(url)
        return None

    def remember(self, url: str) -> None:
        """Count a URL as requested."""
        path, mark, _ = url.partition("?")
        if mark:
            self._variants[path] = self._variants.get(path, 0) + 1
        self._calendars.count(url)

    def wants_text(self, url: str) -> bool:
        """Whether `review` will need the text of this page."""
        path, mark, _ = url.partition("?")
        return bool(mark and self._variants.get(path, 0) > _FEW_VARIANTS) or self._calendars.watches(url)

    def review(self, url: str, content: Content, *, is_start: bool) -> Literal["nofollow", "repeated"] | None:
        """The reason to drop this page's links, if there is one."""
        facts = content.facts
        if facts is None:
            return None
        if is_start and facts.nofollow:
            self.nofollow_hosts.add(urls.site(url))
        if facts.nofollow and not is_start and self._heeds_nofollow(url, content):
            return "nofollow"
        # The address with no query is the one that people link to, so it is never the repeat.
        if self._repeats(url, content, facts.content_hash) and "?" in url and not is_start:
            return "repeated"
        if content.text and self._calendars.watches(url):
            self._calendars.review(url, content)
        return None

    def _heeds_nofollow(self, url: str, content: Content) -> bool:
        generator = next((value for name, value in content.meta if name == "generator"), "").partition(" ")[0]
        if urls.site(url) in self.nofollow_hosts:  # a staging site says it everywhere, and is to be checked
            return generator in _WIKI_TOOLS and _WIKI_TOOLS[generator].search(url) is not None
        # MediaWiki's special pages need no query. Their namespace has another name in each language.
        return "?" in url or (generator == "MediaWiki" and ":" in urls.path(url))

    def _repeats(self, url: str, content: Content, content_hash: str | None) -> bool:
        """Whether an earlier page of this path had the same text, and links to the same paths."""
        paths = frozenset([link.partition("?")[0] for rows in content.links for link in rows.urls])
        outline = url.partition("?")[0], content.title, paths
        is_new = self._pages.add((outline, content_hash))
        if content.text:  # the same rows in another order, or at another time, are no new page either
            is_new &= self._pages.add((outline, tuple(sorted(without_timings(content.text).split()))))
        return not is_new

    def held_back(self, url: str, depth: int) -> None:
        """Told of each page that a limit kept from being read."""
        if depth > ENDLESS_DEPTH:
            self._cut(_pattern(url), f"a series of pages goes on for over {ENDLESS_DEPTH:,} clicks")

    def _cut(self, pattern: str, cause: str) -> str:
        if len(self._cuts) < _MAX_NOTES:
            self._cuts.setdefault(pattern, cause)
        return cause

    def notes(self) -> list[str]:
        return [
            f"Stopped following a trap ({cause}). To leave it out, add --exclude {shlex.quote(pattern)}"
            for pattern, cause in self._cuts.items()
        ]

    def queued(self, url: str) -> None:
        self._latest.append(url)
        self._waiting += 1

    def runaway(self) -> str | None:
        """An --exclude pattern for what is filling the queue, if one kind of URL is."""
        if self._waiting < RUNAWAY_URLS:
            return None
        sample = list(self._latest)[::10]
        pattern, count = Counter(map(_pattern, sample)).most_common(1)[0]
        return pattern if count > len(sample) / 2 else None


def _repeated_segment(url: str) -> str | None:
    segments = urls.path(url).split("/")
    if len(segments) - len(set(segments)) < MAX_SEGMENT_REPEATS:
        return None
    return next(
        (name for name, count in Counter(segments).items() if name and count > MAX_SEGMENT_REPEATS), None
    )


def _repeated_parameter(url: str) -> str | None:
    """With its value. A page that adds to its own query whatever it holds makes these."""
    parameters = url.partition("?")[2].split("&")
    if len(parameters) <= MAX_SEGMENT_REPEATS:
        return None
    parameter, count = Counter(parameters).most_common(1)[0]
    return parameter if count > MAX_SEGMENT_REPEATS and parameter.partition("=")[2] else None


def _pattern(url: str) -> str:
    """An --exclude pattern for the URLs that differ from this one only in their numbers and query values."""
    path, query = urls.path(url), url.partition("?")[2]
    path = _RANDOM_SEGMENT.sub("0", path)
    if query:
        # One script may serve a whole site, so the pattern keeps the name of the last parameter.
        _, ampersand, last = query.rpartition("&")
        name = last[: last.find("=") + 1]
        return f"*{_DIGITS.sub('*', path)}?{'*&' if ampersand else ''}{name}*"
    if not _DIGITS.search(path):
        return path.rstrip("/").rpartition("/")[0] + "/*"
    if _DIGITS.search(path.split("/")[1]):  # a star there would match every other section too
        return "re:^https?://[^/]+" + "[0-9]+".join(map(re.escape, _DIGITS.split(path))) + "$"
    return _DIGITS.sub("*", path).replace("/-*", "/*")
