"""The values that the crawler hands to the store."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from linkdb.store.codes import Need, Start

REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class Answer(NamedTuple):
    """What asking for one URL came to. The fields are columns of `_answer`."""

    status: int | None = None
    error: str | None = None
    """The reason code of a failure or a skip that the status does not tell."""
    detail: str | None = None
    inconclusive: bool = False
    location: str | None = None
    permanent: bool = False
    fragment: str | None = None
    anchor: str | None = None
    by_head: bool = False
    allowed: bool | None = None
    content_type: str | None = None
    is_html: bool = False
    sniffed: bool = False
    body_error: str | None = None
    bytes: int | None = None
    ms: int | None = None
    at: int = 0
    etag: str | None = None
    last_modified: str | None = None
    file: str | None = None
    headers: tuple[tuple[str, str], ...] | None = None
    """Those that are kept, for an answer of the site."""

    @property
    def succeeded(self) -> bool:
        """Whether a browser would show its body. The column of this name says the same."""
        if self.error or self.status is None:
            return False
        return 200 <= self.status < 300 or (self.status in REDIRECT_STATUSES and self.location is None)

    @property
    def leads_to(self) -> str | None:
        """Where a redirect points, less the fragment."""
        return None if self.error or self.location is None else self.location.partition("#")[0]


@dataclass(slots=True, eq=False)
class Entry:
    """A URL and how far the crawl has come with it. The fields are columns of `_url`."""

    id: int
    url: str
    site: str
    internal: bool
    sign_in: bool
    """Whether its address is that of a sign-in page."""
    loopback: bool
    """Whether it is on localhost while the site is not."""
    readable: bool
    """Whether asking for it can give a page that is in scope."""
    start: Start = Start.NO
    need: Need = Need.NOTHING
    have: Need = Need.NOTHING
    hops: int | None = None
    """The fewest redirects that lead here from a link."""
    depth: int | None = None
    """The shortest path to it as a page that has been seen so far."""
    redirect: str | None = None
    """The URL that its needs pass on to. It ends in # if the redirect has a fragment."""
    state: Literal["queued", "parked"] | None = None
    """A parked entry waits until it is known whether a limit cuts it off."""
    admitted: bool = False
    """Whether --max-links has let it in."""
    permit: str | None = None
    """Once its turn under the limits has come: `read`, or the limit that keeps it from being read."""
    last_try: bool = False
    """Whether it has been put back for one more try at the end."""


class RobotsRow(NamedTuple):
    origin: str
    status: int | None
    outcome: str
    """`found`, `missing`, `ignored`, or the reason that every URL of the origin is given."""
    detail: str | None
    crawl_delay: float | None
    body: str | None
    checked_at: str
