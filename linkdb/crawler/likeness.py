"""Compares pages by their words, in any language, apart from what differs on each request. No I/O."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from linkdb.extract.content import Content

MAX_TEXT_CHARACTERS = 100_000
_NOISE_OF_ONE_PHRASE = 6
"""Pairs of words. So many may vary even in a very short answer."""
_SPARE_WORDS = 20

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[a-z0-9]+|[^\W_a-z0-9\u2e80-\uffff]+|[^\W_]")
_TIMING = re.compile(
    r"\b[0-9]{1,2}:[0-9]{2}:[0-9]{2}\b|\b[0-9][0-9.,]{0,20} ?(?:ms|s|secs?|seconds)\b|\b[0-9]\.[0-9]{5,}"
)


def without_timings(text: str) -> str:
    """The text less the clock times and durations that say when a page was made and how long it took."""
    return _TIMING.sub("", text)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text[:MAX_TEXT_CHARACTERS].lower())


class Page(NamedTuple):
    url: str
    content: Content

    def heading(self, *, with_h1: bool) -> list[str]:
        h1 = self.content.facts.h1 if with_h1 and self.content.facts else None
        return words_in(f"{self.content.title or ''} {h1 or ''}")

    @property
    def resources(self) -> int:
        return sum(len(rows.urls) for rows in self.content.links if rows.kind.tag != "a")


def is_like(page: Page, samples: Sequence[Page]) -> bool:
    """Whether the page has all that the samples share, and no more of its own than each of them has.

    Numbers and the words of the addresses are left out, since an error page repeats the address and shows
    the time or a request id. Whatever else varies, such as a list of suggestions, shows in how the samples
    differ from each other.
    """
    own_address = words_in(f"{page.url} {unquote(page.url)}")
    echoes = {*own_address, *(word for sample in samples for word in words_in(sample.url))}
    # A page outside the scope is read without its facts and links.
    is_whole = all(each.content.kind == "page" for each in (page, *samples))
    heading, *headings = (_plain(each.heading(with_h1=is_whole), echoes) for each in (page, *samples))
    if heading not in headings:
        return False
    if page.content.stub not in [sample.content.stub for sample in samples]:
        return False

    words, samples_words = words_in(page.content.text), [words_in(s.content.text) for s in samples]
    pairs = set(pairwise(["", *_plain(words, echoes), ""]))
    samples_pairs = [set(pairwise(["", *_plain(each, echoes), ""])) for each in samples_words]
    shared = set.intersection(*samples_pairs)
    noise = max(len(each - shared) for each in samples_pairs)
    if noise > max(len(shared), _NOISE_OF_ONE_PHRASE):  # the host makes a page of its own for each address
        return False
    return (
        len(shared - pairs) <= noise // 4
        and len(pairs.difference(*samples_pairs)) <= 2 * noise
        # A page of nothing but figures or pictures has content too.
        and len(words) <= max(map(len, samples_words)) + 2 * noise + len(own_address) + _SPARE_WORDS
        and (not is_whole or page.resources <= max(sample.resources for sample in samples) + noise)
    )


def _plain(words: Iterable[str], echoes: set[str]) -> list[str]:
    return [word for word in words if word.isalpha() and word not in echoes]
