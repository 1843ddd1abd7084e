"""Which findings of a crawl an earlier crawl already had, so that only new ones fail the run."""

import sqlite3
from contextlib import closing
from pathlib import Path

from linkdb import rebase
from linkdb.store import reader

# Each finding with each page that has it, and once more with no page.
_PLACES = """
    select url, finding_fragment as fragment, page, verdict, reason from links
    where url in (select url from findings) and verdict in ('broken', 'unverified', 'redirect')
    union all
    select url, fragment, '', verdict, reason from findings
"""

# What was broken excuses anything. A redirect excuses only a redirect of its own kind.
_KNOWN = f"""
    insert into known
    select url, fragment from ({_PLACES}) now
    group by url, fragment
    having min(exists (
        select 1 from _had had
        where had.url = now.url and had.fragment = coalesce(now.fragment, '') and had.page = now.page
            and (had.verdict = 'broken' or had.reason = now.reason and had.verdict = now.verdict
                or had.verdict = 'unverified' and now.verdict = 'unverified')
    ))
"""

_TABLES = {
    "known": "(url text not null, fragment text, unique (url, fragment))",
    "_had": "(url text, fragment text, page text, verdict, reason, unique (url, fragment, page, verdict))",
}


def known_findings(db: sqlite3.Connection, baseline: Path) -> None:
    """Fill the temporary table `known(url, fragment)` with the findings that `baseline` had on those pages.

    `db` has been through `reader.judge`. The fragment is null where it is in `findings`.
    """
    for name, columns in _TABLES.items():
        db.execute(f"create temp table if not exists {name} {columns}")
        db.execute(f"delete from temp.{name}")
    with closing(reader.connect(baseline)) as earlier, reader.translated(baseline):
        reader.judge(earlier)
        move = rebase.between(reader.facts(earlier), reader.facts(db))
        rows = (
            (address, fragment or "", move.url(page), verdict, reason)
            for url, fragment, page, verdict, reason in earlier.execute(_PLACES)
            for address in move.addresses(url)
        )
        db.execute("savepoint baseline")
        try:
            db.executemany("insert or ignore into _had values (?, ?, ?, ?, ?)", rows)
        finally:
            db.execute("release baseline")
    db.execute(_KNOWN)
