"""The lines that tell of one finding, which every format shares."""

from collections.abc import Iterable

from linkdb.report.finding import Finding, counted
from linkdb.report.table import Table

_WHY_REQUESTED = {
    "sitemap": "listed in the sitemap",
    "targets": "given as a target",
    "folder": "a file of the folder",
    "baseline": "in the baseline",
    None: "reached by a redirect",
}

_COLUMNS = (
    *("url", "verdict", "reason", "status", "problem", "final_url", "times_found", "page_count", "fails"),
    *(
        "known",
        "found_on",
        "failing_since",
        "failed_crawls",
        "suggestion",
        "suggestion_grounds",
        "alternatives",
    ),
)


def causes(finding: Finding) -> list[str]:
    """All that is known of it but its places: the problem, its redirects, its history and its repair."""
    return [
        finding.problem,
        *redirects(finding),
        *history(finding.failing_since, finding.failed_crawls),
        *suggestions(finding),
    ]


def redirects(finding: Finding) -> list[str]:
    """Each redirect, as `301 -> where it led`. A page that only refreshes to another has no such status."""
    led_to = [hop.url for hop in finding.hops[1:]] + [None]
    return [
        f"{'refresh' if (hop.status or 0) < 300 else hop.status} -> {url or hop.location}"
        for hop, url in zip(finding.hops, led_to, strict=False)
        if url or hop.location
    ]


def history(failing_since: str | None, failed_crawls: int | None) -> list[str]:
    """One line if it failed in the crawl before this one too, else none."""
    if not failing_since or (failed_crawls or 0) < 2:
        return []
    return [f"failing since {failing_since[:10]}, in {failed_crawls:,} crawls in a row"]


def suggestions(finding: Finding) -> list[str]:
    if not finding.suggestion:
        return []
    others = [f"or {other}" for other in finding.alternatives]
    return [f"did you mean {finding.suggestion} ({finding.suggestion_grounds})", *others]


def places(finding: Finding) -> list[str]:
    """Its places and how many more there are, one to a line. A source line is given only once."""
    shown = dict.fromkeys(map(str, finding.found_on))
    return [*shown, *more_places(finding, len(finding.found_on)), *listing(finding)]


def listing(finding: Finding) -> list[str]:
    """One line if no page links to it, or if the sitemap needs the repair too, else none."""
    if not finding.times_found:
        return [f"linked from no page, but {_WHY_REQUESTED[finding.listed_in]}"]
    return ["also listed in the sitemap"] if finding.listed_in == "sitemap" else []


def more_places(finding: Finding, shown: int) -> list[str]:
    """One line if it has more places than were shown, else none."""
    if finding.times_found <= shown:
        return []
    return [f"and {finding.times_found - shown:,} more, on {counted(finding.page_count, 'page')} in all"]


def as_table(findings: Iterable[Finding]) -> Table:
    return Table(_COLUMNS, map(_row, findings))


def _row(finding: Finding) -> list[object]:
    cells = vars(finding) | {
        "url": finding.address,
        "problem": finding.problem,
        "found_on": "\n".join(places(finding)),
        "alternatives": "\n".join(finding.alternatives) or None,
    }
    return [cells[name] for name in _COLUMNS]
