"""The command `report`, and the printing of a report, which `crawl` shares."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from linkdb.cli.options import Options, open_crawl, with_options
from linkdb.cli.output import OutputOption, ReportFormatOption, check_destination, choose_format, destination
from linkdb.errors import LinkdbError
from linkdb.report.formats import REPORT_FORMATS

if TYPE_CHECKING:
    from linkdb.report.results import Crawl


@with_options("db", "Judging")
def command(
    options: Options,
    group_by: Annotated[
        Literal["url", "page"] | None,
        typer.Option(
            metavar="url|page", help="One entry a problem (the default), or every place, page by page."
        ),
    ] = None,
    page: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Every place on the pages that match. Repeatable."),
    ] = None,
    format: ReportFormatOption = None,
    output: OutputOption = None,
) -> int:
    """Print the report of a stored crawl again, under any judging options, with no network.

    Examples:
      linkdb report --accept 403 --fail-on broken,internal:permanent
      linkdb report --show redirect
      linkdb report -o report.html
      linkdb report --page '/docs/*' -o docs.xlsx
    """
    if page and group_by == "url":
        raise LinkdbError("--page lists places page by page, so it cannot go with --group-by url")
    check_report_output(format, output)
    with open_crawl(options) as crawl:
        return print_report(crawl, format, output, by_page=group_by == "page", pages=page or ())


def check_report_output(format: str | None, output: Path | None) -> str:
    """The format that -f and -o ask for. A crawl calls it first, so that a typo does not wait for its end."""
    if format is None or ":" not in format:
        return choose_format(format, output, REPORT_FORMATS)
    from linkdb.report.results import load_reporter

    check_destination(output)
    load_reporter(format)
    return format


def print_report(
    crawl: "Crawl",
    format: str | None,
    output: Path | None,
    *,
    by_page: bool = False,
    pages: Sequence[str] = (),
) -> int:
    """Prints it, and returns the exit code."""
    name = check_report_output(format, output)
    with destination(name, output) as out:
        crawl.write_report(out, name, by_page=by_page, pages=pages)
    return crawl.exit_code
