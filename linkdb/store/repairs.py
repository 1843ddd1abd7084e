"""What leads from a finding to its repair: suggestions, places in source files, and their checksums."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FAULTY_VERDICTS = "('broken', 'unverified', 'redirect')"

# As the view `links`, with the keys that `_source` needs and before --accept has had its say.
_OCCURRENCES = f"""
    select l.id, o.key, p.url, d.file, d.kind = 'list',
        json_extract(o.value, '$[0]') as line, json_extract(o.value, '$[1]') as col,
        l.href || coalesce(json_extract(o.value, '$[4]'), json_extract(o.value, '$[3]'), ''),
        k.tag, json_extract(o.value, '$[2]'), u.url, nullif(json_extract(o.value, '$[3]'), ''),
        final.url, u.internal,
        k.requested and (f.link is not null or v.verdict in {_FAULTY_VERDICTS}) as is_faulty,
        f.fragment, coalesce(f.reason, v.reason), s.file, s.line, s.col
    from _link l
    cross join _document d on d.url = l.document
    cross join _url p on p.id = l.document
    cross join _url u on u.id = l.url
    cross join _outcome v on v.url = l.url
    cross join _kind k on k.id = l.kind
    left join _url final on final.id = v.final
    cross join json_each(l.places) o
    left join _fault f on f.link = l.id and f.place = o.key
    left join _source s on s.link = l.id and s.place = o.key
"""
_FAULTY_LINKS = """
    select link from _fault
    union
    select l.id from _problem b cross join _link l on l.url = b.url where b.fragment is null
"""
_LINKS_OF_PAGE = f"""
    with page as (select * from _document where url = (select id from _url where url = ?))
    {_OCCURRENCES}
    where l.id between (select first_link from page) and (select last_link from page)
        and l.document = (select url from page)
    order by line, col
"""
_FILES_TO_REPAIR = """
    with repairable as (select url from _suggestion union select url from _problem where reason = 'temporary')
    select file from _document where url in (
        select l.document from _problem b cross join _link l on l.url = b.url
        where b.fragment is null and b.url in repairable
        union
        select document from _fault where url in repairable
    ) and file is not null
"""
_SUGGESTIONS = """
    select u.url, nullif(s.fragment, ''), s.suggestion, s.grounds, s.sure, s.alternatives
    from _suggestion s join _url u on u.id = s.url
"""


class Suggestion(NamedTuple):
    url: str
    """With a fragment, if that is part of the repair."""
    grounds: str
    sure: bool = False
    """Whether `linkdb fix --write` may apply it without asking."""
    alternatives: tuple[str, ...] = ()
    """Other URLs that fit too."""


Suggestions = dict[tuple[str, str | None], Suggestion]
"""By the URL and the fragment that each is for."""


class PageLink(NamedTuple):
    """One occurrence of a link. Columns count from 0."""

    link_id: int
    place: int
    page: str
    file: str | None
    is_listed: bool
    """Whether it is an entry of a list of URLs or of redirect rules."""
    line: int | None
    column: int | None
    href: str
    tag: str | None
    text: str | None
    url: str
    fragment: str | None
    final_url: str | None
    is_internal: bool
    is_faulty: bool
    finding_fragment: str | None
    reason: str | None
    source_file: str | None
    source_line: int | None
    source_column: int | None


def faulty_links(db: sqlite3.Connection) -> Iterator[PageLink]:
    """Those of one page are together."""
    rows = db.execute(f"{_OCCURRENCES} where l.id in ({_FAULTY_LINKS}) and is_faulty order by l.id")
    return map(PageLink._make, rows)


def pages_with_faults(db: sqlite3.Connection) -> list[str]:
    query = f"select url from _url where id in (select document from _link where id in ({_FAULTY_LINKS}))"
    return [page for (page,) in db.execute(query)]


def links_of(db: sqlite3.Connection, page: str) -> list[PageLink]:
    """In the order of the page."""
    return list(map(PageLink._make, db.execute(_LINKS_OF_PAGE, (page,))))


def read_suggestions(db: sqlite3.Connection) -> Suggestions:
    return {
        (url, fragment): Suggestion(meant, grounds, bool(sure), tuple(json.loads(others or "[]")))
        for url, fragment, meant, grounds, sure, others in db.execute(_SUGGESTIONS)
    }


def write_suggestions(db: sqlite3.Connection, suggestions: Suggestions) -> None:
    rows = (
        (fragment or "", meant, grounds, sure, json.dumps(others) if others else None, url)
        for (url, fragment), (meant, grounds, sure, others) in suggestions.items()
    )
    db.execute("delete from _suggestion")
    db.executemany("insert into _suggestion select id, ?, ?, ?, ?, ? from _url where url = ?", rows)


def write_sources(db: sqlite3.Connection, places: Iterable[tuple[PageLink, str, int, int]]) -> None:
    """Each link with its file, line and column."""
    rows = [(link.link_id, link.place, *place) for link, *place in places]
    db.execute("delete from _source")
    db.executemany("insert into _source values (?, ?, ?, ?, ?)", rows)


def files_to_repair(db: sqlite3.Connection, *, sources: bool) -> list[str]:
    """The source files that hold a faulty link, or else the crawl's own files with something to suggest."""
    return [
        file for (file,) in db.execute("select distinct file from _source" if sources else _FILES_TO_REPAIR)
    ]


def read_checksums(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("select file, crc32 from _checksum"))


def write_checksums(db: sqlite3.Connection, checksums: Iterable[tuple[str, int]]) -> None:
    db.execute("delete from _checksum")
    db.executemany("insert or replace into _checksum values (?, ?)", checksums)
