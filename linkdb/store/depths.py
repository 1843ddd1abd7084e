"""Depths and clicks, derived from the stored links by breadth-first search, one statement a level."""

import sqlite3

# Each document that asking for a URL comes to: its own, those along its redirects, and the one that
# was read from the same file under another address.
_ARRIVALS = """
    insert or ignore into temp._arrival
    with hop(url, answer) as (
        select id, id from _answer where id > 0 union all select url, answer from _chain
    ),
    readable as materialized (select url, file from _document where kind != 'anchors')
    select url, url from readable
    union all
    select hop.url, coalesce(own.url, twin.url)
    from hop
    cross join _answer a on a.id = hop.answer
    left join _document own on own.url = a.url and own.kind != 'anchors'
    left join readable twin on own.url is null and twin.file = a.file
    where coalesce(own.url, twin.url) is not null and hop.url is not own.url
"""
_NEXT_LEVEL = """
    insert or ignore into temp._reached
    select a.document, :level + 1
    from (
        select distinct l.url
        from temp._reached r
        cross join _document d on d.url = r.document
        cross join _link l on l.id between d.first_link and d.last_link
        where r.level = :level and l.kind in (select id from _kind where {links})
    ) linked
    cross join temp._arrival a on a.url = linked.url
    cross join _document found on found.url = a.document
    where found.kind in ({kinds})
"""
_START_PAGES = """
    select id from _url where start and needs_page union all select url from _document where kind = 'list'
"""
_STEPS_FOR_DEPTH = (
    _NEXT_LEVEL.format(links="role = 'page'", kinds="'page', 'sheet', 'soft-404'"),
    _NEXT_LEVEL.format(links="role = 'sheet'", kinds="'sheet'"),
)
# A frame is counted as a click: its page is one that visitors come to.
_STEPS_FOR_CLICKS = (_NEXT_LEVEL.format(links="tag in ('a', 'area', 'frame', 'iframe')", kinds="'page'"),)


def derive_depths(db: sqlite3.Connection) -> None:
    """Set each document's depth. One that no start page leads to keeps the depth that it has."""
    db.execute(
        "create temp table if not exists _arrival"
        " (url integer, document integer, primary key (url, document)) without rowid"
    )
    db.execute("delete from temp._arrival")
    db.execute(_ARRIVALS)
    _search(db, _START_PAGES, _STEPS_FOR_DEPTH, "kind != 'anchors'")
    db.execute(
        "update _document set depth = r.level from temp._reached r"
        " where r.document = _document.url and depth is not r.level"
    )


def derive_clicks(db: sqlite3.Connection) -> None:
    """Set each page's clicks. Call `derive_depths` first."""
    _search(db, "select id from _url where is_target", _STEPS_FOR_CLICKS, "kind = 'page'")
    db.execute(
        "update _document set clicks = (select level from temp._reached where document = _document.url)"
        " where kind = 'page'"
    )


def unreached(db: sqlite3.Connection) -> list[int]:
    """The documents that no start page leads to any longer."""
    derive_depths(db)
    query = "select url from _document where kind != 'anchors' except select document from temp._reached"
    return [url for (url,) in db.execute(query)]


def _search(db: sqlite3.Connection, starts: str, steps: tuple[str, ...], sought: str) -> None:
    """Fill `_reached`. It ends once all `sought` documents are found, which spares it the largest level."""
    db.execute("create temp table if not exists _reached (document integer primary key, level integer)")
    db.execute("create index if not exists temp._reached_level on _reached (level)")
    db.execute("delete from temp._reached")
    (left,) = db.execute(f"select count(*) from _document where {sought}").fetchone()
    found = db.execute(
        "insert or ignore into temp._reached select a.document, 0 from temp._arrival a"
        f" cross join _document d on d.url = a.document where a.url in ({starts}) and {sought}"
    ).rowcount
    level = 0
    while found and (left := left - found):
        found = sum(db.execute(step, {"level": level}).rowcount for step in steps)
        level += 1
