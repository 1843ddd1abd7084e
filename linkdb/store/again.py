"""Puts settled URLs back on the frontier: for a higher cap, for --recheck, and after an outage."""

import sqlite3
from collections.abc import Collection

from linkdb.store.codes import ANCHORS, CHECKING, EVERYTHING, IDLE, IN_ROUND, LINKS, PAGE, WAITING
from linkdb.store.frontier import ASKER


def caps_reached(db: sqlite3.Connection) -> set[str]:
    query = """
        select cap from _url where cap is not null
        union select refusal from _candidate where refusal is not null
        union select unread from _answer where unread = 'too-large'
    """
    return {cap for (cap,) in db.execute(query)}


def after_higher_caps(db: sqlite3.Connection, caps: Collection[str]) -> None:
    if "max-links" in caps or "trap" in caps:
        db.execute("update _candidate set refusal = null where refusal is not null")
    if "max-depth" in caps or "max-pages" in caps:
        db.execute(
            f"""
            update _url set cap = null, have = have & ~(need & {PAGE}),
                queue = iif(need & {PAGE} and queue != {IN_ROUND}, {WAITING}, queue)
            where cap is not null
            """
        )
    if "too-large" in caps:
        _ask_again(db, f"select {ASKER} from _answer a where unread = 'too-large'")


def for_recheck(db: sqlite3.Connection) -> None:
    """Every hop of what is broken or unverified, and what could not be read for a passing cause."""
    _ask_again(
        db,
        f"""
        with doubted as materialized (
            select url from _outcome
            where verdict in ('broken', 'unverified') or reason = 'robots-unavailable'
            union select url from _fault
        )
        select {ASKER} from _answer a
        where a.unread in ('truncated', 'unreadable') or (
            coalesce(a.fault, '') not in ('invalid-url', 'excluded', 'external', 'scheme', 'trap')
            and (a.id in doubted or a.id in (select answer from _chain where url in doubted))
        )
        """,
    )


def after_outage(db: sqlite3.Connection, site: str | None, since: float) -> None:
    """The failures that an outage would explain, on one of the site's hosts or on all."""
    _ask_again(
        db,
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


def confirm_redirects(db: sqlite3.Connection) -> bool:
    """Ask by GET for each redirect that only HEAD has seen, in a chain that fails. Whether there were any.

    Some servers send HEAD alone to an error page, or round in a circle.
    """
    askers = f"""
        select {ASKER}
        from _chain c
        cross join _answer a on a.id = c.answer
        cross join _url u on u.id = {ASKER}
        where a.by_head and a.location is not null and a.file is null and not u.need & {ANCHORS}
            and c.url in (select url from _outcome where verdict in ('broken', 'unverified'))
    """
    if not db.execute("select exists (select 1 from _answer where by_head and next is not null)").fetchone()[
        0
    ]:
        return False
    return _ask_again(db, askers, ANCHORS)


def last_answer_at(db: sqlite3.Connection) -> int:
    return int(db.execute("select coalesce(max(at), 0) from _answer").fetchone()[0])


def _ask_again(db: sqlite3.Connection, askers: str, need: int = 0, **values: object) -> bool:
    """Forget the answers of some URLs, if any. Links that were read from them stay."""
    db.execute("create temp table if not exists _again (id integer primary key)")
    db.execute(f"insert or ignore into _again select * from ({askers})", values)
    db.execute(f"delete from _answer as a where {ASKER} in _again")
    db.execute(
        f"""
        update _url
        set need = need | {need},
            have = barred | iif(id in (select url from _document where kind != 'anchors'), {LINKS}, 0)
        where id in _again
        """
    )
    db.execute(
        f"""
        update _url set queue = case
            when need & ~have & {LINKS} then {WAITING}
            when need & ~have & {EVERYTHING} then {CHECKING}
            else {IDLE}
        end
        where id in _again and queue != {IN_ROUND}
        """
    )
    return db.execute("delete from _again").rowcount > 0
