"""Which findings of a crawl an earlier crawl already had, so that only new ones fail the run."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from linkdb.report.renames import Renames
from linkdb.store import reader

_FAULTY_LINKS = """
    select distinct url, finding_fragment, fragment, page, href, verdict, reason from links
    where url in (select url from findings) and verdict in ('broken', 'unverified', 'redirect')
"""
_FAULTY_URLS = "select url, verdict, reason from findings where fragment is null"

# A finding is known if the baseline had a fault at each of its places.
# A start page is checked with no link to it, so its own finding is also a place, with no page.
# A link is known under its own fragment too: `/a#x` is a fault of `/a` while that page is missing.
# What was broken excuses anything. A redirect excuses only a redirect of its own kind.
_KNOWN = f"""
    insert into known
    select url, finding_fragment from (
        {_FAULTY_LINKS}
        union all
        select url, null, null, '', '', verdict, reason from findings
        where fragment is null and url in (select url from _url where start)
            and (verdict != 'redirect' or not times_found)
    ) now
    group by url, finding_fragment
    having min(exists (
        select 1 from _had had
        where had.url = now.url and had.page = now.page
            and had.fragment in (coalesce(now.finding_fragment, ''), now.fragment)
            and (had.verdict = 'broken' or had.reason = now.reason and had.verdict = now.verdict
                or had.verdict = 'unverified' and now.verdict = 'unverified')
    ))
"""

# A redirect is the right way to remove a page, once nothing links to it.
_RETIRED = """
    insert into known
    select f.url, null from findings f cross join _url u on u.url = f.url
    where f.verdict = 'redirect' and not f.times_found and u.in_baseline and not u.in_sitemap
        and f.url not in (select url from known where fragment is null)
"""

_TABLES = {
    "known": "(url text not null, fragment text, unique (url, fragment))",
    "_had": "(url, page, fragment, verdict, reason, unique (url, page, fragment, verdict, reason))",
}


def known_findings(db: sqlite3.Connection, baseline: Path) -> None:
    """Fill the temporary table `known(url, fragment)` with the findings that `baseline` had on those pages.

    The fragment is null where it is in `findings`.
    """
    for name, columns in _TABLES.items():
        db.execute(f"create temp table if not exists {name} {columns}")
        db.execute(f"delete from temp.{name}")
    with closing(reader.connect(baseline)) as earlier, reader.translated(baseline):
        rows = _old_faults(earlier, Renames(earlier, db))
        db.execute("savepoint baseline")
        try:
            db.executemany("insert or ignore into _had values (?, ?, ?, ?, ?)", rows)
        finally:
            db.execute("release baseline")
    db.execute(_KNOWN)
    db.execute(_RETIRED)


def _old_faults(earlier: sqlite3.Connection, renames: Renames) -> Iterator[tuple[str, ...]]:
    """The rows of `_had`, under every address that each may have in the new crawl."""
    for url, finding_fragment, fragment, page, href, verdict, reason in earlier.execute(_FAULTY_LINKS):
        new_page = renames.page(page)
        for address in (*renames.move.addresses(url), *renames.targets(page, url, href)):
            for name in {finding_fragment or "", fragment or finding_fragment or ""}:
                yield address, new_page, name, verdict, reason
    for url, verdict, reason in earlier.execute(_FAULTY_URLS):
        yield from ((address, "", "", verdict, reason) for address in renames.move.addresses(url))
