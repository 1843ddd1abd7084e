"""The command `find`."""

from dataclasses import replace
from typing import Annotated, Literal

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, print_tables
from linkdb.cli.parameters import Argument, Option
from linkdb.report.links import find
from linkdb.settings import rules, values
from linkdb.settings.options import OPTIONS

_PATTERNS = replace(OPTIONS["include"], read=values.each(rules.pattern))


@with_options("db")
def command(
    options: Options,
    patterns: Annotated[
        list[str],
        Argument(metavar="PATTERN...", help="Part of a URL, a glob with *, or re: and a regular expression."),
    ],
    group_by: Annotated[
        Literal["none", "url", "page"],
        Option(
            metavar="none|url|page",
            help="One row for each of these.",
        ),
    ] = "none",
    format: FormatOption = None,
    output: OutputsOption = None,
) -> None:
    """List the links whose URL matches a pattern, checked or not. With a profile, crawl first.

    Examples:
      linkdb find old.example.com
      linkdb find '*.pdf' --group-by page
      linkdb find '/blog/*' 're:[?&]utm_' -o links.csv
    """
    checked = _PATTERNS.check(patterns, "pattern")
    outputs = choose_outputs(format, output)
    with crawl_to_ask(options, crawl_profiles=True) as crawl:
        table = find(crawl.db, checked, keep_contacts=crawl.settings.keep_contacts, group_by=group_by)
        print_tables(table, outputs, crawl.facts)
