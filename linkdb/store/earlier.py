"""Reads the crawl given to --reuse, attached as `earlier`, and copies documents out of it."""

from collections.abc import Callable
from typing import NamedTuple

from linkdb.store.documents import Documents
from linkdb.store.records import Answer, Content
from linkdb.store.writer import Writer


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
        # Copied rows keep their ids plus an offset, so that a reference is copied once however many pages use it.
        self._address_offset, self._ref_offset = documents.last_address, documents.last_ref
        addresses, refs = writer.db.execute(
            "select (select coalesce(max(id), 0) from earlier._address),"
            " (select coalesce(max(id), 0) from earlier._ref)"
        ).fetchone()
        documents.last_address += addresses
        documents.last_ref += refs

    def known(self, url: str) -> Known | None:
        """None unless the URL's own answer was a success, or a redirect that set no cookie."""
        row = self._writer.db.execute(
            f"select d.id, d.kind, o.verdict in ('ok', 'redirect') and not exists ("
            f" select 1 from earlier._problem where url = u.id and fragment is not null), a.{', a.'.join(Answer._fields)}"
            " from earlier._url u cross join earlier._answer a on a.id = u.id"
            " cross join earlier._outcome o on o.url = u.id left join earlier._document d on d.url = u.id"
            " where u.url = ? and a.fault is null and a.unread is null and (a.status < 300 or a.next > 0)",
            (url,),
        ).fetchone()
        return Known(Answer._make(row[3:]), row[0], row[1], bool(row[2])) if row else None

    def copy(
        self, document: int, url: int, depth: int, url_id: Callable[[str, int], int], *, links: bool
    ) -> None:
        """A document's anchors and, with `links`, all else. `url_id` is as for `Documents.place_addresses`."""
        db = self._writer.db
        kind, title, size, shell, first, last = db.execute(
            "select kind, title, bytes, shell, first_link, last_link from earlier._document where id = ?",
            (document,),
        ).fetchone()
        content = (
            Content(kind, size, shell=shell, title=title) if links else Content("anchors", size, shell=shell)
        )
        self._documents.flush()
        number = self._documents.open(url, content, depth, None, last - first + 1 if links else 0)
        if number is None:
            return
        values = {
            "new": number,
            "old": document,
            "first": first,
            "last": last,
            "addresses": self._address_offset,
            "refs": self._ref_offset,
        }
        db.execute("insert into _anchor select :new, name from earlier._anchor where document = :old", values)
        if not links:
            return
        for table, columns in (
            ("_meta", "key, value"),
            ("_assertion", "selector, found"),
            ("_task", "task, result"),
        ):
            db.execute(
                f"insert into {table} select :new, {columns} from earlier.{table} where document = :old",
                values,
            )
        db.execute(
            "insert into _occurrence (document, ref, line, col) select :new, ref + :refs, line, col"
            " from earlier._occurrence where id between :first and :last",
            values,
        )
        added = db.execute(
            "insert or ignore into _ref select r.id + :refs, r.address + :addresses, r.fragment, r.text, r.written,"
            " r.anchor from earlier._occurrence o cross join earlier._ref r on r.id = o.ref"
            " where o.id between :first and :last returning address",
            values,
        ).fetchall()
        new = [
            row
            for (address,) in set(added)
            for row in db.execute(
                "select ?1, u.url, a.href, a.tag, a.attribute, a.role, a.need"
                " from earlier._address a cross join earlier._url u on u.id = a.url"
                " where a.id = ?1 - ?2 and not exists (select 1 from main._address where id = ?1)",
                (address, self._address_offset),
            )
        ]
        db.executemany(
            "insert into _address values (?, ?, ?, ?, ?, ?, ?)",
            [(row[0], url_id(row[1], row[6]), *row[2:]) for row in new],
        )
