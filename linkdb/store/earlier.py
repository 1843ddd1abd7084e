"""Reads the crawl given to --reuse, attached as `earlier`, and copies documents out of it."""

from collections.abc import Callable
from typing import NamedTuple

from linkdb.store.documents import SHARED_TABLES, Documents, last_id
from linkdb.store.records import Answer, Content
from linkdb.store.writer import Writer

_KNOWN = f"""
    select d.id, d.kind,
        o.verdict in ('ok', 'redirect')
            and not exists (select 1 from earlier._problem where url = u.id and fragment is not null),
        a.{", a.".join(Answer._fields)}
    from earlier._url u
    cross join earlier._answer a on a.id = u.id
    cross join earlier._outcome o on o.url = u.id
    left join earlier._document d on d.url = u.id
    where u.url = ? and a.fault is null and a.unread is null and (a.status < 300 or a.next > 0)
"""
_OWN_ROWS = {"_meta": "place, key, value", "_assertion": "selector, found", "_task": "task, result"}
_OCCURRENCES = """
    insert into _occurrence (document, ref, line, col)
    select :new, ref + :_ref, line, col from earlier._occurrence where id between :first and :last
"""

# What the occurrences copied since `:after` need and do not have yet.
_NEW_REFS = """
    insert into _lacking
    select distinct r.id, r.address, r.label
    from main._occurrence o cross join earlier._ref r on r.id = o.ref - :_ref
    where o.id > :after and not exists (select 1 from main._ref where id = o.ref)
"""
_REFS = "insert into _ref select id + :_ref, address + :_address, label + :_label from _lacking"
_LABELS = """
    insert or ignore into _label select id + :_label, fragment, text, written, anchor
    from earlier._label where id in (select label from _lacking)
"""
_NEW_ADDRESSES = """
    select a.id + :_address, u.url, a.href, a.tag, a.attribute, a.role, a.need
    from earlier._address a cross join earlier._url u on u.id = a.url
    where a.id in (select address from _lacking)
        and not exists (select 1 from main._address where id = a.id + :_address)
"""


class Known(NamedTuple):
    """What the earlier crawl has for a URL."""

    answer: Answer
    document: int | None
    kind: str | None
    sound: bool
    """Whether it arrived, with every fragment that was looked for."""


class Earlier:
    def __init__(self, writer: Writer, documents: Documents) -> None:
        self._writer = writer
        self._documents = documents
        # Shared rows keep their ids plus an offset, so each is copied once however many pages use it.
        self._offsets = {
            table: documents.reserve(table, last_id(writer.db, f"earlier.{table}")).start - 1
            for table in SHARED_TABLES
        }
        self._whole_to = documents.links

    def known(self, url: str) -> Known | None:
        """None unless the URL's own answer was a success, or a redirect that set no cookie."""
        row = self._writer.db.execute(_KNOWN, (url,)).fetchone()
        return Known(Answer._make(row[3:]), row[0], row[1], bool(row[2])) if row else None

    def copy_robots(self, origin: str) -> None:
        self._writer.db.execute(
            "insert or ignore into robots select * from earlier.robots where origin = ?", (origin,)
        )

    def copy(self, document: int, url: int, depth: int, *, links: bool) -> None:
        """A document's anchors and, with `links`, its other rows. Those are not whole until `complete`."""
        db = self._writer.db
        kind, title, size, shell, forwards, first, last = db.execute(
            "select kind, title, bytes, shell, forwards, first_link, last_link"
            " from earlier._document where id = ?",
            (document,),
        ).fetchone()
        content = Content(kind if links else "anchors", size, (), shell, forwards, title if links else None)
        number = self._documents.open(url, content, depth, None, last - first + 1 if links else 0)
        if number is None:
            return
        values = {"new": number, "old": document, "first": first, "last": last, **self._offsets}
        for table, columns in {"_anchor": "name", **(_OWN_ROWS if links else {})}.items():
            db.execute(
                f"insert into {table} select :new, {columns} from earlier.{table} where document = :old",
                values,
            )
        if links:
            self._documents.flush_occurrences()
            db.execute(_OCCURRENCES, values)

    def complete(self, url_id: Callable[[str, int], int]) -> None:
        """Copy what the copied occurrences point at. `url_id` is as for `Documents.place_addresses`."""
        if self._whole_to == self._documents.links:
            return
        db = self._writer.db
        self._documents.flush()
        values = {"after": self._whole_to, **self._offsets}
        self._whole_to = self._documents.links
        db.execute("create temp table if not exists _lacking (id integer primary key, address, label)")
        for statement in (_NEW_REFS, _REFS, _LABELS):
            db.execute(statement, values)
        addresses = db.execute(_NEW_ADDRESSES, values).fetchall()
        db.executemany(
            "insert into _address values (?, ?, ?, ?, ?, ?, ?)",
            [(row[0], url_id(row[1], row[6]), *row[2:]) for row in addresses],
        )
        db.execute("delete from _lacking")
