"""A set that is bounded by forgetting its oldest members."""

from collections.abc import Hashable


class RecentSet:
    """Remembers at least the last `size` members, by their hashes.

    It keeps two generations and drops the older whole, which costs far less than the order of an LRU cache.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._new: set[int] = set()
        self._old: set[int] = set()

    def __contains__(self, member: Hashable) -> bool:
        number = hash(member)
        return number in self._new or number in self._old

    def add(self, member: Hashable) -> bool:
        """Returns whether the member is new."""
        number = hash(member)
        if number in self._new:
            return False
        is_new = number not in self._old
        if len(self._new) >= self._size:
            self._old, self._new = self._new, set()
        self._new.add(number)
        return is_new
