"""What all commands share: quick reading of arguments, and a plain `--help` with options in groups.

A docstring's last part, from a line that says `Examples:`, is printed as written, below the options.
"""

import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

from linkdb.errors import LinkdbError

_COLUMN = 26


class Base:
    """To be mixed into one of typer's command classes."""

    help: str | None

    def parse_args(self: Any, ctx: Any, args: list[str]) -> Any:
        for parameter in self.get_params(ctx):
            _convert_only_if_needed(parameter)
        return super().parse_args(ctx, args)  # type: ignore[misc]

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(self._help_parts()[0].strip())

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        if examples := self._help_parts()[2]:
            with formatter.section("Examples"):
                formatter.write(examples + "\n")

    def _help_parts(self) -> tuple[str, str, str]:
        return inspect.cleandoc(self.help or "").partition("\nExamples:\n")


class Command(Base, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        ctx.allow_extra_args = True  # to say more of them than typer does
        extra = super().parse_args(ctx, args)
        if extra and not ctx.resilient_parsing:
            from linkdb.settings.addresses import shown

            hint = (
                "name a crawl file with --db"
                if extra[0].endswith(".db")
                else "quote a value that has spaces or *"
            )
            raise LinkdbError(
                f"unexpected argument {shown(extra[0])}; {hint}, or see {ctx.command_path} --help"
            )
        return extra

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


def drop_output() -> None:
    """After a failed write. Python flushes stdout as it exits, and would report the same failure again."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _usage(argument: TyperArgument) -> str:
    name = (argument.metavar or str(argument.name).upper()).strip("[].")
    name += "..." if argument.nargs < 0 else ""
    return name if argument.required else f"[{name}]"


def _convert_only_if_needed(parameter: Any) -> None:
    """typer converts every value with pydantic, whose import would double the time to start."""
    convert, kind = parameter.process_value, parameter.type_descriptor.annotation

    def process_value(ctx: Any, value: Any) -> Any:
        # Text that is not ASCII may hold bytes that are not UTF-8, which pydantic refuses.
        if isinstance(value, bool | None) or (kind in (str, list[str], Path) and "".join(value).isascii()):
            value = list(value) if isinstance(value, tuple) else value
            value = Path(value) if kind is Path and value is not None else value
            return parameter.callback(ctx, parameter, value) if parameter.callback else value
        return convert(ctx, value)

    if not parameter.required:
        parameter.process_value = process_value
