"""Puts settled URLs back on the frontier: for a last try, an outage, a higher limit or --recheck."""

import sqlite3
from collections.abc import Callable, Collection
from typing import NamedTuple

from linkdb.store.codes import Need
from linkdb.store.documents import delete_documents
from linkdb.store.records import Answer

_FAILURES = """
    select a.asker, u.site, u.internal, asker.last_try,
        a.status, a.error, a.detail, a.inconclusive, a.body_error, a.at
    from _answer a cross join _url u on u.id = a.url cross join _url asker on asker.id = a.asker
    where a.at > 0 and (a.error is not null or a.body_error is not null or a.status >= 400)
"""
_LINKS = Need.PAGE | Need.SHEET | Need.START


class Failure(NamedTuple):
    """A request that failed, as the file has it. The client's rules say what that means."""

    asker: int
    site: str
    internal: bool
    last_try: bool
    answer: Answer


def failures(db: sqlite3.Connection, chosen: Callable[[Failure], object]) -> list[Failure]:
    found = (
        Failure(asker, site, internal, last_try, Answer(*cause)._replace(body_error=body_error, at=at))
        for asker, site, internal, last_try, *cause, body_error, at in db.execute(_FAILURES)
    )
    return list(filter(chosen, found))


def retry(db: sqlite3.Connection, failed: Collection[Failure], *, last_try: bool = False) -> None:
    _start_list(db)
    db.executemany("insert or ignore into temp._again values (?)", ((each.asker,) for each in failed))
    db.execute("update _url set last_try = ? where id in temp._again", (last_try,))
    _requeue_listed(db)


def limits_reached(db: sqlite3.Connection) -> set[str]:
    query = """
        select permit from _url where permit != 'read'
        union select error from _answer where error in ('max-links', 'trap')
        union select body_error from _answer where body_error = 'too-large'
    """
    return {limit for (limit,) in db.execute(query)}


def after_higher_limits(db: sqlite3.Connection, limits: Collection[str]) -> None:
    if limits:
        db.execute(
            f"update _url set permit = null, have = have & ~{_LINKS:d}, state = 'queued'"
            " where permit != 'read'"
        )
    for limit in limits:
        _requeue(db, "select asker from _answer where ?1 in (error, body_error)", limit)


def after_more_redirects(db: sqlite3.Connection) -> None:
    _requeue(db, "select asker from _answer where error = 'too-many-redirects' or next > 0")


def for_recheck(db: sqlite3.Connection) -> None:
    """Every hop of what is broken or unverified, the documents that link to it, and unreadable bodies."""
    _requeue(
        db,
        """
        with doubted as materialized (
            select url from _outcome
            where verdict in ('broken', 'unverified') or reason = 'robots-unavailable'
        ),
        faults as materialized (select url, document from _fault),
        asked as materialized (
            select url from doubted
            union select url from faults
            union select document from faults
            union select document from _link
            where url in doubted and kind in (select id from _kind where requested)
        )
        select asker from _answer
        where at > 0 and (
            body_error in ('truncated', 'unreadable')
            or url in asked or id in (select answer from _chain where url in asked)
        )
        """,
    )
    after_higher_limits(db, limits_reached(db) & {"max-depth", "max-pages"})


def after_lost_session(db: sqlite3.Connection) -> None:
    """Whatever may be the site's answer to a visitor who is not signed in."""
    _requeue(
        db,
        """
        select a.asker from _answer a cross join _url u on u.id = a.url
        where u.internal and a.at > 0 and (
            a.status in (401, 403, 404) or a.location is not null
            or a.error = 'soft-404' or a.body_error = 'repeated'
            or a.url in (select url from _document where sign_in_form)
            or a.url in (
                select document from _page
                where content_hash in (select content_hash from _page group by 1 having count(*) > 1)
            )
        )
        """,
    )


def confirm_redirects(db: sqlite3.Connection) -> bool:
    """Ask by GET for each redirect that only HEAD has seen, in a chain that fails. Whether there were any.

    Some servers send HEAD alone to an error page, or round in a circle.
    """
    if not db.execute("select exists (select 1 from _answer where by_head and next is not null)").fetchone()[
        0
    ]:
        return False
    _start_list(db)
    db.execute(
        f"""
        insert or ignore into temp._again
        select a.asker
        from _chain c cross join _answer a on a.id = c.answer cross join _url asker on asker.id = a.asker
        where a.by_head and a.location is not null and a.file is null and not asker.need & {Need.ANCHORS:d}
            and c.url in (select url from _outcome where verdict in ('broken', 'unverified'))
        """
    )
    db.execute(f"update _url set need = need | {Need.ANCHORS:d} where id in temp._again")
    return _requeue_listed(db)


def _start_list(db: sqlite3.Connection) -> None:
    db.execute("create temp table if not exists _again (id integer primary key)")
    db.execute("delete from temp._again")


def _requeue(db: sqlite3.Connection, askers: str, *values: object) -> None:
    _start_list(db)
    db.execute(f"insert or ignore into temp._again select * from ({askers})", values)
    db.execute("update _url set last_try = 0 where id in temp._again")
    _requeue_listed(db)


def _requeue_listed(db: sqlite3.Connection) -> bool:
    """Forget these URLs' answers, and the documents that came with them. Whether there were any."""
    # A private chain may have arrived at a document that was read through another URL, which still stands.
    documents = """
        select url from _answer where (succeeded or error = 'soft-404') and url in (select url from _document)
        group by url having min(asker in temp._again)
    """
    delete_documents(db, [url for (url,) in db.execute(documents)])
    db.execute("delete from _answer where asker in temp._again")
    return bool(
        db.execute(
            "update _url set have = 0, redirect = null, permit = nullif(permit, 'read'), state = 'queued'"
            " where id in temp._again"
        ).rowcount
    )
