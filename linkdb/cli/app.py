"""The table of commands, and how each way of ending becomes an exit code.

A command is a module with a function, a Command or a Group named `command`. It is imported only when it
is run.
"""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from functools import partial

from linkdb.cli.arguments import HELP_FLAGS, HelpWanted, read_arguments
from linkdb.cli.base import drop_output
from linkdb.cli.parameters import Command, Group, Subcommand, as_command
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.settings.values import suggest
from linkdb.version import __version__

COMMANDS = {
    "crawl": ("crawl", "Crawl URLs or a built folder, then print the report."),
    "check": ("check", "Check the links in Markdown and other source files."),
    "report": ("report", "Print the report of a stored crawl again, with no network."),
    "fix": ("fix", "Repair the links that can be repaired, or print redirect rules."),
    "status": ("status", "List each link with its status."),
    "find": ("find", "List the links whose URL matches a pattern."),
    "assert": ("assertions", "Check pages against CSS selectors and meta fixtures."),
    "why": ("why", "Tell one URL's story."),
    "query": ("query", "Run a canned query, or any SQL."),
    "audit": ("audit", "Run the checks of a site audit on a stored crawl."),
    "diff": ("diff", "Show what changed between two crawls."),
    "serve": ("serve", "Browse a crawl in Datasette."),
    "init": ("init", "Write a commented linkdb.toml."),
    "profile": ("profile", "Keep named sets of options."),
}
"""Each command's module and summary."""

_CLOSED_PIPE = 141  # What a shell reports for a program that SIGPIPE ended.
_COMPLETION_SWITCHES = {
    "--install-completion": "Set up completion for the current shell.",
    "--show-completion": "Print the script that does so.",
}
_HELP = """Check the links of a site or of source files, and keep all that was seen in one SQLite file.

Exit codes: 0 nothing failed, 1 something did, 2 the check could not be made, 130 interrupted.

Examples:
  linkdb check README.md docs
  linkdb crawl example.com
  linkdb crawl dist --no-external
  linkdb report --group-by page -o broken.xlsx
  linkdb why https://example.com/old-page
  linkdb crawl --help"""


def _load(module: str) -> Command | Group:
    return as_command(importlib.import_module(f"linkdb.cli.{module}").command)


_ROOT = Group(
    _HELP,
    {name: Subcommand(summary, partial(_load, module)) for name, (module, summary) in COMMANDS.items()},
    {"--version": "Show the version.", **_COMPLETION_SWITCHES},
)


def run(args: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _run_root(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        drop_output()
        return _CLOSED_PIPE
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


def _run_root(args: Sequence[str]) -> int:
    first = args[0] if args else None
    if first in _COMPLETION_SWITCHES or os.environ.get("_LINKDB_COMPLETE"):
        from linkdb.cli.completion import complete

        return complete(_ROOT, args)
    if first == "--version":
        print(f"linkdb {__version__}")
        return 0
    return _run(_ROOT, args, "linkdb")


def _run(command: Command | Group, args: Sequence[str], program: str) -> int:
    try:
        if isinstance(command, Command):
            return command.run(**read_arguments(command.parameters, args, program)) or 0
        if not args or args[0] in HELP_FLAGS:
            raise HelpWanted
    except HelpWanted:
        from linkdb.cli.help import help_text

        print(help_text(command, program), file=sys.stdout if args else sys.stderr)
        return 0 if args else 2
    if args[0] not in command.commands:
        raise _no_such_command(command, args, program)
    return _run(command.commands[args[0]].load(), args[1:], f"{program} {args[0]}")


def _no_such_command(group: Group, args: Sequence[str], program: str) -> LinkdbError:
    if args[0].startswith("-"):
        name = next((word for word in args if word in group.commands), "COMMAND")
        return LinkdbError(f"options go after the command: {program} {name} {args[0].partition('=')[0]} ...")
    advice = "; to check a site, use: linkdb crawl URL" if group is _ROOT else f"; see {program} --help"
    return LinkdbError(f"there is no such command{suggest(args[0], group.commands) or advice}")
