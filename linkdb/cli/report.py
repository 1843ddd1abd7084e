"""The command `report`, and the printing of a report, which `crawl` shares."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from linkdb.cli.options import Options, open_crawl, with_options
from linkdb.cli.output import Output, OutputsOption, ReportFormatOption, choose_outputs, destination
from linkdb.cli.parameters import Option
from linkdb.errors import LinkdbError
from linkdb.report.formats import BY_PAGE_FORMATS, REPORT_FORMATS

if TYPE_CHECKING:
    from linkdb.report.results import Crawl


@with_options("db", "Judging")
def command(
    options: Options,
    group_by: Annotated[
        Literal["url", "page"] | None,
        Option(metavar="url|page", help="One entry a problem (the default), or every place, page by page."),
    ] = None,
    page: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Every place on the pages that match. Repeatable."),
    ] = None,
    format: ReportFormatOption = None,
    output: OutputsOption = None,
) -> int:
    """Print the report of a stored crawl again, under any judging options, with no network.

    Examples:
      linkdb report --accept 403 --fail-on broken,internal:permanent
      linkdb report --show redirect
      linkdb report -o report.html -o junit.xml
      linkdb report --page '/docs/*' -o docs.xlsx
    """
    if page and group_by == "url":
        raise LinkdbError("--page lists places page by page, so it cannot go with --group-by url")
    by_page = bool(page) or group_by == "page"
    outputs = choose_report_outputs(format, output, BY_PAGE_FORMATS if by_page else REPORT_FORMATS)
    with open_crawl(options) as crawl:
        return print_report(crawl, outputs, by_page=by_page, pages=page or ())


def choose_report_outputs(
    format: str | None, files: Sequence[str] | None, choices: Sequence[str] = REPORT_FORMATS
) -> list[Output]:
    """What -f and -o ask for. A crawl calls it first, so that a typo does not wait for its end."""
    if format and ":" in format:
        from linkdb.report.results import load_reporter

        load_reporter(format)
        choices = [*choices, format]
    return choose_outputs(format, files, choices)


def print_report(
    crawl: "Crawl", outputs: Sequence[Output], *, by_page: bool = False, pages: Sequence[str] = ()
) -> int:
    """Writes the report to each output, and returns the exit code."""
    for format, file in outputs:
        with destination(format, file) as out:
            crawl.write_report(out, format, by_page=by_page, pages=pages)
    if crawl.state.is_cut_short and Output("text", None) not in outputs:
        # A table of findings has no place to say why the exit code is 1.
        logging.getLogger("linkdb").info("%s; %s", crawl.state.words, crawl.state.advice)
    return crawl.exit_code
