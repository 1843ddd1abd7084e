"""`linkdb diff`."""

from pathlib import Path
from typing import Annotated

import typer

from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputOption, choose_format, destination
from linkdb.cli.stderr import say
from linkdb.report.diff import compare, previous


@with_options("db")
def command(
    options: Options,
    old: Annotated[
        Path | None,
        typer.Argument(metavar="[OLD]", help="The earlier crawl, if not the last in the history of --db."),
    ] = None,
    new: Annotated[Path | None, typer.Argument(metavar="[NEW]", help="The later crawl, if not --db.")] = None,
    links: Annotated[
        bool, typer.Option("--links", help="Also list each link that a page gained or lost.")
    ] = False,
    format: FormatOption = None,
    output: OutputOption = None,
) -> int:
    """Show what changed between two crawls. Exit 1 if something is newly broken.

    Examples:
      linkdb diff
      linkdb diff production.db staging.db
      linkdb diff main.db -o comment.md
    """
    name = choose_format(format, output)
    new = new or Path(options.db)
    if old is None:
        old = previous(new)
        if not options.messages.quiet:
            say(f"Comparing {old} with {new}")
    diff = compare(old, new, links)
    with destination(name, output) as out:
        diff.write_report(out, name)
    if name not in ("text", "markdown", "json"):  # A plain table has no place for them.
        for note in diff.notes:
            say(f"note: {note}")
    return diff.exit_code
