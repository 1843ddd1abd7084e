"""Splits a text, CSV, TSV or xlsx file into rows of cells. What the columns mean is for url_list.py."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import webencodings

from linkdb.errors import LinkdbError

MAX_FILE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20

BARE_HOST = re.compile(r"(?:www\.[\w.-]+|(?:[\w-]+\.)+[a-z]{2,}(?=[:/]))(?::\d+)?(?:[/?#]|$)", re.IGNORECASE)
_ADDRESS = re.compile(rf"[a-z]+:?//|https?:|/|{BARE_HOST.pattern}", re.IGNORECASE)
_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 1000
_PADDING = " \t\r\n\xa0\u200b\u202f\u3000\ufeff"


class Row(NamedTuple):
    line: int
    cells: dict[int, str]
    """By column, from 0. Empty cells are left out."""
    width: int

    def addresses(self) -> int:
        return sum(map(is_address, self.cells.values()))


def is_address(cell: str) -> bool:
    """Whether a cell was meant as a URL or a path. It need not be a valid one."""
    return bool(_ADDRESS.match(cell))


def read_rows(path: str) -> list[Row]:
    """The rows that are neither blank nor a `#` comment."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise LinkdbError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise LinkdbError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB: split the list")
    if data.startswith(b"PK\x03\x04"):
        return _workbook_rows(path, data)
    text = webencodings.decode(data, "utf-8")[0]
    if "\0" in text:
        raise LinkdbError(f"{path} is neither UTF-8 text nor an xlsx workbook: save it as one of those")
    lines = io.StringIO(text, newline=None).readlines()
    separator = _find_separator(path, lines)
    if separator is None:
        return list(_rows(enumerate(([_unquote(line)] for line in lines), 1)))
    return list(_rows(_split(path, lines, separator)))


def _rows(numbered: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    for line, raw in numbered:
        cells = {column: cell for column, padded in enumerate(raw) if (cell := padded.strip(_PADDING))}
        # `#` alone, with more cells beside it, is the heading of a column of row numbers.
        if cells and not (cells.get(0, "").startswith("#") and (cells[0] != "#" or len(cells) == 1)):
            yield Row(line, cells, len(raw))


def _unquote(line: str) -> str:
    quoted = re.fullmatch(r"""(["'])(.*)\1|<(.*)>""", line.strip(_PADDING))
    return (quoted[2] or quoted[3] or "") if quoted else line


def _split(path: str, lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    # The blank line at the end is a row of its own, unless an open quote has swallowed it.
    uncommented = ("" if line.startswith("# ") else line for line in lines)
    reader = csv.reader([*uncommented, ""], delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise csv.Error("a quote is never closed")
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise LinkdbError(f"{path}, line {start}: {error}") from None


def _find_separator(path: str, lines: list[str]) -> str | None:
    """None for a list with one address on each line."""
    scores = {separator: _score(path, lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > (0, 0) else None


def _score(path: str, lines: list[str], separator: str) -> tuple[int, int]:
    """How well a separator fits: the addresses that it sets apart, then the rows that it splits.

    A URL may hold a comma or a semicolon itself, so splitting a line is not proof enough.
    """
    reader = csv.reader(islice(lines, _SAMPLE_ROWS), delimiter=separator, skipinitialspace=True)
    try:
        rows = list(_rows(enumerate(reader)))
    except csv.Error:
        return 0, 0
    listed = [row for row in rows if row.addresses()]
    split = [row for row in listed if row.width > 1]
    headings = list(takewhile(lambda row: not row.addresses(), rows))
    has_header = bool(headings) and len(headings[-1].cells) > 1
    has_pairs = any(row.addresses() > 1 for row in split)
    mostly_split = 2 * len(split) > len(listed)
    if separator == "\t":
        fits = any(len(row.cells) > 1 for row in split)
    elif separator == " ":
        fits = mostly_split and (has_pairs or not any(is_address(row.cells.get(0, "")) for row in split))
    else:
        is_table = has_header or path.lower().endswith((".csv", ".tsv"))
        starts_with_text = any(not is_address(row.cells.get(0, "")) for row in split)
        fits = (is_table and has_pairs) or (mostly_split and (is_table or has_pairs or starts_with_text))
    if not fits:
        return 0, 0
    cells = (cell for row in listed for cell in row.cells.values())
    return sum(is_address(cell) and not re.search(r'["\t]|[,;|]$', cell) for cell in cells), len(split)


def _workbook_rows(path: str, data: bytes) -> list[Row]:
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise LinkdbError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB: save the list as CSV")
        sheets = _visible_sheets(data)
    except LinkdbError:
        raise
    except Exception:  # openpyxl has no error class of its own for a damaged file
        raise LinkdbError(
            f"{path} is not an xlsx workbook that can be read: save it as xlsx or CSV"
        ) from None
    listing = [name for name, rows in sheets.items() if any(row.addresses() for row in rows)]
    if len(listing) > 1:
        names = ", ".join(map(repr, listing))
        raise LinkdbError(
            f"{path} has addresses on several sheets ({names}): save the one to check by itself"
        )
    return sheets[listing[0]] if listing else []


def _visible_sheets(data: bytes) -> dict[str, list[Row]]:
    import openpyxl

    sheets = {}
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs state a wrong size
                texts = (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
                sheets[sheet.title] = list(_rows(enumerate(texts, 1)))
    return sheets
