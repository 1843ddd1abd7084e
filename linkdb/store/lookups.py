"""Small questions that a running crawl asks of its own file, and of its baseline."""

import sqlite3
from collections.abc import Iterator, Sequence


def answer_counts(db: sqlite3.Connection) -> tuple[int, int]:
    """How many requests have been settled, and how many of those failed."""
    query = """
        select count(*), count(*) filter (where status >= 400 or error != 'private-address')
        from _answer where at > 0
    """
    settled, failed = db.execute(query).fetchone()
    return settled, failed


def has_checked_any(db: sqlite3.Connection) -> bool:
    """Whether any URL has been answered or has failed, rather than been skipped."""
    query = """
        select 1 from _answer a left join reasons r on r.reason = a.error
        where a.status is not null or r.verdict != 'skipped' limit 1
    """
    return db.execute(query).fetchone() is not None


def last_answer_at(db: sqlite3.Connection) -> int:
    return int(db.execute("select coalesce(max(at), 0) from _answer").fetchone()[0])


def requested_urls(db: sqlite3.Connection) -> Iterator[str]:
    """The site's URLs that have been requested."""
    query = "select u.url from _answer a cross join _url u on u.id = a.id where u.internal and a.at > 0"
    return (url for (url,) in db.execute(query))


def working_url(db: sqlite3.Connection, site: str) -> str | None:
    """The first URL of a host that gave a success; a page, if any did."""
    query = """
        select u.url from _answer a cross join _url u on u.id = a.url
        where u.site = ? and a.succeeded and a.is_html >= ? order by abs(a.id) limit 1
    """
    row = db.execute(query, (site, True)).fetchone() or db.execute(query, (site, False)).fetchone()
    return row[0] if row else None


def url_count(db: sqlite3.Connection, site: str) -> int:
    return int(db.execute("select count(*) from _url where site = ?", (site,)).fetchone()[0])


def answering_origins(db: sqlite3.Connection) -> list[str]:
    """The origins whose robots.txt was answered, the latest first."""
    query = "select origin from robots where status is not null order by checked_at desc"
    return [origin for (origin,) in db.execute(query)]


def pages_read(db: sqlite3.Connection, most: int) -> list[str]:
    """The first pages that were read at their own address, sign-in pages aside."""
    query = """
        select u.url from _document d cross join _url u on u.id = d.url cross join _answer a on a.id = u.id
        where d.kind = 'page' and a.next is null and not d.sign_in_form and not u.sign_in
        order by d.url limit ?
    """
    return [url for (url,) in db.execute(query, (most,))]


def sign_in_counts(db: sqlite3.Connection) -> tuple[int, int]:
    """How many of the site's pages asked for credentials, and how many were read."""
    query = """
        select count(*) filter (where o.reason = 'login' or o.status in (401, 403)),
            (select count(*) from _document where kind = 'page' and not sign_in_form)
        from _url u cross join _outcome o on o.url = u.id
        where u.internal and u.needs_page and not u.sign_in and u.hops = 0
    """
    refused, read = db.execute(query).fetchone()
    return refused, read


def pages_lacking(
    db: sqlite3.Connection, selectors: Sequence[str], after: int, most: int
) -> list[tuple[int, str]]:
    """The id and URL of the next pages for which not all of these selectors are recorded."""
    marks = ", ".join("?" * len(selectors))
    return db.execute(
        "select d.url, u.url from _document d cross join _url u on u.id = d.url"
        " where d.kind = 'page' and d.url > ?"
        f" and (select count(*) from _assertion where document = d.url and selector in ({marks})) < ?"
        " order by d.url limit ?",
        (after, *selectors, len(selectors), most),
    ).fetchall()


def commonest_obstacle(db: sqlite3.Connection) -> tuple[str, str] | None:
    """The reason that most URLs were given, and one of those URLs."""
    query = """
        select reason, min(url)
        from (select url, reason from skips union all select url, reason from findings)
        group by reason order by count(*) desc
    """
    row: tuple[str, str] | None = db.execute(query).fetchone()
    return row


def published_urls(db: sqlite3.Connection) -> Iterator[str]:
    """What others may have linked to: the pages, and the working documents that hyperlinks lead to."""
    query = """
        select url from pages
        union
        select u.url from _url u cross join _outcome o on o.url = u.id
        where u.internal and o.on_site and o.verdict in ('ok', 'redirect') and not o.is_html and exists (
            select 1 from _link l cross join _kind k on k.id = l.kind
            where l.url = u.id and k.tag in ('a', 'area')
        )
    """
    return (url for (url,) in db.execute(query))


def has_problems(db: sqlite3.Connection) -> bool:
    return bool(db.execute("select exists (select 1 from _problem)").fetchone()[0])


def is_linked(db: sqlite3.Connection, url: str) -> bool:
    query = "select exists (select 1 from _url u cross join _tally t on t.url = u.id where u.url = ?)"
    return bool(db.execute(query, (url,)).fetchone()[0])
