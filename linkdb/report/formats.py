"""The list of formats. Each is a module of that name in tables/, in reports/, or in both.

They are imported on first use, so that no command pays for a format that it does not print.
"""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TextIO

from linkdb.errors import LinkdbError
from linkdb.report.table import Table

if TYPE_CHECKING:
    from linkdb.report.occurrences import Occurrence
    from linkdb.report.results import Crawl


class Format(NamedTuple):
    extensions: tuple[str, ...]
    table: bool = True
    """It prints any table."""
    report: bool = False
    """It has its own form of the report, in place of a table of the findings."""
    by_page: bool = False
    """It has its own form of the editor's view, in place of a table of the occurrences."""
    binary: bool = False
    encoding: str = "utf-8"
    """Of a file."""


FORMATS = {
    "text": Format((".txt", ".log"), report=True, by_page=True),
    "csv": Format((".csv",), encoding="utf-8-sig"),  # without a BOM, Excel reads the system's code page
    "json": Format((".json",), report=True),
    "jsonl": Format((".jsonl", ".ndjson"), report=True),
    "markdown": Format((".md", ".markdown"), report=True),
    "xlsx": Format((".xlsx",), binary=True),
    "html": Format((".html", ".htm"), table=False, report=True, by_page=True),
    "junit": Format((".xml",), table=False, report=True),
    "github": Format((), table=False, report=True),
}
TABLE_FORMATS = tuple(name for name, format in FORMATS.items() if format.table)
REPORT_FORMATS = tuple(FORMATS)


def check(name: str, choices: Iterable[str]) -> str:
    """The format's name in lower case, if it is one of the choices."""
    if name.lower() not in choices:
        raise LinkdbError(f"cannot print this as {name!r}: choose from {', '.join(choices)}")
    return name.lower()


def write_table(table: Table, name: str, out: TextIO) -> None:
    """A binary format writes to `out.buffer`."""
    import_module(f"linkdb.report.tables.{check(name, TABLE_FORMATS)}").write(table, out)


def write_report(crawl: "Crawl", name: str, out: TextIO) -> None:
    if FORMATS[name].report:
        import_module(f"linkdb.report.reports.{name}").write(crawl, out)
    else:
        from linkdb.report.finding import as_table

        write_table(as_table(crawl.findings()), name, out)


def write_by_page(crawl: "Crawl", occurrences: Iterable["Occurrence"], name: str, out: TextIO) -> None:
    from linkdb.report.occurrences import as_table

    name = check(name, [name for name, format in FORMATS.items() if format.table or format.by_page])
    if FORMATS[name].by_page:
        import_module(f"linkdb.report.reports.{name}").write_by_page(crawl, occurrences, out)
    else:
        write_table(as_table(occurrences), name, out)
