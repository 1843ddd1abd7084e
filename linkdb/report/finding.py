"""One entry of the report: a problem, and the places that have it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linkdb.reasons import REASONS

FAILED = "failed"
"""The verdict of an entry that is a failed assertion or fixture, and not a link."""


class Hop(NamedTuple):
    url: str
    status: int | None
    location: str | None


class Place(NamedTuple):
    page: str
    line: int | None
    col: int | None
    text: str | None
    file: str | None
    """The page's file, in a crawl of a folder."""
    source_file: str | None = None
    """The file that the page was built from, if --source found the link there."""
    source_line: int | None = None

    @property
    def file_to_edit(self) -> str | None:
        return self.source_file or self.file

    @property
    def line_to_edit(self) -> int | None:
        return self.source_line if self.source_file else self.line

    @property
    def where(self) -> str:
        """`docs/a.md:3` if the source is known, else `dist/a.html:30` in a folder, else `page:line`."""
        return (self.file_to_edit or self.page) + (f":{self.line_to_edit}" if self.line_to_edit else "")

    def __str__(self) -> str:
        return f'{self.where} "{self.text}"' if self.text else self.where


NOWHERE = Place("", None, None, None, None)


@dataclass(frozen=True)
class Finding:
    """A problem, however many pages have it."""

    url: str
    fragment: str | None
    verdict: str
    """One of the five verdicts; `unread` for a page that was checked but not read; or `failed`."""
    reason: str | None
    status: int | None
    final_url: str | None
    times_found: int
    page_count: int
    first_page: str | None
    is_internal: bool
    detail: str | None
    fails: bool
    """Whether it makes the exit code 1."""
    known: bool
    """Whether the baseline had it already."""
    failing_since: str | None = None
    failed_crawls: int | None = None
    """How many crawls in a row it has failed in, this one included."""
    suggestion: str | None = None
    """The URL that was probably meant."""
    suggestion_grounds: str | None = None
    alternatives: tuple[str, ...] = ()
    """Other URLs that may have been meant."""
    listed_in: str | None = None
    """What names it besides links: `sitemap`, `targets`, `folder` or `baseline`."""
    hops: tuple[Hop, ...] = ()
    found_on: tuple[Place, ...] = ()
    """Up to 10 of its places: those with a known source first, then those nearest to a start page."""

    @property
    def address(self) -> str:
        return address(self.url, self.fragment)

    @property
    def is_check(self) -> bool:
        """Whether it is a failed assertion or fixture, and not a link."""
        return self.verdict == FAILED

    @property
    def problem(self) -> str:
        """What is wrong, in plain English."""
        return explain(self.reason, self.status, self.detail)


class Occurrence(NamedTuple):
    """One place of a finding."""

    finding: Finding
    rank: int
    """The finding's position in the report, from 1. A failed check has 0."""
    address: str
    """With the link's own fragment, even where that is not at fault."""
    place: Place | None
    """None for a URL that no page links to."""
    title: str | None
    """That of the page."""


def address(url: str, fragment: str | None) -> str:
    return url if fragment is None else f"{url}#{fragment}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], total: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names) + (f" and {total - len(names):,} more" if total > len(names) else "")


def explain(reason: str | None, status: int | None, detail: str | None) -> str:
    """`404 Not Found`; `the connection failed (refused)`."""
    if reason not in REASONS or (reason == "http-error" and status is None):
        return detail or reason or status_name(status)
    words = REASONS[reason].meaning
    if status and not 200 <= status < 300:
        name = status_name(status)
        # A status that has a name says it better, and a folder has no server.
        words = name if reason == "http-error" and not name.isdigit() else f"{name}: {words}"
    return f"{words} ({detail})" if detail and detail not in words else words


def status_name(status: int | None) -> str:
    """`404 Not Found`; empty for no status."""
    from http import HTTPStatus

    try:
        return f"{status} {HTTPStatus(status or 0).phrase}"
    except ValueError:
        return str(status or "")
