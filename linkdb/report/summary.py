"""The sentences that open and close the report, whatever its format."""

from linkdb.report.finding import counted, some_of
from linkdb.report.judged import JudgedCrawl
from linkdb.settings.options import Settings

_STRICT = "the crawl is not complete, and --strict was given"
_SURE_REPAIRS = """
    select count(*)
    from _suggestion s
    cross join findings f on f.url = (select url from _url where id = s.url)
        and f.fragment is nullif(s.fragment, '')
    where s.sure and f.verdict = 'broken' and exists (
        select 1 from _link l cross join _document d on d.url = l.document
        where l.url = s.url and d.kind != 'list' and (not :in_sources or l.id in (select link from _source))
    )
"""


def subject(crawl: JudgedCrawl) -> str:
    """What was crawled. A folder comes with its base URL, since that decides which links are its own."""
    facts = crawl.facts
    if facts.is_source:
        files = crawl.db.execute("select file from pages order by file limit 3")
        return some_of([file for (file,) in files], crawl.totals.pages)
    if not facts.folder:
        return ", ".join(facts.targets or facts.sites)
    base = facts.root or facts.targets[0]
    return f"{facts.folder} as {base}" if crawl.display.can_open(base) else facts.folder


def heading(crawl: JudgedCrawl) -> list[str]:
    """What was crawled, how it was taken to be hosted, and how large it is."""
    verb = "Checked" if crawl.facts.is_source else "Crawled"
    return [f"{verb} {subject(crawl)}", *explanation(crawl), size(crawl)]


def explanation(crawl: JudgedCrawl) -> list[str]:
    """Where a folder's base URL and hosting rules came from."""
    text = crawl.display.text(crawl.facts.explanation)
    return [text[0].upper() + text[1:]] if text else []


def repair_advice(crawl: JudgedCrawl) -> list[str]:
    """One line if `linkdb fix` has files to edit and a sure repair for a broken link, else none."""
    in_sources = bool(crawl.facts.settings.get("source")) and not crawl.facts.is_source
    if not (crawl.facts.folder or in_sources):
        return []
    (number,) = crawl.db.execute(_SURE_REPAIRS, {"in_sources": in_sources}).fetchone()
    if not number:
        return []
    if crawl.facts.is_source and "db" not in crawl.settings.given:
        command = "check with --db crawl.db, then run linkdb fix"
    else:
        command = "run linkdb fix" + ("" if str(crawl.path) == Settings.db else f" --db {crawl.path}")
    return [f"{counted(number, 'broken link has', 'broken links have')} a sure repair: {command}"]


def size(crawl: JudgedCrawl) -> str:
    totals, seconds = crawl.totals, crawl.run["seconds"]
    pages = counted(totals.pages, "file" if crawl.facts.is_source else "page")
    words = (
        f"{pages}, {counted(totals.links, 'link')} to {counted(totals.urls, 'URL')}"
        f" ({totals.internal:,} internal, {totals.external:,} external)"
    )
    return f"{words} in {duration(seconds)}" if seconds else words


def tallies(crawl: JudgedCrawl) -> dict[str, str]:
    """Each count in words, by verdict."""
    totals = crawl.totals
    return {
        "broken": f"{totals.broken:,} broken",
        "unverified": f"{totals.unverified:,} unverified",
        "redirect": counted(totals.redirects, "redirect"),
        "skipped": f"{sum(totals.skipped.values()):,} skipped",
    }


def run_failure(crawl: JudgedCrawl) -> str | None:
    """Why the run fails whatever its findings are, if it does."""
    if crawl.state.is_cut_short:
        return crawl.state.words
    return _STRICT if crawl.fails_strict else None


def outcome(crawl: JudgedCrawl) -> str:
    totals = crawl.totals
    problems = counted(totals.failures, "problem")
    if crawl.state.is_cut_short:
        return f"Unfinished: {crawl.state.words}" + (f", with {problems} so far." if totals.failures else ".")
    if totals.failures:
        return f"Failed: {problems}" + ("." if totals.complete else ", and the crawl is not complete.")
    if crawl.fails_strict:
        return f"Failed: {_STRICT}."
    return "Passed: the crawl is complete." if totals.complete else "Passed, but the crawl is not complete."


def plain(crawl: JudgedCrawl) -> list[str]:
    """The notes and the totals, as the lines of a log."""
    notes = [f"note: {note}" for note in crawl.notes]
    return [
        *notes,
        *repair_advice(crawl),
        *heading(crawl),
        ", ".join(tallies(crawl).values()),
        outcome(crawl),
    ]


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.2g} s" if seconds < 10 else f"{rest} s"
