"""The command `status`."""

from typing import Annotated, Literal

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, print_tables
from linkdb.cli.parameters import Option
from linkdb.report.links import status, status_filters


@with_options("db")
def command(
    options: Options,
    include: Annotated[
        list[str] | None,
        Option(
            "-i",
            "--include",
            metavar="STATUS",
            help="List only 404, 40x, 4xx, or idk for no status. Repeatable.",
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        Option("-x", "--exclude", metavar="STATUS", help="Leave out this status. Repeatable."),
    ] = None,
    group_by: Annotated[
        Literal["none", "url", "page", "status", "host"],
        Option(
            metavar="none|url|page|status|host",
            help="One row for each of these.",
        ),
    ] = "none",
    first: Annotated[
        bool, Option("--first", help="Use the first status of a redirect chain, not the last.")
    ] = False,
    format: FormatOption = None,
    output: OutputsOption = None,
) -> None:
    """List each link with its status. With a profile, crawl first.

    Examples:
      linkdb status -i 4xx -i 5xx -i idk
      linkdb status -x 2xx --group-by page -o errors.xlsx
      linkdb status -i 301 --first --group-by url
    """
    wanted, unwanted = status_filters(include or (), "--include"), status_filters(exclude or (), "--exclude")
    outputs = choose_outputs(format, output)
    with crawl_to_ask(options, crawl_profiles=True) as crawl:
        table = status(crawl.db, include=wanted, exclude=unwanted, group_by=group_by, first=first)
        print_tables(table, outputs, crawl.facts)
