"""Puts settled URLs back on the frontier: for a higher cap, for --recheck, and after an outage."""

import sqlite3
from collections.abc import Collection

from linkdb.store.frontier import ASKER
from linkdb.store.writer import Writer


def caps_reached(db: sqlite3.Connection) -> set[str]:
    return {
        cap
        for (cap,) in db.execute(
            "select cap from _url where cap is not null union select refusal from _candidate where refusal is not null"
            " union select unread from _answer where unread = 'too-large'"
        )
    }


def after_higher_caps(writer: Writer, caps: Collection[str]) -> None:
    if {"max-links", "trap"} & set(caps):
        writer.db.execute("update _candidate set refusal = null where refusal is not null")
    if {"max-depth", "max-pages"} & set(caps):
        writer.db.execute(
            "update _url set have = iif(need & 4, have & ~4, have), queue = iif(need & 4, 1, queue), cap = null"
            " where cap is not null and queue != 2"
        )
    if "too-large" in caps:
        _ask_again(writer, f"select {ASKER} from _answer a where unread = 'too-large'")


def for_recheck(writer: Writer) -> None:
    """Every hop of what is broken or unverified, and what could not be read for a passing cause."""
    _ask_again(
        writer,
        f"""
        with doubted as materialized (
            select url from _outcome where verdict in ('broken', 'unverified') or reason = 'robots-unavailable'
            union select url from _fault
        )
        select {ASKER} from _answer a
        where a.unread in ('truncated', 'unreadable') or (
            coalesce(a.fault, '') not in ('invalid-url', 'excluded', 'external', 'scheme', 'trap')
            and (a.id in doubted or a.id in (select answer from _chain where url in doubted))
        )
        """,
    )


def after_outage(writer: Writer, site: str | None, since: float) -> None:
    """The failures that an outage would explain, on one of the site's hosts or on all."""
    _ask_again(
        writer,
        f"""
        select {ASKER} from _answer a cross join _url u on u.id = a.url
        where a.at >= :since and u.internal and u.site = coalesce(:site, u.site) and (
            a.fault in ('dns', 'connection', 'timeout', 'tls', 'protocol') or a.unread = 'truncated'
            or a.status in (401, 429) or a.status between 500 and 599
        )
        """,
        since=int(since),
        site=site,
    )


def last_answer_at(writer: Writer) -> int:
    return int(writer.db.execute("select coalesce(max(at), 0) from _answer").fetchone()[0])


def commonest_obstacle(writer: Writer) -> str:
    """What most start pages came to, as the end of a message."""
    row = writer.db.execute(
        "select min(url), meaning, advice from (select url, reason from skips union all select url, reason from findings)"
        " join reasons using (reason) group by reason order by count(*) desc limit 1"
    ).fetchone()
    return f"for {row[0]}, {row[1]}" + (f": {row[2]}" if row[2] else "") if row else "no start page is HTML"


def _ask_again(writer: Writer, owners: str, **values: object) -> None:
    """Forget the answers of some URLs. Links that were read from them stay."""
    db = writer.db
    db.execute("create temp table if not exists _again (id integer primary key)")
    db.execute(f"insert or ignore into _again select * from ({owners})", values)
    db.execute(f"delete from _answer as a where {ASKER} in _again")
    db.execute(
        "update _url set have = barred | iif(id in (select url from _document where kind != 'anchors'), 12, 0)"
        " where id in _again"
    )
    db.execute(
        "update _url set queue = case when need & ~have & 12 then 1 when need & ~have & 3 then 3 else 0 end"
        " where id in _again and queue != 2"
    )
    db.execute("delete from _again")
