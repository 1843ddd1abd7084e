"""The layout of `--help`: plain text, options in groups, and a docstring's examples last, as written."""

import inspect
import re
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

_EXAMPLES = re.compile(r"^\x08?\n?Examples?:\n", re.MULTILINE)
_COLUMN = 26


def write_description(text: str | None, formatter: Any) -> None:
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(_EXAMPLES.split(inspect.cleandoc(text or ""))[0].strip())


def write_examples(text: str | None, formatter: Any) -> None:
    for examples in _EXAMPLES.split(inspect.cleandoc(text or ""))[1:]:
        with formatter.section("Examples"):
            for line in examples.replace("\b", "").strip().splitlines():
                formatter.write(f"  {line.strip()}".rstrip() + "\n")


class Command(TyperCommand):
    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        write_description(self.help, formatter)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_usage(one) for one in self.params if isinstance(one, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument) and parameter.help:
                groups["Arguments"].append((_usage(parameter).strip("[]"), parameter.help))
            elif isinstance(parameter, TyperOption) and (record := parameter.get_help_record(ctx)):
                names = re.sub(r"--(\S+) / --no-\1$", r"--[no-]\1", record[0])
                groups.setdefault(parameter.rich_help_panel or "Options", []).append((names, record[1]))
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl([(name.ljust(_COLUMN), text) for name, text in rows], col_max=_COLUMN)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        write_examples(self.help, formatter)


def _usage(argument: TyperArgument) -> str:
    name = (argument.metavar or str(argument.name).upper()).strip("[].") + (
        "..." if argument.nargs < 0 else ""
    )
    return name if argument.required else f"[{name}]"
