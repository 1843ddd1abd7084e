"""Removes what no start page leads to any longer, once pages have been read again."""

import sqlite3

from linkdb.store import depths
from linkdb.store.codes import Need
from linkdb.store.documents import delete_documents, drop_links

_STRAY_URLS = """
    with linked as materialized (
        select id as url from _url where start
        union select url from _document where kind = 'list'
        union select url from _link
    )
    select id from _url
    except select url from linked
    except select coalesce(a.url, c.answer)
    from _chain c left join _answer a on a.id = c.answer where c.url in linked
"""


def prune(db: sqlite3.Connection) -> None:
    """For a crawl with nothing left to do."""
    for url in depths.unreached(db):
        drop_links(db, url)
        db.execute(
            "update _url set need = need & ~?1, have = have & ~?1 where id = ?2",
            (Need.PAGE | Need.SHEET, url),
        )
    stray = db.execute(_STRAY_URLS).fetchall()
    delete_documents(db, [url for (url,) in stray])
    db.execute("create temp table _stray (id integer primary key)")
    db.executemany("insert into temp._stray values (?)", stray)
    db.execute("delete from _answer where asker in temp._stray")
    db.execute("delete from _accept where url in temp._stray")
    db.execute("delete from _url where id in temp._stray")
    db.execute("drop table temp._stray")
