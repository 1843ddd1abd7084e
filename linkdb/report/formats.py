"""The list of formats. Each is a module of that name in tables/, in reports/, or in both.

They are imported on first use, so that no command pays for a format that it does not print.
"""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TextIO

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern
from linkdb.report.table import Table

if TYPE_CHECKING:
    from linkdb.report.judged import JudgedCrawl
    from linkdb.store.reader import Facts


class Format(NamedTuple):
    extensions: tuple[str, ...]
    table: bool = True
    """It prints any table."""
    report: bool = False
    """It has its own form of the report, in place of a table of the findings."""
    by_page: bool = False
    """It has its own form of the editor's view, in place of a table of the occurrences."""
    for_programs: bool = False
    """It is data to be processed, so its URLs are those of the crawl file."""
    binary: bool = False
    encoding: str = "utf-8"
    """Of a file."""


FORMATS = {
    "text": Format((".txt", ".log"), report=True, by_page=True),
    # Without a BOM, Excel reads a file in the system's code page.
    "csv": Format((".csv",), for_programs=True, encoding="utf-8-sig"),
    "json": Format((".json",), report=True, for_programs=True),
    "jsonl": Format((".jsonl", ".ndjson"), report=True, for_programs=True),
    "markdown": Format((".md", ".markdown"), report=True, by_page=True),
    "xlsx": Format((".xlsx",), for_programs=True, binary=True),
    "html": Format((".html", ".htm"), table=False, report=True, by_page=True),
    "junit": Format((".xml",), table=False, report=True),
    "github": Format((), table=False, report=True),
}
TABLE_FORMATS = tuple(name for name, format in FORMATS.items() if format.table)
BY_PAGE_FORMATS = tuple(name for name, format in FORMATS.items() if format.table or format.by_page)
REPORT_FORMATS = tuple(FORMATS)


def check(name: str, choices: Iterable[str]) -> str:
    """The format's name in lower case, if it is one of the choices."""
    if name.lower() not in choices:
        raise LinkdbError(f"cannot print this as {name!r}: choose from {', '.join(choices)}")
    return name.lower()


def write_table(table: Table, name: str, out: TextIO, facts: "Facts | None" = None) -> None:
    """With a crawl's `facts`, its made-up URLs are shown as paths. A binary format writes to `out.buffer`."""
    name = check(name, TABLE_FORMATS)
    if facts:
        from linkdb.report.display import Display

        table = Display(facts, for_programs=FORMATS[name].for_programs).table(table)
    import_module(f"linkdb.report.tables.{name}").write(table, out)


def write_report(crawl: "JudgedCrawl", name: str, out: TextIO) -> None:
    if FORMATS[name].report:
        import_module(f"linkdb.report.reports.{name}").write(crawl, out)
    else:
        from linkdb.report.describe import as_table

        write_table(as_table(crawl.findings()), name, out, crawl.facts)


def write_by_page(crawl: "JudgedCrawl", pages: Sequence[Pattern], name: str, out: TextIO) -> None:
    if FORMATS[check(name, BY_PAGE_FORMATS)].by_page:
        import_module(f"linkdb.report.reports.{name}").write_by_page(crawl, pages, out)
    else:
        from linkdb.report.occurrences import as_table

        write_table(as_table(crawl.occurrences(pages)), name, out, crawl.facts)
