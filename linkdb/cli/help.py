"""The text of `--help`: plain, with the options in groups."""

import shutil
import textwrap
from collections.abc import Iterator

from linkdb.cli.arguments import HELP_FLAGS
from linkdb.cli.parameters import Command, Group, Parameter

_NAME_WIDTH = 26
_HELP_ROW = (", ".join(HELP_FLAGS), "Show this message and exit.")

Rows = list[tuple[str, str]]


def help_text(command: Command | Group, program: str) -> str:
    width = max(min(shutil.get_terminal_size().columns, 80) - 2, 50)
    about, _, examples = command.help.partition("\nExamples:\n")
    if isinstance(command, Group):
        usage, name_width = ["COMMAND", "[ARGS]..."], 0
        sections = {
            "Options": [*command.switches.items(), _HELP_ROW],
            "Commands": [(name, entry.summary) for name, entry in command.commands.items()],
        }
    else:
        usage, name_width = [_usage(one) for one in command.parameters if one.is_argument], _NAME_WIDTH
        sections = _sections(command.parameters)
    parts = [" ".join(["Usage:", program, "[OPTIONS]", *usage])]
    parts += [_wrap(paragraph, width, "  ", "  ") for paragraph in about.strip().split("\n\n")]
    parts += [
        "\n".join([f"{title}:", *_table(rows, name_width, width)]) for title, rows in sections.items() if rows
    ]
    return "\n\n".join([*parts, f"Examples:\n{examples}"] if examples else parts)


def _sections(parameters: list[Parameter]) -> dict[str, Rows]:
    sections: dict[str, Rows] = {"Arguments": [], "Options": []}
    for one in parameters:
        text = one.declared.help + (f" Default: {one.default}." if one.default else "")
        if not one.is_argument:
            sections.setdefault(one.declared.group, []).append((_names(one), text))
        elif text:
            sections["Arguments"].append((_usage(one).strip("[]"), text))
    sections["Options"].append(_HELP_ROW)
    return sections


def _names(option: Parameter) -> str:
    flags = ", ".join(f"--[no-]{flag.split('/')[0][2:]}" if "/" in flag else flag for flag in option.flags)
    return flags if option.kind is bool else f"{flags} {option.metavar}"


def _usage(argument: Parameter) -> str:
    name = argument.metavar.strip("[].") + ("..." if argument.is_list else "")
    return name if argument.required else f"[{name}]"


def _table(rows: Rows, name_width: int, width: int) -> Iterator[str]:
    name_width = name_width or max(len(name) for name, _ in rows)
    margin = " " * (name_width + 4)
    for name, text in rows:
        if len(name) > name_width or not text:
            yield f"  {name}"
            name = ""
        if text:
            yield _wrap(text, width, f"  {name}".ljust(len(margin)), margin)


def _wrap(text: str, width: int, first: str, later: str) -> str:
    return textwrap.fill(text, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
