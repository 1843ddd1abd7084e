"""Reads another crawl: the one given to --reuse."""

import sqlite3
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Facts, Kind
from linkdb.store.records import Answer, RobotsRow

_KNOWN = f"""
    select u.id, d.kind,
        o.verdict in ('ok', 'redirect')
            and not exists (select 1 from _problem where url = u.id and fragment is not null),
        (select fields from _headers where id = a.headers), a.{", a.".join(Answer._fields[:-1])}
    from _url u
    cross join _answer a on a.id = u.id
    cross join _outcome o on o.url = u.id
    left join _document d on d.url = u.id
    where u.url = ? and a.error is null and a.body_error is null and (a.succeeded or a.next > 0)
"""
_LINKS = """
    select l.kind, u.url, l.href, l.times, l.fragments, l.places
    from _link l cross join _url u on u.id = l.url
    where l.id between ? and ?
    order by l.id
"""


class Known(NamedTuple):
    """What the earlier crawl has for a URL."""

    answer: Answer
    id: int
    kind: str | None
    """Of its document, if it has one."""
    sound: bool
    """Whether it arrived, with every fragment that was looked for."""


class Earlier:
    def __init__(self, db: sqlite3.Connection, *, with_documents: bool) -> None:
        """`with_documents` is false if they are not what this crawl would extract."""
        self._db = db
        self._with_documents = with_documents

    def known(self, url: str) -> Known | None:
        """None unless the URL's own answer was a success, or a redirect that set no cookie."""
        row = self._db.execute(_KNOWN, (url,)).fetchone()
        if row is None:
            return None
        number, kind, sound, fields, *answer = row
        headers = fields and tuple(map(tuple, orjson.loads(fields)))
        return Known(
            Answer._make([*answer, headers]), number, kind if self._with_documents else None, bool(sound)
        )

    def robots(self, origin: str) -> RobotsRow | None:
        row = self._db.execute("select * from robots where origin = ?", (origin,)).fetchone()
        return RobotsRow(*row) if row else None

    def content(self, document: int, *, links: bool) -> Content:
        """A document as it was extracted, or without `links` only its anchors."""
        db = self._db
        kind, size, title, shell, forwards, sign_in_form, is_markup, *span = db.execute(
            "select kind, bytes, title, shell, forwards, sign_in_form, is_markup, first_link, last_link"
            " from _document where url = ?",
            (document,),
        ).fetchone()
        (anchors,) = db.execute(
            "select json_group_array(name) from _anchor where document = ?", (document,)
        ).fetchone()
        content = Content(
            "anchors", size, anchors, title=title, shell=shell, forwards=forwards, sign_in_form=sign_in_form,
            is_markup=is_markup,
        )  # fmt: skip
        if not links:
            return content
        content = content._replace(kind=kind, links=self._links(span))
        return self._with_page(document, content) if kind == "page" else content

    def _links(self, span: list[int]) -> list[LinkRows]:
        found = []
        for kind, rows in groupby(self._db.execute(_LINKS, span).fetchall(), key=itemgetter(0)):
            _, *columns = map(list, zip(*rows, strict=True))
            found.append(LinkRows(self._kinds[kind], *columns))
        return found

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        rows = self._db.execute(f"select id, {', '.join(Kind._fields)} from _kind")
        return {number: Kind(*fields) for number, *fields in rows}

    def _with_page(self, document: int, content: Content) -> Content:
        def rows(columns: str, table: str) -> list[Any]:
            return self._db.execute(
                f"select {columns} from {table} where document = ?", (document,)
            ).fetchall()

        ((meta, *facts),) = rows(f"meta, {', '.join(Facts._fields)}", "_page")
        return content._replace(
            meta=[tuple(pair) for pair in orjson.loads(meta)],
            facts=Facts(*facts),
            assertions=rows("selector, found, line", "_assertion"),
            extracts=rows("name, value", "_extract"),
            results=rows("task, result", "_task"),
        )
