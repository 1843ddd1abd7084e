"""The layout of `--help`: plain text, options in groups, and a docstring's examples last, as written."""

import inspect
import re
from typing import Any

from typer.core import TyperCommand, TyperOption

_EXAMPLES = re.compile(r"^\x08?\n?Examples?:\n", re.MULTILINE)
_COLUMN = 28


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

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                is_option = isinstance(parameter, TyperOption)
                panel = getattr(parameter, "rich_help_panel", None) or "Options"
                groups.setdefault(panel if is_option else "Arguments", []).append(record)
        for title, rows in groups.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl([(name.ljust(_COLUMN), text) for name, text in rows], col_max=_COLUMN)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        write_examples(self.help, formatter)
