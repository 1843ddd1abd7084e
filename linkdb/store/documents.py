"""Writes what was read from bodies. Links are the bulk of a crawl, so they go in many rows to a statement."""

import sqlite3
from array import array
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from linkdb.store.records import LABEL_BITS, LABEL_FIELDS, Address, Content, Packed
from linkdb.store.writer import Writer

_ROWS_A_STATEMENT = 250
_ROWS_HELD = 2000

SHARED_TABLES = ("_address", "_label", "_ref")
"""Their rows serve many documents."""


def last_id(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"select coalesce(max(id), 0) from {table}").fetchone()[0])


class _Bulk:
    """Rows on their way to one table, end to end in a flat list."""

    def __init__(self, writer: Writer, table: str, *columns: str) -> None:
        self._writer = writer
        self._width = len(columns)
        row = f"({', '.join('?' * len(columns))})"
        self._one = f"insert into {table} ({', '.join(columns)}) values {row}"
        self._many = self._one + f", {row}" * (_ROWS_A_STATEMENT - 1)
        self._held: list[Any] = []

    def add(self, flat: Sequence[Any]) -> None:
        self._held += flat
        if len(self._held) > _ROWS_HELD * self._width:
            self._write_whole_statements()

    def add_columns(self, rows: int, first: int | range, *others: Sequence[Any]) -> None:
        """The first column may be one value for every row."""
        flat: list[Any] = [first] * (rows * self._width)
        if isinstance(first, range):
            flat[:: self._width] = first
        for at, column in enumerate(others, 1):
            flat[at :: self._width] = column
        self.add(flat)

    def flush(self) -> None:
        if not self._held:
            return
        self._write_whole_statements()
        self._writer.db.executemany(self._one, zip(*repeat(iter(self._held), self._width), strict=True))
        self._held = []

    def _write_whole_statements(self) -> None:
        held, step = self._held, _ROWS_A_STATEMENT * self._width
        end = len(held) - len(held) % step
        self._writer.db.executemany(self._many, (held[at : at + step] for at in range(0, end, step)))
        self._held = held[end:]


class Numbering:
    """The ids that one worker's numbers stand for."""

    def __init__(self) -> None:
        self.addresses, self.labels, self.refs = array("q"), array("q"), array("q")


class Documents:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._addresses = _Bulk(writer, "_address", "id", *Address._fields)
        self._labels = _Bulk(writer, "_label", "id", *LABEL_FIELDS)
        self._refs = _Bulk(writer, "_ref", "id", "address", "label")
        self._occurrences = _Bulk(writer, "_occurrence", "document", "ref", "line", "col")
        self._anchors = _Bulk(writer, "_anchor", "document", "name")
        self._meta = _Bulk(writer, "_meta", "document", "place", "key", "value")
        self._unplaced: list[tuple[range, Sequence[tuple[Any, ...]]]] = []
        self._last_ids: dict[str, int] = {}
        self.links = self.pages = 0

    def load(self) -> None:
        db = self._writer.db
        for table in SHARED_TABLES:
            self._last_ids[table] = last_id(db, table)
        self.links = last_id(db, "_occurrence")
        (self.pages,) = db.execute("select count(*) from _document where kind = 'page'").fetchone()

    def reserve(self, table: str, count: int) -> range:
        """Ids for new rows of one of the `SHARED_TABLES`."""
        first = self._last_ids[table] + 1
        self._last_ids[table] += count
        return range(first, first + count)

    def renumber(self, links: Packed, numbering: Numbering) -> None:
        """Turn a worker's numbers into ids, in place. Call it in the order that the worker packed."""
        if links.restart:
            del numbering.addresses[:], numbering.labels[:]
        if links.refs_restart:
            del numbering.refs[:]
        if links.addresses:
            ids = self.reserve("_address", len(links.addresses))
            numbering.addresses.extend(ids)
            self._unplaced.append((ids, links.addresses))
        if labels := links.labels:
            width = len(LABEL_FIELDS)
            ids = self.reserve("_label", len(labels) // width)
            numbering.labels.extend(ids)
            self._labels.add_columns(len(ids), ids, *(labels[field::width] for field in range(width)))
        if refs := links.refs:
            ids = self.reserve("_ref", len(refs))
            numbering.refs.extend(ids)
            address_ids, label_ids, mask = numbering.addresses, numbering.labels, (1 << LABEL_BITS) - 1
            addresses = [address_ids[ref >> LABEL_BITS] for ref in refs]
            self._refs.add_columns(len(ids), ids, addresses, [label_ids[ref & mask] for ref in refs])
        ref_ids = numbering.refs
        links.uses[:] = [ref_ids[number] for number in links.uses]

    def place_addresses(self, url_id: Callable[[str, int], int]) -> None:
        """Write the addresses that have come in. `url_id` takes a URL and what is needed of it."""
        for ids, addresses in self._unplaced:
            flat: list[Any] = []
            for number, (url, href, tag, attribute, role, need) in zip(ids, addresses, strict=True):
                flat += (number, url_id(url, need), href, tag, attribute, role, need)
            self._addresses.add(flat)
        self._unplaced.clear()

    def has_links_of(self, url: str) -> bool:
        query = (
            "select 1 from _url u join _document d on d.url = u.id where u.url = ? and d.kind != 'anchors'"
        )
        return self._writer.db.execute(query, (url,)).fetchone() is not None

    def open(self, url: int, content: Content, depth: int, file: str | None, links: int) -> int | None:
        """Write a document's own row and reserve ids for its links. None if it has all that it will get."""
        db = self._writer.db
        number, kind = db.execute("select id, kind from _document where url = ?", (url,)).fetchone() or (
            None,
            None,
        )
        if number is not None:
            if kind != "anchors" and content.kind != "anchors":
                return None
            self._anchors.flush()
            db.execute("delete from _anchor where document = ?", (number,))
            if content.kind == "anchors":
                db.execute(
                    "update _document set shell = ?, forwards = ? where id = ?",
                    (content.shell, content.forwards, number),
                )
                return int(number)
        read = content.kind != "anchors"
        number = db.execute(
            "insert or replace into _document values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(number, url, content.kind, depth if read else None, content.title, content.size, file),
                *(content.shell, content.forwards, self.links + 1, self.links + links),
            ),
        ).lastrowid
        self.links += links
        self.pages += content.kind == "page"
        return number

    def save(self, url: int, content: Content, depth: int, file: str | None) -> None:
        links = content.links
        number = self.open(url, content, depth, file, len(links.uses) if links else 0)
        if number is None:
            return
        if links:
            self._occurrences.add_columns(len(links.uses), number, links.uses, links.lines, links.columns)
        self._anchors.add_columns(len(content.anchors), number, content.anchors)
        self._meta.add([field for at, pair in enumerate(content.meta) for field in (number, at, *pair)])
        if content.found and content.kind == "page":
            self.save_assertions(number, content.found)
        if content.results:
            rows = [(number, *result) for result in content.results]
            self._writer.db.executemany("insert or replace into _task values (?, ?, ?)", rows)

    def save_assertions(self, document: int, found: Sequence[tuple[str, bool]]) -> None:
        rows = [(document, *pair) for pair in found]
        self._writer.db.executemany("insert or replace into _assertion values (?, ?, ?)", rows)

    def flush(self) -> None:
        for bulk in (self._addresses, self._labels, self._refs, self._occurrences, self._anchors, self._meta):
            bulk.flush()

    def flush_occurrences(self) -> None:
        self._occurrences.flush()

    def first_page_on(self, site: str) -> str | None:
        query = (
            "select u.url from _document d cross join _url u on u.id = d.url"
            " where d.kind = 'page' and u.site = ? order by d.id limit 1"
        )
        return next((url for (url,) in self._writer.db.execute(query, (site,))), None)

    def lacking(self, selectors: Sequence[str], after: int, most: int) -> list[tuple[int, str]]:
        """The id and URL of the next pages for which not all of these selectors are recorded."""
        marks = ", ".join("?" * len(selectors))
        return self._writer.db.execute(
            "select d.id, u.url from _document d cross join _url u on u.id = d.url"
            " where d.kind = 'page' and d.id > ?"
            f" and (select count(*) from _assertion where document = d.id and selector in ({marks})) < ?"
            " order by d.id limit ?",
            (after, *selectors, len(selectors), most),
        ).fetchall()
