"""The sentences that open and close the report, whatever its format."""

from linkdb.report.finding import counted
from linkdb.report.results import Crawl

STRICT = "the crawl is not complete, and --strict was given"


def subject(crawl: Crawl) -> str:
    """What was crawled. A folder comes with its base URL, since that decides which links are its own."""
    facts = crawl.facts
    if facts.folder:
        return f"{facts.folder} as {facts.root or facts.targets[0]}"
    return ", ".join(facts.targets or facts.sites)


def size(crawl: Crawl) -> str:
    totals, seconds = crawl.totals, crawl.run["seconds"]
    words = (
        f"{counted(totals.pages, 'page')}, {counted(totals.links, 'link')} to {counted(totals.urls, 'URL')}"
        f" ({totals.internal:,} internal, {totals.external:,} external)"
    )
    return f"{words} in {_duration(seconds)}" if seconds else words


def tallies(crawl: Crawl) -> dict[str, str]:
    """Each count in words, by verdict."""
    totals = crawl.totals
    return {
        "broken": f"{totals.broken:,} broken",
        "unverified": f"{totals.unverified:,} unverified",
        "redirect": counted(totals.redirects, "redirect"),
        "skipped": f"{sum(totals.skipped.values()):,} skipped",
    }


def outcome(crawl: Crawl) -> str:
    totals = crawl.totals
    if totals.failures:
        return f"Failed: {counted(totals.failures, 'problem')}" + (
            "." if totals.complete else ", and the crawl is not complete."
        )
    if crawl.fails_strict:
        return f"Failed: {STRICT}."
    return "Passed: the crawl is complete." if totals.complete else "Passed, but the crawl is not complete."


def plain(crawl: Crawl) -> list[str]:
    """The notes and the totals, as the lines of a log."""
    notes = [f"note: {note}" for note in crawl.notes]
    return [
        *notes,
        f"Crawled {subject(crawl)}",
        size(crawl),
        ", ".join(tallies(crawl).values()),
        outcome(crawl),
    ]


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.2g} s" if seconds < 10 else f"{rest} s"
