"""Gives commands their options, straight from the definitions in `Settings`.

    @with_options("db", "Judging")             # keys, or whole groups
    def command(options: Options, first: Annotated[bool, Option()] = False) -> int:
        crawl = run_crawl(options) if options.profiles else open_crawl(options)

Such a command also takes `--config`, `-p`, `-q`, `-v` and `--no-progress`.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

import linkdb
from linkdb.cli.parameters import Argument, Command, Completer, Function, Option, Parameter, parameters_of
from linkdb.cli.stderr import say, show_log
from linkdb.errors import LinkdbError
from linkdb.settings import profiles
from linkdb.settings.options import OPTIONS, Settings
from linkdb.settings.sources import Sources

if TYPE_CHECKING:
    from linkdb.report.results import Crawl


def keys_of(*names: str) -> list[str]:
    """The keys among `names`, and those of the groups among them."""
    return [key for key, option in OPTIONS.items() if key in names or option.group in names]


_MESSAGES = keys_of("Messages")
CRAWL_KEYS = [key for key in OPTIONS if key not in _MESSAGES]
JUDGING = keys_of("Judging")


class Options(dict[str, Any]):
    """The options that a command asked for and that are set, in a file, a profile or on the command line."""

    def __init__(
        self, keys: Sequence[str], typed: dict[str, Any], config: str | None, names: list[str]
    ) -> None:
        self.profiles = names
        self.typed = typed
        """What came from the command line itself."""
        self._sources = Sources(config, names)
        self.messages = Settings(**self._sources.merged(_MESSAGES, typed))
        super().__init__(self._sources.merged(keys, typed))
        # Only the command line can silence this, or a file could hide that it is in use.
        if self._sources.file_in_use and not typed.get("quiet"):
            say(f"Using the settings in {self._sources.file_in_use}")

    @property
    def db(self) -> str:
        return str(self.get("db", Settings.db))

    def for_crawl(self) -> dict[str, Any]:
        """Every option that is set, asked for or not: keywords for `linkdb.crawl`."""
        return self._sources.merged([key for key in CRAWL_KEYS if key not in self], self.typed) | self


def open_crawl(options: Options) -> "Crawl":
    """The crawl in `--db`, under the judging options that the command takes."""
    return linkdb.open(options.db, **{key: options[key] for key in JUDGING if key in options})


@contextmanager
def progress_of(options: Options) -> Iterator[Callable[["linkdb.Progress"], None] | None]:
    """A function for `on_progress`. Meanwhile, what a task prints is kept out of the report."""
    from linkdb.cli.progress import display

    shown = options.messages.progress and not options.messages.quiet
    with display(shown=shown) as on_progress, redirect_stdout(sys.stderr):
        yield on_progress


def run_crawl(options: Options) -> "Crawl":
    """Crawls, with the progress display."""
    keywords = options.for_crawl()
    try:
        with progress_of(options) as on_progress:
            return linkdb.crawl(*keywords.pop("targets", ()), on_progress=on_progress, **keywords)
    except KeyboardInterrupt:
        without = ", without --restart," if keywords.get("restart") else ""
        advice = f"; run the same command again{without} to resume {options.db}"
        say("linkdb: interrupted" + advice * os.path.exists(options.db))
        raise


def with_options(*names: str, typed_only: Sequence[str] = ()) -> Callable[[Function], Command]:
    """Adds the named keys and groups to a command, which gets their merged values as `options`.

    The keys in `typed_only` are never taken from a file or a profile.
    """
    keys = keys_of(*names)

    def decorate(function: Function) -> Command:
        def run(typed: dict[str, Any], config: str | None, profile: list[str] | None, **own: Any) -> Any:
            checked = {key: OPTIONS[key].check(value, flag_of(key)) for key, value in typed.items()}
            wanted = [key for key in keys if key in typed or key not in typed_only]
            options = Options(wanted, checked, config, profile or [])
            show_log(quiet=options.messages.quiet, verbose=options.messages.verbose)
            return function(options=options, **own)

        return _extended(run, function, [*keys, *_MESSAGES], _SOURCES)

    return decorate


def with_typed_options(function: Function) -> Command:
    """Adds every option to a command, which gets just what was typed, unchecked, as `options`."""
    return _extended(lambda typed, **own: function(options=typed, **own), function, list(OPTIONS), [])


def flag_of(key: str) -> str:
    """How a message names an option of the command line."""
    return "target" if key == "targets" else (OPTIONS[key].flags or [f"--{key.replace('_', '-')}"])[-1]


def complete_profile(incomplete: str) -> list[str]:
    return profiles.names()


def _extended(run: Function, function: Function, keys: list[str], more: list[Parameter]) -> Command:
    """A command with the parameters of `function` and those of `keys`, that calls `run`."""

    def command(**given: Any) -> Any:
        found = {key: given.pop(_name(key)) for key in keys}
        if given.pop("no_recurse", False):
            if found["mode"] not in (None, "page"):
                raise LinkdbError(f"--no-recurse means --mode page, not --mode {found['mode']}")
            found["mode"] = "page"
        return run({key: value for key, value in found.items() if value is not None}, **given)

    parameters = [*parameters_of(function), *more, *_parameters(keys)]
    return Command(command, parameters, inspect.getdoc(function) or "")


def _name(key: str) -> str:
    """A parameter name that is clear of the command's own."""
    return f"option_{key}"


def _parameters(keys: Iterable[str]) -> Iterable[Parameter]:
    for key in keys:
        option = OPTIONS[key]
        if key == "targets":
            yield Parameter(_name(key), Argument(metavar="TARGET", help=option.help), is_list=True)
            continue
        flags, text, written = list(option.flags or [flag_of(key)]), option.help, option.written
        if option.is_flag and not option.flags:
            # Both ways, so that the command line can undo a file.
            flags = [f"{flags[0]}/--no-{flags[0][2:]}"]
        if written:
            default = (
                "on" if written is True else ",".join(written) if isinstance(written, tuple) else written
            )
            text += f" Default: {default}."
        if option.is_list:
            text += " Repeatable."
        declared = Option(
            *flags, metavar=option.metavar, help=text, group=option.group, complete=_completer(option.metavar)
        )
        yield Parameter(_name(key), declared, bool if option.is_flag else str, option.is_list)
        if key == "mode":
            declared = Option("--no-recurse", help="The same as --mode page.", group=option.group)
            yield Parameter("no_recurse", declared, bool)


def _completer(metavar: str) -> Completer:
    return lambda _: [word for word in metavar.split("|") if word.islower()]


_SOURCES = [
    Parameter("config", Option(metavar="FILE", help="Read this file in place of linkdb.toml, and trust it.")),
    Parameter(
        "profile",
        Option(
            "-p", "--profile", metavar="NAME", help="Use a profile. Repeatable.", complete=complete_profile
        ),
        is_list=True,
    ),
]
