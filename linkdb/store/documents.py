"""Writes what was read from bodies. Links are the bulk of a crawl, so they go in many rows to a statement."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from linkdb.store.records import REF_WIDTH, Address, Content, Packed
from linkdb.store.writer import Writer

_ROWS_A_STATEMENT = 250
_ROWS_HELD = 4000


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

    def flush(self) -> None:
        self._write_whole_statements()
        self._writer.db.executemany(self._one, zip(*repeat(iter(self._held), self._width), strict=True))
        self._held = []

    def _write_whole_statements(self) -> None:
        held, step = self._held, _ROWS_A_STATEMENT * self._width
        end = len(held) - len(held) % step
        self._writer.db.executemany(self._many, (held[at : at + step] for at in range(0, end, step)))
        self._held = held[end:]


class Numbering:
    """The ids that one worker's address and reference numbers stand for."""

    def __init__(self) -> None:
        self.addresses: list[int] = []
        self.refs: list[int] = []


class Documents:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._addresses = _Bulk(writer, "_address", "id", *Address._fields)
        self._refs = _Bulk(writer, "_ref", "id", "address", "fragment", "text", "written", "anchor")
        self._occurrences = _Bulk(writer, "_occurrence", "document", "ref", "line", "col")
        self._anchors = _Bulk(writer, "_anchor", "document", "name")
        self._meta = _Bulk(writer, "_meta", "document", "key", "value")
        self._unplaced: list[tuple[int, Sequence[tuple[Any, ...]]]] = []
        self.last_address = self.last_ref = self.links = self.pages = 0

    def load(self) -> None:
        self.last_address, self.last_ref, self.links, self.pages = self._writer.db.execute(
            "select (select coalesce(max(id), 0) from _address), (select coalesce(max(id), 0) from _ref),"
            " (select coalesce(max(id), 0) from _occurrence), (select count(*) from _document where kind = 'page')"
        ).fetchone()

    def renumber(self, links: Packed, numbering: Numbering) -> None:
        """Turn a worker's numbers into ids, in place. Call it in the order that the worker packed."""
        if links.restart:
            numbering.addresses, numbering.refs = [], []
        if links.addresses:
            first = self.last_address + 1
            self.last_address += len(links.addresses)
            numbering.addresses += range(first, self.last_address + 1)
            self._unplaced.append((first, links.addresses))
        if count := len(links.refs) // REF_WIDTH:
            ids = list(range(self.last_ref + 1, self.last_ref + 1 + count))
            self.last_ref += count
            numbering.refs += ids
            flat: list[Any] = [None] * (count * (REF_WIDTH + 1))
            flat[0 :: REF_WIDTH + 1] = ids
            flat[1 :: REF_WIDTH + 1] = map(numbering.addresses.__getitem__, links.refs[0::REF_WIDTH])
            for field in range(1, REF_WIDTH):
                flat[field + 1 :: REF_WIDTH + 1] = links.refs[field::REF_WIDTH]
            self._refs.add(flat)
        links.uses[:] = map(numbering.refs.__getitem__, links.uses)

    def place_addresses(self, url_id: Callable[[str, int], int]) -> None:
        """Write the addresses that have come in. `url_id` takes a URL and what is needed of it."""
        for first, addresses in self._unplaced:
            flat: list[Any] = []
            for number, (url, href, tag, attribute, role, need) in enumerate(addresses, first):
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
                db.execute("update _document set shell = ? where id = ?", (content.shell, number))
                return int(number)
        read = content.kind != "anchors"
        number = db.execute(
            "insert or replace into _document values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(number, url, content.kind, depth if read else None, content.title, content.size, file),
                *(content.shell, self.links + 1, self.links + links),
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
            flat: list[Any] = [number] * (len(links.uses) * 4)
            flat[1::4], flat[2::4], flat[3::4] = links.uses, links.lines, links.columns
            self._occurrences.add(flat)
        flat = [number] * (len(content.anchors) * 2)
        flat[1::2] = content.anchors
        self._anchors.add(flat)
        self._meta.add([field for pair in content.meta for field in (number, *pair)])
        if content.found:
            self.save_assertions(number, content.found)
        if content.results:
            rows = [(number, *result) for result in content.results]
            self._writer.db.executemany("insert or replace into _task values (?, ?, ?)", rows)

    def save_assertions(self, document: int, found: Sequence[tuple[str, bool]]) -> None:
        rows = [(document, *pair) for pair in found]
        self._writer.db.executemany("insert or replace into _assertion values (?, ?, ?)", rows)

    def flush(self) -> None:
        for bulk in (self._addresses, self._refs, self._occurrences, self._anchors, self._meta):
            bulk.flush()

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
            "select d.id, u.url from _document d cross join _url u on u.id = d.url where d.kind = 'page' and d.id > ?"
            f" and (select count(*) from _assertion where document = d.id and selector in ({marks})) < ?"
            " order by d.id limit ?",
            (after, *selectors, len(selectors), most),
        ).fetchall()
