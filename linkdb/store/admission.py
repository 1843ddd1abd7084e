"""Lets counted URLs in, in URL order, until --max-links or --max-variants refuses them."""

import sqlite3
from collections.abc import Callable, Iterator


def admit(
    db: sqlite3.Connection, max_links: int | None, max_variants: int, series: Callable[[str], str | None]
) -> Iterator[tuple[str, int, int]]:
    """The URL, need and depth of each one let in. `series` names the path that a URL is a variant of."""
    db.execute("create temp table if not exists _turn (url text primary key, id, start) without rowid")
    if not db.execute(
        "insert into _turn select u.url, u.id, u.start from _candidate c indexed by _candidate_new"
        " cross join _url u on u.id = c.url where c.need > 0 and c.refusal is null"
    ).rowcount:
        return
    room = (
        max_links and max_links - db.execute("select count(*) from _candidate where admitted").fetchone()[0]
    )
    for url, number, start in db.execute("select * from _turn"):
        need, depth, admitted = db.execute(
            "select need, depth, admitted from _candidate where url = ?", (number,)
        ).fetchone()
        if not admitted:
            path = None if start else series(url)
            refusal = None
            if room is not None and room <= 0:
                refusal = "max-links"
            elif path is not None and not _count_variant(db, path, max_variants):
                refusal = "trap"
            if refusal:
                db.execute("update _candidate set refusal = ? where url = ?", (refusal, number))
                continue
            room = room and room - 1
        db.execute("update _candidate set need = 0, admitted = 1 where url = ?", (number,))
        yield url, need, depth
    db.execute("delete from _turn")


def _count_variant(db: sqlite3.Connection, path: str, most: int) -> bool:
    return bool(
        db.execute(
            "insert into _variants values (?, 1)"
            " on conflict do update set admitted = admitted + 1 where admitted < ?",
            (path, most),
        ).rowcount
    )
