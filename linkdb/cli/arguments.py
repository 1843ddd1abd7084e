"""Reading a command's arguments, by the GNU conventions and with no abbreviations.

typer is not used for this: it converts every value with pydantic, and importing the two takes longer than
checking a README.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from linkdb.cli.parameters import Parameter
from linkdb.errors import LinkdbError
from linkdb.settings import addresses, values
from linkdb.settings.values import suggest

HELP_FLAGS = ("-h", "--help")

_FLAGS_OF_OTHER_TOOLS = {"--offline": "to check no link to another site, use --no-external"}


class HelpWanted(Exception):
    pass


def read_arguments(parameters: Sequence[Parameter], words: Sequence[str], program: str) -> dict[str, Any]:
    """The value of each parameter, by its name. Raises HelpWanted, or LinkdbError for a mistake."""
    by_flag = {
        flag: (parameter, position == 0)
        for parameter in parameters
        for pair in parameter.flags
        for position, flag in enumerate(pair.split("/"))
    }
    found = {parameter.name: parameter.default for parameter in parameters}
    lists: dict[str, list[Any]] = {}
    positional: list[str] = []
    for flag, value in _split(iter(words), by_flag, positional, program):
        parameter, turns_on = by_flag[flag]
        if value is None:
            found[parameter.name] = turns_on
        elif parameter.is_list:
            lists.setdefault(parameter.name, []).append(_convert(parameter, value, flag))
        else:
            found[parameter.name] = _convert(parameter, value, flag)
    return found | lists | _read_positional(parameters, positional, program)


def _split(
    words: Iterator[str], by_flag: dict[str, tuple[Parameter, bool]], positional: list[str], program: str
) -> Iterator[tuple[str, str | None]]:
    """Each flag with its value, or with None for a switch. All other words are added to `positional`."""
    for word in words:
        if word == "--":
            positional += words
        elif word == "-" or not word.startswith("-"):
            positional.append(word)
        else:
            for flag, attached in _flags_in(word, by_flag):
                if flag in HELP_FLAGS:
                    raise HelpWanted
                if flag not in by_flag:
                    raise _unknown(flag, by_flag, program)
                if by_flag[flag][0].kind is bool:
                    if attached is not None:
                        raise LinkdbError(f"{flag} takes no value")
                    yield flag, None
                elif (value := next(words, None) if attached is None else attached) is None:
                    raise LinkdbError(f"{flag} needs a value: {flag} {by_flag[flag][0].metavar}")
                else:
                    yield flag, value


def _flags_in(word: str, by_flag: dict[str, tuple[Parameter, bool]]) -> Iterator[tuple[str, str | None]]:
    """`--db=a` is one flag with a value attached. `-qc8` is `-q`, then `-c` with 8 attached."""
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        yield flag, value if equals else None
        return
    for end, letter in enumerate(word[1:], 2):
        flag = f"-{letter}"
        if flag in by_flag and by_flag[flag][0].kind is not bool:
            yield flag, word[end:] or None
            return
        yield flag, None


def _unknown(flag: str, known: dict[str, Any], program: str) -> LinkdbError:
    if flag in _FLAGS_OF_OTHER_TOOLS:
        return LinkdbError(f"there is no option {flag}; {_FLAGS_OF_OTHER_TOOLS[flag]}")
    return LinkdbError(f"there is no option {flag}{suggest(flag, known) or f'; see {program} --help'}")


def _read_positional(parameters: Sequence[Parameter], words: list[str], program: str) -> dict[str, Any]:
    found = {}
    for parameter in (one for one in parameters if one.is_argument):
        count = len(words) if parameter.is_list else 1
        taken, words = [_convert(parameter, word, parameter.metavar) for word in words[:count]], words[count:]
        if taken:
            found[parameter.name] = taken if parameter.is_list else taken[0]
        elif parameter.required:
            raise LinkdbError(f"{parameter.metavar} is missing; see {program} --help")
    if words:
        is_crawl_file = words[0].endswith(".db")
        hint = "name a crawl file with --db" if is_crawl_file else "quote a value that has spaces or *"
        raise LinkdbError(f"unexpected argument {addresses.shown(words[0])}; {hint}, or see {program} --help")
    return found


def _convert(parameter: Parameter, word: str, name: str) -> Any:
    declared = parameter.declared
    try:
        if parameter.kind is Path:
            return Path(word)
        if parameter.kind is int:
            return values.whole(declared.min, declared.max or values.LARGEST)(word)
        if parameter.choices:
            return values.choice(*parameter.choices)(word)
        # An empty value is left to the command, which can say what it should have been.
        return values.text(word) if word.strip() else word
    except ValueError as error:
        raise LinkdbError(f"{name}: {error}") from None
