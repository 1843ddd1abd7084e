"""Reads the file of `crawl --urls`: which column has the URLs, and which says where each must end."""

import re
from collections import Counter
from typing import Literal

from linkdb import urls
from linkdb.crawler.list_rows import BARE_HOST, Row, is_address, read_rows
from linkdb.errors import LinkdbError
from linkdb.transport.local import LinkList, ListedLink

Role = Literal["url", "destination", "other", "unclear"]

_ROLE_WORDS: list[tuple[Role, set[str]]] = [
    ("other", {"referrer", "referer", "referring", "found", "linked", "parent", "note", "notes", "comment"}),
    ("unclear", {"canonical", "image", "hreflang", "sitemap"}),
    ("url", {"old", "from", "source", "original", "legacy", "before"}),
    ("destination", {"new", "to", "target", "destination", "final", "expected", "after"}),
    ("destination", {"redirect", "redirects"}),
]
"""What the words of a heading say of its column. The first match counts, so "Redirect from" has the URLs."""
_ADDRESS_WORDS = {"url", "urls", "uri", "address", "link", "links", "page", "pages", "path", "loc"}
_HEADING_WORDS = _ADDRESS_WORDS.union(*(words for _, words in _ROLE_WORDS))
_HEADER_WITHIN_ROWS = 30

_NO_VALUE = re.compile(r"[-–—?|:` ]*|#?n/?a|none|null", re.IGNORECASE)
_TOTAL = re.compile(r"(?:grand |sub)?totals?\b[^/]*", re.IGNORECASE)
_DOMAIN = re.compile(r"(?:[\w-]+\.)+(?!(?:html?|php|aspx?|pdf|csv|txt|xlsx)$)[a-z]{2,}", re.IGNORECASE)


def read_url_list(path: str, base_url: str | None = None) -> LinkList:
    """Every entry with its row. A malformed one is kept as written, so that it becomes a finding.

    Entries that are paths, such as `/about`, are resolved against `base_url`.
    """
    rows = read_rows(path)
    if all(len(row.cells) == 1 for row in rows):
        # Only here is `example.com` an entry. Beside other columns it would be the host of their URLs.
        rows = [row._replace(cells={0: _with_scheme(*row.cells.values())}) for row in rows]
    columns = _address_columns(rows)
    if not columns:
        raise LinkdbError(
            f"{path} has no column of URLs: write each one in full, as in https://example.com/a"
        )
    header = _find_header(rows, columns)
    url_column, destination_column = _choose_columns(path, columns, header)
    links = []
    for row in rows:
        cell = row.cells.get(url_column, "")
        if not _is_entry(cell, row, header, url_column):
            continue
        destination = "" if destination_column is None else row.cells.get(destination_column, "")
        if "\ufffd" in cell + destination:
            raise LinkdbError(
                f"{path}, line {row.line}: the address is not UTF-8 text; save the file as UTF-8"
            )
        for written in filter(None, map(str.strip, cell.splitlines())):
            href = _absolute(written, base_url)
            links.append(ListedLink(href, row.line, _destination(destination, href)))
    if all(link.href.startswith("/") or not is_address(link.href) for link in links):
        raise LinkdbError(f"{path} lists paths, not whole URLs: name their site with --base-url")
    return LinkList(path, links)


def _address_columns(rows: list[Row]) -> list[int]:
    """The columns that have an address in at least half of their cells, in the rows that have any."""
    addresses: Counter[int] = Counter()
    filled: Counter[int] = Counter()
    for row in rows:
        found = [column for column, cell in row.cells.items() if is_address(cell)]
        addresses.update(found)
        if found:
            filled.update(column for column, cell in row.cells.items() if not _NO_VALUE.fullmatch(cell))
    return sorted(column for column, count in addresses.items() if 2 * count >= filled[column])


def _find_header(rows: list[Row], columns: list[int]) -> Row | None:
    """The row that names the most columns in known words, or else the last one above the addresses."""

    def known_headings(row: Row) -> int:
        headings = (_words(row.cells.get(column, "")) for column in columns)
        return sum(bool(words) and words <= _HEADING_WORDS for words in headings)

    candidates = [row for row in rows[:_HEADER_WITHIN_ROWS] if not row.addresses()]
    best = max(candidates, key=known_headings, default=None)
    if best and known_headings(best):
        return best
    first = next(index for index, row in enumerate(rows) if row.addresses())
    return rows[first - 1] if first else None


def _words(heading: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", heading).lower()))


def _role(heading: str) -> Role | None:
    words = _words(heading)
    return next((role for role, known in _ROLE_WORDS if words & known), None)


def _choose_columns(path: str, columns: list[int], header: Row | None) -> tuple[int, int | None]:
    """The column of URLs, and that of destinations if there is one."""
    headings = header.cells if header else {}
    roles = {column: _role(heading) for column, heading in headings.items()}
    # A column that is headed "New URL" has destinations even if most are missing or lack their first slash.
    named = {
        column
        for column, role in roles.items()
        if role in ("url", "destination") and _words(headings[column]) & _ADDRESS_WORDS
    }
    usable = sorted(column for column in {*columns, *named} if roles.get(column) != "other") or columns
    if len(usable) == 1:
        return usable[0], None
    sources = [column for column in usable if roles.get(column) == "url"]
    destinations = [column for column in usable if roles.get(column) == "destination"]
    unnamed = [column for column in usable if roles.get(column) is None]
    if not sources and (len(usable) == 2 or len(unnamed) == 1):
        sources, unnamed = unnamed[:1], unnamed[1:]
    if not destinations and len(usable) == 2:
        destinations = unnamed
    if len(sources) == len(destinations) == 1:
        return sources[0], destinations[0]
    names = ", ".join(repr(headings[column]) if column in headings else str(column + 1) for column in usable)
    raise LinkdbError(
        f"{path} has addresses in the columns {names}, and it is unclear which are meant:"
        " head one 'Old URL' and one 'New URL', or remove the others"
    )


def _is_entry(cell: str, row: Row, header: Row | None, column: int) -> bool:
    """Whether a cell in the column of URLs is more than a title, a heading, a total or a placeholder."""
    if is_address(cell):
        return True
    if header and (row.line <= header.line or cell == header.cells.get(column)):
        return False
    return not (_NO_VALUE.fullmatch(cell) or _TOTAL.fullmatch(cell))


def _with_scheme(written: str) -> str:
    return f"https://{written}" if BARE_HOST.match(written) or _DOMAIN.fullmatch(written) else written


def _absolute(written: str, base_url: str | None) -> str:
    if base_url and written.startswith("/"):
        return urls.resolve(base_url, written) or written
    return _with_scheme(written)


def _destination(written: str, url: str) -> str | None:
    if _NO_VALUE.fullmatch(written):
        return None
    return urls.resolve(url, _with_scheme(written)) or written
