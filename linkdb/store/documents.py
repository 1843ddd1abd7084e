"""Writes answers, and what was read from their bodies. Links are the bulk, so many go in each statement."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import orjson

from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Facts, Kind
from linkdb.store.binding import NULL, plain
from linkdb.store.codes import PRIVATE_HOPS
from linkdb.store.records import Answer

if TYPE_CHECKING:
    from linkdb.store.writer import Writer

_LINK_COLUMNS = ("document", "url", "kind", "times", "fragments", "href", "places")
_LINKS_PER_STATEMENT = 128
_MOST_HEADER_SETS = 1000

_PAGE_TABLES = ("_page", "_assertion", "_extract", "_task")


def _insert(table: str, columns: Sequence[str], rows: int = 1) -> str:
    row = f"({', '.join('?' * len(columns))})"
    return f"insert or replace into {table} ({', '.join(columns)}) values {', '.join(repeat(row, rows))}"


_SAVE_ANSWER = _insert("_answer", ("id", "asker", "url", "next", *Answer._fields))
_SAVE_PAGE = _insert("_page", ("document", "meta", *Facts._fields))
_SAVE_LINK = _insert("_link", ("id", *_LINK_COLUMNS))
_SAVE_LINKS = _insert("_link", ("id", *_LINK_COLUMNS), _LINKS_PER_STATEMENT)


def drop_links(db: sqlite3.Connection, document: int) -> None:
    """Leave a document with only its anchors."""
    span = db.execute("select first_link, last_link from _document where url = ?", (document,)).fetchone()
    if span:
        db.execute("delete from _link where id between ? and ?", span)
        db.execute("delete from _destination where link between ? and ?", span)
    for table in _PAGE_TABLES:
        db.execute(f"delete from {table} where document = ?", (document,))
    db.execute(
        "update _document set kind = 'anchors', depth = null, link_count = 0, first_link = 1, last_link = 0"
        " where url = ?",
        (document,),
    )


def delete_documents(db: sqlite3.Connection, documents: Iterable[int]) -> None:
    for document in documents:
        drop_links(db, document)
        db.execute("delete from _anchor where document = ?", (document,))
        db.execute("delete from _document where url = ?", (document,))


class Documents:
    def __init__(self, writer: "Writer") -> None:
        self._writer = writer
        self._kinds: dict[Kind, int] = {}
        self._header_sets: dict[tuple[tuple[str, str], ...], int] = {}
        self._unwritten: list[Any] = []
        """Rows of `_link`, end to end."""
        self.reload()

    def reload(self) -> None:
        """Take the counts from the file, which something else has changed."""
        self._last_link: int
        self.pages: int
        self.links: int
        self._last_link, self.pages, self.links = self._writer.db.execute(
            "select coalesce(max(last_link), 0), count(*) filter (where kind = 'page'),"
            " coalesce(sum(link_count), 0)"
            " from _document"
        ).fetchone()

    def save_answer(self, asker: int, step: int, url: int, following: int | None, answer: Answer) -> None:
        """Step 0 is the asker's own answer, and later steps are private to it."""
        headers = None if answer.headers is None else self._header_set(answer.headers)
        row = (answer_id(asker, step), asker, url, following, *answer[:-1], headers)
        self._writer.db.execute(_SAVE_ANSWER, plain(row))

    def forget_private_answers(self, asker: int) -> None:
        span = answer_id(asker, PRIVATE_HOPS - 1), answer_id(asker, 1)
        self._writer.db.execute("delete from _answer where id between ? and ?", span)

    def make_room(self, url: int, content: Content) -> bool:
        """Whether this content is to be saved. Links that were read are never replaced by chance."""
        row = self._writer.db.execute("select kind from _document where url = ?", (url,)).fetchone()
        if row and row[0] == "anchors":
            delete_documents(self._writer.db, [url])
        return not row or row[0] == "anchors"

    def save(
        self, url: int, content: Content, targets: Sequence[list[int]], depth: int | None, file: str | None
    ) -> int:
        """`targets` has the URL ids for each of `content.links`. Gives the id of its first link row."""
        db, first_link = self._writer.db, self._last_link + 1
        link_count = 0
        for rows, ids in zip(content.links, targets, strict=True):
            self._add_links(url, rows, ids)
            link_count += sum(rows.times)
        row = (
            *(url, content.kind, None if content.kind == "anchors" else depth, content.size, file),
            *(content.title, content.shell, content.forwards, content.sign_in_form, content.is_markup),
            *(link_count, first_link, self._last_link),
        )
        db.execute("insert into _document values (?, ?, ?, null, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", plain(row))
        db.execute("insert or ignore into _anchor select ?, value from json_each(?)", (url, content.anchors))
        self.links += link_count
        if content.kind == "page":
            self.pages += 1
            self._save_page(url, content)
        return first_link

    def save_assertions(self, document: int, assertions: Iterable[tuple[str, bool, int | None]]) -> None:
        rows = [(document, *assertion) for assertion in assertions]
        self._writer.db.executemany("insert or replace into _assertion values (?, ?, ?, ?)", rows)

    def save_destinations(self, rows: Iterable[tuple[int, int, str]]) -> None:
        self._writer.db.executemany("insert into _destination values (?, ?, ?)", rows)

    def flush(self) -> None:
        self._write_whole_statements()
        rows = zip(*repeat(iter(self._unwritten), len(_LINK_COLUMNS) + 1), strict=True)
        self._writer.db.executemany(_SAVE_LINK, rows)
        self._unwritten = []

    def _save_page(self, url: int, content: Content) -> None:
        db = self._writer.db
        facts = content.facts or repeat(None, len(Facts._fields))
        db.execute(_SAVE_PAGE, plain((url, orjson.dumps(content.meta).decode(), *facts)))
        if content.assertions:
            self.save_assertions(url, content.assertions)
        if content.extracts:
            rows = [(url, place, *extract) for place, extract in enumerate(content.extracts)]
            db.executemany("insert into _extract values (?, ?, ?, ?)", rows)
        if content.results:
            db.executemany(
                "insert into _task values (?, ?, ?)", [(url, *result) for result in content.results]
            )

    def _add_links(self, document: int, rows: LinkRows, targets: list[int]) -> None:
        count, width = len(targets), len(_LINK_COLUMNS) + 1
        ids = range(self._last_link + 1, self._last_link + 1 + count)
        self._last_link += count
        flat: list[Any] = [None, document, None, self._kind_id(rows.kind), None, None, None, None] * count
        flat[0::width], flat[2::width], flat[4::width] = ids, targets, rows.times
        fragments = [each or NULL for each in rows.fragments]
        flat[5::width], flat[6::width], flat[7::width] = fragments, rows.hrefs, rows.places
        self._unwritten += flat
        if len(self._unwritten) > 8 * _LINKS_PER_STATEMENT * width:
            self._write_whole_statements()

    def _write_whole_statements(self) -> None:
        held, step = self._unwritten, _LINKS_PER_STATEMENT * (len(_LINK_COLUMNS) + 1)
        end = len(held) - len(held) % step
        self._writer.db.executemany(_SAVE_LINKS, (held[at : at + step] for at in range(0, end, step)))
        self._unwritten = held[end:]

    def _kind_id(self, kind: Kind) -> int:
        if kind not in self._kinds:
            self._kinds[kind] = self._writer.db.execute(_insert("_kind", Kind._fields), kind).lastrowid or 0
        return self._kinds[kind]

    def _header_set(self, headers: tuple[tuple[str, str], ...]) -> int:
        if headers not in self._header_sets:
            if len(self._header_sets) >= _MOST_HEADER_SETS:
                self._header_sets.clear()
            cursor = self._writer.db.execute(
                "insert into _headers values (null, ?)", (orjson.dumps(headers).decode(),)
            )
            self._header_sets[headers] = cursor.lastrowid or 0
        return self._header_sets[headers]


def answer_id(asker: int, step: int) -> int:
    return -(asker * PRIVATE_HOPS + step) if step else asker
