"""The table of commands, and how each way of ending becomes an exit code.

A command is a module with a typer function (or a `Typer`) named `command`. It returns its exit code, or
None for 0. It is imported only when it is run.
"""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from linkdb.cli.base import Base, Command, drop_output
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.settings.values import suggest
from linkdb.version import __version__

COMMANDS = {
    "crawl": ("crawl", "Crawl URLs or a built folder, then print the report."),
    "report": ("report", "Print the report of a stored crawl again, with no network."),
    "status": ("status", "List each link with its status."),
    "find": ("find", "List the links whose URL matches a pattern."),
    "assert": ("assertions", "Check pages against CSS selectors and meta fixtures."),
    "why": ("why", "Tell one URL's story."),
    "query": ("query", "Run a canned query, or any SQL."),
    "diff": ("diff", "Show what changed between two crawls."),
    "serve": ("serve", "Browse a crawl in Datasette."),
    "init": ("init", "Write a commented linkdb.toml."),
    "profile": ("profile", "Keep named sets of options."),
}
"""Each command's module and summary."""

_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.


class _Root(Base, TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        own = {flag for parameter in self.get_params(ctx) for flag in parameter.opts}
        command = next((word for word in args if word in COMMANDS), None)
        if command and args[0].startswith("-") and args[0] not in own and not ctx.resilient_parsing:
            raise LinkdbError(
                f"options go after the command: linkdb {command} {args[0].partition('=')[0]} ..."
            )
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            hint = suggest(cmd_name, COMMANDS) or "; to check a site, use: linkdb crawl URL"
            raise LinkdbError(f"there is no such command{hint}")
        command = importlib.import_module(f"linkdb.cli.{COMMANDS[cmd_name][0]}").command
        if isinstance(command, typer.Typer):
            return typer.main.get_command(command)
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cmd_name, cls=Command)(command)
        return typer.main.get_command(app)

    def invoke(self, ctx: Any) -> Any:
        try:
            code = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            drop_output()
            return _CLOSED_PIPE
        return code

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"linkdb {__version__}")
        raise typer.Exit


def _linkdb(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Check a site's links, and keep all that was seen in one SQLite file.

    Exit codes: 0 nothing failed, 1 something did, 2 the check could not be made, 130 interrupted.

    Examples:
      linkdb crawl example.com
      linkdb crawl dist --no-external
      linkdb report --group-by page -o broken.xlsx
      linkdb why https://example.com/old-page
      linkdb crawl --help
    """


def run(args: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback(cls=_Root, no_args_is_help=True)(_linkdb)
    try:
        return int(typer.main.get_command(app).main(args, "linkdb", standalone_mode=False) or 0)
    except typer.TyperException as error:
        message = error.format_message()
        if message.startswith("Usage:"):  # No arguments at all: the whole help is the message.
            print(message, file=sys.stderr)
            return 2
        message = " ".join(message.split())
    except LinkdbError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        try:
            sys.stdout.flush()
        except OSError:
            drop_output()
    say(f"linkdb: {message}")
    return 2
