"""Shell completion, by typer, which is given a copy of the commands that runs nothing."""

import inspect
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from linkdb.cli.parameters import Command, Function, Group, Parameter


def complete(root: Group, args: Sequence[str]) -> int:
    """Answer the shell's request, or --install-completion or --show-completion."""
    try:
        _app(root, is_root=True)(args, prog_name="linkdb")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _app(group: Group, *, is_root: bool = False) -> typer.Typer:
    app = typer.Typer(add_completion=is_root, rich_markup_mode=None)
    for name, entry in group.commands.items():
        command = entry.load()
        if isinstance(command, Group):
            app.add_typer(_app(command), name=name, help=entry.summary)
        else:
            app.command(name, help=entry.summary)(_stand_in(command))
    return app


def _stand_in(command: Command) -> Function:
    def function(**_: Any) -> None:
        """typer reads only its signature."""

    function.__signature__ = inspect.Signature([_for_typer(one) for one in command.parameters])  # type: ignore[attr-defined]
    function.__annotations__ = {}
    return function


def _for_typer(parameter: Parameter) -> inspect.Parameter:
    declared = parameter.declared

    def offer(incomplete: str) -> list[str]:
        words = declared.complete(incomplete) if declared.complete else parameter.choices
        return [word for word in words if word.startswith(incomplete)]

    info = (
        typer.Argument(autocompletion=offer)
        if parameter.is_argument
        else typer.Option(*parameter.flags, help=declared.help, autocompletion=offer)
    )
    kind: Any = bool if parameter.kind is bool else list[str] if parameter.is_list else str
    annotation = Annotated[kind | None, info]
    return inspect.Parameter(
        parameter.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
