from pathlib import Path
from typing import Annotated

import pytest

from linkdb.cli.arguments import HelpWanted, read_arguments
from linkdb.cli.parameters import Argument, Option, parameters_of


def command(
    names: Annotated[list[str] | None, Argument()] = None,
    count: Annotated[int, Option("-c", "--count")] = 1,
    quiet: Annotated[bool, Option("-q")] = False,
    deep: Annotated[bool | None, Option()] = None,
    out_file: Annotated[list[Path] | None, Option()] = None,
): ...


def read(line):
    return read_arguments(parameters_of(command), line.split(), "linkdb")


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("-qc8", {"quiet": True, "count": 8}),
        ("a -c 2 - --count=3", {"names": ["a", "-"], "count": 3}),
        ("--deep --no-deep", {"deep": False}),
        ("--out-file -h --out-file=a=b", {"out_file": [Path("-h"), Path("a=b")]}),
        ("-- -q --", {"names": ["-q", "--"]}),
    ],
)
def test_words_are_read_by_the_gnu_conventions(line, given):
    assert read(line) == {"names": None, "count": 1, "quiet": False, "deep": None, "out_file": None} | given


def test_help_may_be_asked_for_after_other_words():
    with pytest.raises(HelpWanted):
        read("a -q --help")
