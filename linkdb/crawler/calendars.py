"""Ends calendars: dated pages that lead to each other for ever, and differ only in their dates. No I/O.

An archive has dated addresses too, so the address only says which pages to watch. Their content decides.
"""

import re
from collections.abc import Iterator

from cachetools import LRUCache

from linkdb import urls
from linkdb.crawler.likeness import without_timings, words_in
from linkdb.crawler.recent import RecentSet
from linkdb.extract.content import Content

MAX_EMPTY_PAGES = 300
"""A section's count of empty pages at which their links are no longer followed."""
_CREDIT = 3
"""A page with something new takes this many off the count, so an archive may have gaps."""
_UNWATCHED_PAGES = 20
"""Of one shape. A blog's dated posts have a shape each, and so never cost the time to read their text."""
_NEARBY = 62
"""A calendar shows the days, weeks, minutes and years around its own."""

_DIGITS = re.compile(r"[0-9]+")
_MINUS = re.compile(r"(?<=[=/])-(?=[0-9])")
_DATED = re.compile(
    # 2026-05, 2026/W18 and 20260501
    r"(?<![0-9])[12][0-9]{3}(?:[-/_.](?:0?[1-9]|1[0-2]|w[0-9]+)|(?:0[1-9]|1[0-2])(?:[0-3][0-9])?)(?![0-9])"
    # 01.05.2026 and 2026/may
    r"|(?<![0-9])[0-3]?[0-9](?:[-/_.]|%2f)[0-3]?[0-9](?:[-/_.]|%2f)[12][0-9]{3}(?![0-9])"
    r"|(?<![0-9])[12][0-9]{3}[-/_](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    # any number after a word such as `calendar` or `month`
    r"|(?<![a-z])(?:[ck]alend[a-z]*|i?cal|agenda|date|day|week|month|year|jahr|monat|annee|mois)(?![a-z])"
    r".{0,100}[0-9]"
    r"|[?&;](?:y|yr|ym|time|ts)=-?[0-9]"
    # a year alone, or a Unix time
    r"|[/=](?:19[5-9][0-9]|20[0-9]{2}|1[0-9]{9}(?:000)?)(?:[/&;]|$)"
)
_REQUEST_ID = re.compile(r"[0-9]{8,}|\b(?=[a-f]*[0-9])(?=[0-9]*[a-f])[0-9a-f]{6,}\b")


class Calendars:
    def __init__(self) -> None:
        self._requests: LRUCache[str, int] = LRUCache(10_000)
        """Dated URLs of each shape."""
        self._numbered = RecentSet(20_000)
        """Shapes that also hold numbers which are no dates. `/item/202605` is then just an item."""
        self._relative = RecentSet(20_000)
        """Shapes that count from today, as `?offset=-1` shows. No listing has a page before its first."""
        self._empty_pages: LRUCache[str, int] = LRUCache(1000)
        """Of each section."""
        self._phrases = RecentSet(100_000)
        self._linked_from_empty = RecentSet(100_000)

    def count(self, url: str) -> None:
        """Take note of a request."""
        shape = _shape(url)
        if "0" not in shape:
            return
        if _MINUS.search(url):
            self._relative.add(shape)
        if self._is_numbered(shape):
            return
        if shape in self._relative or _is_dated(url):
            self._requests[shape] = self._requests.get(shape, 0) + 1
        elif self._requests.get(shape, 0) <= _UNWATCHED_PAGES:  # among many dates, it is a faulty one
            self._numbered.add(shape)

    def watches(self, url: str) -> bool:
        if not self._requests:
            return False
        shape = _shape(url)
        return not self._is_numbered(shape) and self._requests.get(shape, 0) > _UNWATCHED_PAGES

    def _is_numbered(self, shape: str) -> bool:
        return shape in self._numbered and shape not in self._relative

    def review(self, url: str, content: Content) -> None:
        """Count a watched page as empty if it has no run of three words that earlier ones lacked."""
        name = _section_name(url)
        count = self._empty_pages.get(name, 0)
        words = list(_without_dates(url, content))
        phrases = set(zip(words, words[1:], words[2:], strict=False))
        if sum(self._phrases.add((name, phrase)) for phrase in phrases):
            self._empty_pages[name] = max(0, count - _CREDIT)
            return
        self._empty_pages[name] = count + 1
        for rows in content.links:
            for link in rows.urls:
                self._linked_from_empty.add(link)

    def ends_at(self, url: str) -> bool:
        """Whether the URL is one more page of a calendar that has been followed far enough."""
        if url not in self._linked_from_empty or not self.watches(url):
            return False
        return self._empty_pages.get(_section_name(url), 0) >= MAX_EMPTY_PAGES


def _tail(url: str) -> str:
    return url[len(urls.origin(url)) :]


def _shape(url: str) -> str:
    return _DIGITS.sub("0", _MINUS.sub("", _tail(url)))


def _is_dated(url: str) -> bool:
    return _DATED.search(_tail(url).lower()) is not None


def _section_name(url: str) -> str:
    """The host and first segment, so that a calendar's views by day, week and month share one count."""
    return urls.site(url) + "/" + _DIGITS.sub("0", urls.path(url)[1:].partition("/")[0])


def _without_dates(url: str, content: Content) -> Iterator[str]:
    """The words of the page and of its links, with `0` for each number that its date may account for."""
    own = [digits for digits in _DIGITS.findall(_tail(url)) if len(digits) < 20]
    centres = {0, *map(int, own), *(int(digits[:4]) for digits in own)}
    long_lengths = {len(digits) for digits in own if len(digits) >= 6}  # 20260501, or a Unix time
    states_year = any(len(digits) == 4 for digits in own)

    def blank(match: re.Match[str]) -> str:
        digits = match[0]
        is_date = len(digits) < 20 and (
            any(abs(int(digits) - centre) <= _NEARBY for centre in centres)
            or len(digits) in long_lengths
            or (len(digits) == 4 and not states_year)
        )
        return "0" if is_date else digits

    text = _REQUEST_ID.sub("", without_timings(f"{content.title} {content.text}"))
    yield from ("", "")  # so that even a single word makes a run of three
    yield from words_in(_DIGITS.sub(blank, text))
    for rows in content.links:
        for link in rows.urls:
            # A picture of the day is content, though only the date tells it from the day before's.
            yield link if rows.kind.tag == "img" and "?" not in link else _DIGITS.sub(blank, link)
