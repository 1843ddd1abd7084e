"""`linkdb diff`."""

from pathlib import Path
from typing import Annotated

from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, destination
from linkdb.cli.parameters import Argument, Option
from linkdb.cli.stderr import say
from linkdb.report.diff import compare, previous
from linkdb.store import schema


@with_options("db")
def command(
    options: Options,
    old: Annotated[
        Path | None,
        Argument(metavar="[OLD]", help="The earlier crawl, if not the last in the history of --db."),
    ] = None,
    new: Annotated[Path | None, Argument(metavar="[NEW]", help="The later crawl, if not --db.")] = None,
    links: Annotated[bool, Option("--links", help="Also list each link that a page gained or lost.")] = False,
    format: FormatOption = None,
    output: OutputsOption = None,
) -> int:
    """Show what changed between two crawls. Exit 1 if something is newly broken.

    Examples:
      linkdb diff
      linkdb diff production.db staging.db
      linkdb diff main.db -o comment.md
    """
    outputs = choose_outputs(format, output)
    for named in filter(None, [old, new]):
        schema.check(named, "the command line")
    new = new or Path(options.db)
    if old is None:
        old = previous(new)
        if not options.messages.quiet:
            say(f"Comparing {old} with {new}")
    diff = compare(old, new, links)
    for name, file in outputs:
        with destination(name, file) as out:
            diff.write_report(out, name)
    # A plain table has no place for notes.
    if any(name not in ("text", "markdown", "json") for name, _ in outputs):
        for note in diff.notes:
            say(f"note: {note}")
    return diff.exit_code
