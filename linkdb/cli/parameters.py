"""How commands declare what they take. The argument reader, the help and shell completion all go by it.

    def command(name: Annotated[str, Argument()], port: Annotated[int, Option(metavar="N")] = 80) -> int:

A parameter's type is bool, str, int, Path, a Literal of words, or a list of these.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

Function = Callable[..., Any]
Completer = Callable[[str], Iterable[str]]


class Option:
    """With no `flags`, it is named after its parameter. `--x/--no-x` gives a switch its opposite."""

    def __init__(
        self,
        *flags: str,
        metavar: str = "",
        help: str = "",
        group: str = "Options",
        complete: Completer | None = None,
        min: int = 0,
        max: int | None = None,
    ) -> None:
        self.flags, self.metavar, self.help, self.group = flags, metavar, help, group
        self.complete = complete
        """Gives the words that shell completion may offer after what was typed so far."""
        self.min, self.max = min, max


class Argument(Option):
    """A value that is known by its position."""


class Parameter(NamedTuple):
    name: str
    declared: Option
    kind: Any = str
    is_list: bool = False
    default: Any = None
    required: bool = False

    @property
    def is_argument(self) -> bool:
        return isinstance(self.declared, Argument)

    @property
    def flags(self) -> tuple[str, ...]:
        if self.declared.flags or self.is_argument:
            return self.declared.flags
        name = self.name.replace("_", "-")
        return (f"--{name}/--no-{name}" if self.kind is bool else f"--{name}",)

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    @property
    def metavar(self) -> str:
        return self.declared.metavar or "|".join(self.choices) or self.name.upper()


class Command(NamedTuple):
    run: Function
    """Takes each parameter as a keyword, and returns the exit code or None for 0."""
    parameters: list[Parameter]
    help: str
    """Its last part, from a line that says `Examples:`, is printed as written, below the options."""


class Subcommand(NamedTuple):
    summary: str
    load: Callable[[], "Command | Group"]


class Group(NamedTuple):
    help: str
    commands: Mapping[str, Subcommand]
    switches: Mapping[str, str] = {}
    """The help of each flag that may stand in place of a command."""


def as_command(given: Function | Command | Group) -> Command | Group:
    if isinstance(given, Command | Group):
        return given
    return Command(given, parameters_of(given), inspect.getdoc(given) or "")


def group_of(help: str, commands: Mapping[str, Function | Command | Group]) -> Group:
    """Each command's summary is the first sentence of its help."""

    def entry(command: Command | Group) -> Subcommand:
        return Subcommand(
            command.help.partition("\n")[0].partition(". ")[0].rstrip(".") + ".", lambda: command
        )

    return Group(help, {name: entry(as_command(command)) for name, command in commands.items()})


def parameters_of(function: Function) -> list[Parameter]:
    """Those that are annotated with an Option or an Argument."""
    found = []
    for one in inspect.signature(function, eval_str=True).parameters.values():
        if not hasattr(one.annotation, "__metadata__"):
            continue
        kind, declared = get_args(one.annotation)
        if get_origin(kind) in (Union, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        is_list, required = get_origin(kind) is list, one.default is one.empty
        kind = get_args(kind)[0] if is_list else kind
        found.append(
            Parameter(one.name, declared, kind, is_list, None if required else one.default, required)
        )
    return found
