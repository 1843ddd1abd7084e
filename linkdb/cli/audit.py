"""The command `audit`."""

from typing import Annotated

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import OutputsOption, choose_outputs, destination
from linkdb.cli.parameters import Option
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.report.audit import WEIGHTS, check_queries
from linkdb.report.audit_formats import FORMATS, write_audit
from linkdb.settings.values import suggest


def _choices() -> list[str]:
    return [*check_queries(), *WEIGHTS]


@with_options("db")
def command(
    options: Options,
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="CHECK",
            help="Exit 1 if this check finds something. A weight (high, medium, low) stands for all its"
            " checks. Repeat it, or use commas.",
            complete=_choices,
        ),
    ] = None,
    format: Annotated[
        str | None,
        Option(
            "-f",
            "--format",
            metavar="FORMAT",
            help=f"One of {', '.join(FORMATS)}. By default text, or what the extension of -o says.",
            group="Output",
            complete=lambda _: list(FORMATS),
        ),
    ] = None,
    output: OutputsOption = None,
) -> int:
    """Run every check of a site audit on a stored crawl: titles, headings, canonicals, orphans and more.

    Each check is a canned query, so `linkdb query CHECK` lists all that it found.

    Examples:
      linkdb audit
      linkdb audit -o audit.xlsx -o audit.html
      linkdb audit --fail-on orphans,missing-titles
    """
    gates = _parse_fail_on(fail_on or [])
    outputs = choose_outputs(format, output, FORMATS)
    with crawl_to_ask(options) as crawl:
        checks = crawl.audit()
        for chosen in outputs:
            with destination(*chosen) as out:
                write_audit(crawl, checks, chosen.format, out)
    for check in checks:
        if check.name in gates and check.not_checked:
            say(f"note: --fail-on names {check.name}, which was not checked: {check.not_checked}")
    failed = [check.name for check in checks if check.count and gates & {check.name, check.weight}]
    if failed:
        say(f"Failed: {', '.join(failed)}.")
    return int(bool(failed))


def _parse_fail_on(typed: list[str]) -> set[str]:
    names = [name.strip().lower().replace("_", "-") for value in typed for name in value.split(",")]
    for name in names:
        if name not in _choices():
            hint = suggest(name, _choices()) or ": `linkdb audit` lists them"
            raise LinkdbError(f"--fail-on: there is no check {name!r}{hint}")
    return set(names)
