"""One entry of the report, and the words for it that every format shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from linkdb.reasons import REASONS
from linkdb.report.table import Table

FAILED = "failed"
"""The verdict of an entry that is a failed assertion or fixture, and not a link."""

UNLINKED = "linked from no page: a target, sitemap, baseline or redirect led to it"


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

    @property
    def where(self) -> str:
        """`page:line`, or `dist/a.html:3` in a folder."""
        return (self.file or self.page) + (f":{self.line}" if self.line else "")

    def __str__(self) -> str:
        return f'{self.where} "{self.text}"' if self.text else self.where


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
    hops: tuple[Hop, ...] = ()
    found_on: tuple[Place, ...] = ()
    """Up to 10 of its places, those nearest to a start page first."""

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

    @property
    def more(self) -> str:
        """The places that `found_on` leaves out, in words; empty if there are none."""
        return more_places(self, len(self.found_on))


def address(url: str, fragment: str | None) -> str:
    return url if fragment is None else f"{url}#{fragment}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def more_places(finding: Finding, shown: int) -> str:
    if finding.times_found <= shown:
        return ""
    return f"and {finding.times_found - shown:,} more, on {counted(finding.page_count, 'page')} in all"


def explain(reason: str | None, status: int | None, detail: str | None) -> str:
    """`404 Not Found`; `the connection failed (refused)`."""
    if reason not in REASONS:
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


def chain(finding: Finding) -> list[str]:
    """Each redirect, as `301 -> where it led`."""
    led_to = [hop.url for hop in finding.hops[1:]] + [None]
    return [
        f"{hop.status} -> {url or hop.location}"
        for hop, url in zip(finding.hops, led_to, strict=False)
        if url or hop.location
    ]


def places(finding: Finding) -> list[str]:
    """Its places and how many more there are, one to a line."""
    if not (finding.found_on or finding.times_found):
        return [UNLINKED]
    return [*map(str, finding.found_on), *filter(None, [finding.more])]


def as_table(findings: Iterable[Finding]) -> Table:
    own = (
        "verdict",
        "reason",
        "status",
        "problem",
        "final_url",
        "times_found",
        "page_count",
        "fails",
        "known",
    )
    rows = ((one.address, *(getattr(one, name) for name in own), "\n".join(places(one))) for one in findings)
    return Table(("url", *own, "found_on"), rows)
