"""How much one host is asked for at once: less when it shows strain, and slowly more again. No I/O."""

_SUCCESSES_PER_SLOT, _MAX_SUCCESSES_PER_SLOT = 5, 40
"""How many good answers earn one more slot, for each slot that the host has."""
_FIRST_GAP_SECONDS, _MAX_GAP_SECONDS, _MAX_SURE_GAP_SECONDS = 0.05, 2.0, 15.0
_TRUST_PER_RECOVERY, _MAX_TRUST = 3, 12


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.slots = self.fewest_slots = ceiling
        self.gap_seconds = 0.0
        """Between requests, for a host that refuses even one at a time."""
        self.has_shed_load = False
        self.refuses_good_pages = False
        """Whether it has refused even a page that is known to work, so that its refusals are surely load."""
        self._trust = 0
        """That refusals are caused by load: it rises when one proves to be, and falls when a retry fails."""
        self._successes = 0
        self._successes_per_slot = _SUCCESSES_PER_SLOT
        self._has_grown = False

    @property
    def sheds_load(self) -> bool:
        """Whether its refusals are taken for load. Otherwise they may be pages that always fail."""
        return self.refuses_good_pages or self._trust > 0

    def confirm_load(self) -> None:
        """The host has served a URL that it refused before, or has said 429."""
        self._trust, self.has_shed_load = min(self._trust + _TRUST_PER_RECOVERY, _MAX_TRUST), True

    def succeeded(self) -> None:
        if self.gap_seconds:
            self.gap_seconds = self.gap_seconds * 0.95 if self.gap_seconds > _FIRST_GAP_SECONDS / 10 else 0
        elif self.slots < self.ceiling:
            self._successes += 1
            if self._successes >= self.slots * self._successes_per_slot:
                self.slots, self._successes, self._has_grown = self.slots + 1, 0, True

    def overloaded(self, in_flight: int, *, is_retry: bool) -> None:
        """`in_flight` counts the request that failed. The host is taken to cope with the others."""
        if is_retry:
            self._trust = max(0, self._trust - 1)
            if not self.sheds_load:
                self.gap_seconds = 0
                return
        if self._has_grown and self._successes < 2 * self.slots:  # the last step up was one too many
            self._successes_per_slot = min(2 * self._successes_per_slot, _MAX_SUCCESSES_PER_SLOT)
        self._successes, self._has_grown = 0, False
        if in_flight > 1:
            self.slots = max(1, min(self.slots, in_flight) - 1)
        elif self.sheds_load:
            widest = _MAX_SURE_GAP_SECONDS if self.refuses_good_pages else _MAX_GAP_SECONDS
            self.gap_seconds = min(max(1.5 * self.gap_seconds, _FIRST_GAP_SECONDS), widest)
        self.fewest_slots = min(self.fewest_slots, self.slots)
