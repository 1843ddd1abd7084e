"""Near spellings of addresses and anchors."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

from linkdb.fix import paths

_NEIGHBOURS = 25
_MIN_ANCHOR_SIMILARITY = 0.7
_MIN_WORD_SIMILARITY = 0.75


class SpellingIndex:
    """Finds the texts within a typing error or two of another, without comparing it with them all.

    A typing error leaves the start or the end of a text alone. So the right text is close by in
    alphabetical order, or in the alphabetical order of the texts reversed.
    """

    def __init__(self, texts: Collection[str]) -> None:
        self._forwards = sorted(texts)
        self._backwards = sorted(texts, key=_reversed)

    def nearest(self, text: str, max_edits: int) -> list[str]:
        """Those with the fewest edits. A text with other numbers names something else, and is left out."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        nearby = {
            *_around(self._forwards, bisect_left(self._forwards, text)),
            *_around(self._backwards, bisect_left(self._backwards, text[::-1], key=_reversed)),
        }
        found = extract(text, list(nearby), scorer=OSA.distance, score_cutoff=max_edits, limit=None)
        numbers = paths.numbers(text)
        close = [(edits, other) for other, edits, _ in found if paths.numbers(other) == numbers]
        return sorted(other for edits, other in close if edits == close[0][0])


def _reversed(text: str) -> str:
    return text[::-1]


def _around(texts: Sequence[str], position: int) -> Sequence[str]:
    return texts[max(0, position - _NEIGHBOURS) : position + _NEIGHBOURS]


def near_anchors(anchor: str, anchors: Sequence[str]) -> list[str]:
    """The anchors that are spelt much like `anchor`, best first; failing those, any that start with it."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    found = extract(
        anchor,
        anchors,
        scorer=OSA.normalized_similarity,
        processor=str.lower,
        score_cutoff=_MIN_ANCHOR_SIMILARITY,
        limit=None,
    )
    start = anchor.lower()
    longer = (other for other in anchors if len(start) > 3 and other.lower().startswith(start))
    near = [other for other, _, _ in found] or sorted(longer, key=len)
    # `note-19` is no misspelling of `note-1`.
    numbers = paths.numbers(anchor)
    return [other for other in near if not numbers or paths.numbers(other) in (numbers, [])]


def nearest_anchors(anchor: str, anchors: Sequence[str]) -> list[str]:
    """The best of `near_anchors`, with any that are as good."""
    from rapidfuzz.distance import OSA

    edits = {other: OSA.distance(anchor.lower(), other.lower()) for other in near_anchors(anchor, anchors)}
    return _least(edits)


def respellings(anchor: str, others: Iterable[str]) -> list[str]:
    """Those of `others` that say what `anchor` says in another spelling, or with words added or dropped.

    Only the closest are returned. Similar letters are not enough: `Reader.open` is not `Reader.close`.
    """
    distances = {other: found for other in others if (found := _distance(anchor, other)) is not None}
    return _least(distances)


def _least(distances: dict[str, int]) -> list[str]:
    least = min(distances.values(), default=0)
    return sorted(other for other, distance in distances.items() if distance == least)


def _distance(one: str, other: str) -> int | None:
    """0 for other punctuation or case, else 1 and the number of added words. None for another meaning."""
    if paths.letters(one) == paths.letters(other) and paths.numbers(one) == paths.numbers(other):
        return 0
    fewer, more = sorted((paths.words(one), paths.words(other)), key=len)
    if not fewer or not all(any(_is_same_word(word, candidate) for candidate in more) for word in fewer):
        return None
    numbers = paths.numbers(" ".join(fewer))
    if paths.numbers(" ".join(more))[: len(numbers)] != numbers:
        return None
    return 1 + len(more) - len(fewer) if len(more) <= 2 * len(fewer) + 1 else None


def _is_same_word(one: str, other: str) -> bool:
    from rapidfuzz.distance import OSA

    if one == other:
        return True
    if one[0] != other[0] or paths.numbers(one) != paths.numbers(other):
        return False
    shorter, longer = sorted((one, other), key=len)
    is_abbreviation = len(shorter) > 3 and longer.startswith(shorter)
    return is_abbreviation or OSA.normalized_similarity(one, other) >= _MIN_WORD_SIMILARITY
