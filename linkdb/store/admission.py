"""Moves parked URLs to their queues, in an order that does not depend on timing."""

import sqlite3

from linkdb.store import depths
from linkdb.store.codes import EVERYTHING

_UNADMITTED = "state = 'parked' and admitted = 0"
_PARKED_PAGES = "state = 'parked' and admitted = 1"

# A parked page's depth so far is only an upper bound. This is the length of its shortest path.
_SHORTEST_PATHS = f"""
    update _url set depth = shortest.depth
    from (
        with way(url, depth) as (
            select id, 0 from _url where start and needs_page
            union all
            select l.url, min(d.depth) + 1
            from _link l not indexed cross join _document d on d.url = l.document
            where l.kind in (select id from _kind where role = 'page')
            group by l.url
        )
        select coalesce(c.answer, way.url) as id, min(depth) as depth
        from way left join _chain c on c.url = way.url
        group by 1
    ) shortest
    where _url.id = shortest.id and {_PARKED_PAGES}
"""


def admit_links(db: sqlite3.Connection, most: int | None) -> bool:
    """Let the new URLs in by URL order, and refuse those over --max-links. Whether there were any."""
    if not db.execute(f"select exists (select 1 from _url where {_UNADMITTED})").fetchone()[0]:
        return False
    (admitted,) = db.execute("select count(*) from _url where admitted").fetchone()
    db.execute(
        "update _url set admitted = 1, state = 'queued'"
        f" where id in (select id from _url where {_UNADMITTED} order by url limit ?)",
        (-1 if most is None else max(0, most - admitted),),
    )
    db.execute(
        "insert or replace into _answer"
        " (id, asker, url, error, inconclusive, permanent, by_head, is_html, sniffed, at)"
        f" select id, id, id, 'max-links', 0, 0, 0, 0, 0, 0 from _url where {_UNADMITTED}"
    )
    db.execute(f"update _url set state = null, have = {EVERYTHING:d} where {_UNADMITTED}")
    return True


def least_parked_depth(db: sqlite3.Connection) -> int | None:
    depth: int | None = db.execute(f"select min(depth) from _url where {_PARKED_PAGES}").fetchone()[0]
    return depth


def correct_parked_depths(db: sqlite3.Connection) -> None:
    depths.derive_depths(db)
    db.execute(_SHORTEST_PATHS)


def permit_pages(db: sqlite3.Connection, max_depth: int, most: int | None) -> bool:
    """Queue the first `most` parked pages within a depth, to be read. Whether there were any."""
    return bool(
        db.execute(
            "update _url set permit = 'read', state = 'queued'"
            f" where id in (select id from _url where {_PARKED_PAGES} and depth <= ?"
            " order by depth, url limit ?)",
            (max_depth, -1 if most is None else most),
        ).rowcount
    )


def cap_pages(db: sqlite3.Connection, max_depth: int) -> bool:
    """Queue all parked pages, to be checked and not read. Whether there were any."""
    return bool(
        db.execute(
            "update _url set permit = iif(depth > ?, 'max-depth', 'max-pages'), state = 'queued'"
            f" where {_PARKED_PAGES}",
            (max_depth,),
        ).rowcount
    )
