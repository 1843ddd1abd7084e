"""The command `query`."""

import logging
import textwrap
from typing import Annotated, TextIO

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, destination, print_tables
from linkdb.cli.parameters import Argument, Option
from linkdb.errors import LinkdbError
from linkdb.report.audit import why_not_checked
from linkdb.report.canned import canned
from linkdb.report.listings import catalogue, query
from linkdb.report.terminal import Terminal


def _complete_name(incomplete: str) -> list[str]:
    return [name for name in canned() if name.startswith(incomplete)]


@with_options("db")
def command(
    options: Options,
    name_or_sql: Annotated[
        str | None,
        Argument(
            metavar="[NAME|SQL]",
            help="A canned query, or one statement that reads.",
            complete=_complete_name,
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="The text that :NAME stands for. Repeatable."),
    ] = None,
    format: FormatOption = None,
    output: OutputsOption = None,
) -> None:
    """Run a canned query, or any SQL, read-only. With no argument, list the canned queries.

    Examples:
      linkdb query
      linkdb query slowest --param limit=10
      linkdb query "select host, count(*) from urls group by host" -f csv
    """
    parameters = _parameters(param or [])
    outputs = choose_outputs(format, output)
    if name_or_sql is not None:
        with crawl_to_ask(options) as crawl:
            print_tables(query(crawl.db, name_or_sql, parameters), outputs, crawl.facts)
            known = canned().get(name_or_sql.strip())
            if known and (why := why_not_checked(crawl.db, known)):
                logging.getLogger("linkdb").info("note: %s proves nothing here: %s", known.name, why)
    elif parameters:
        raise LinkdbError("--param needs a query: `linkdb query` lists the canned ones")
    else:
        for chosen in outputs:
            if chosen.format == "text":
                with destination(*chosen) as out:
                    _write_catalogue(out)
            else:
                print_tables(catalogue(), [chosen])


def _parameters(typed: list[str]) -> dict[str, str]:
    parameters: dict[str, str] = {}
    for one in typed:
        name, equals, value = one.partition("=")
        if not (equals and (name := name.strip().removeprefix(":"))):
            raise LinkdbError(f"--param: write NAME=VALUE, not {one!r}")
        if parameters.setdefault(name, value) != value:
            raise LinkdbError(f"--param: {name} is given twice")
    return parameters


def _write_catalogue(out: TextIO) -> None:
    terminal = Terminal(out)
    indent = max(map(len, canned())) + 2
    room = max(30, (terminal.columns or 200) - indent)
    for name, known in canned().items():
        lines = textwrap.wrap(known.description, room)
        for key, parameter in known.parameters.items():
            usage = textwrap.wrap(f"--param {key}: {parameter.help} ({parameter.need})", room)
            lines += [terminal.paint(line, "dim") for line in usage]
        out.write(terminal.paint(name.ljust(indent), "bold") + f"\n{' ' * indent}".join(lines) + "\n")
