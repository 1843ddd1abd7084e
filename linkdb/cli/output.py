"""Where results go and in which format: the options -f and -o, standard output and files."""

import io
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TextIO

from linkdb.cli.base import drop_output
from linkdb.cli.parameters import Option
from linkdb.errors import LinkdbError
from linkdb.report import formats
from linkdb.report.formats import FORMATS, REPORT_FORMATS, TABLE_FORMATS
from linkdb.report.table import Table
from linkdb.store.schema import first_page

if TYPE_CHECKING:
    from linkdb.store.reader import Facts

_PANEL = "Output"


def _format_option(choices: Sequence[str], more: str = "") -> object:
    return Option(
        "-f",
        "--format",
        metavar="FORMAT",
        help=f"One of {', '.join(choices)}{more}. By default text, or what the extension of -o says.",
        group=_PANEL,
        complete=lambda _: list(choices),
    )


FormatOption = Annotated[str | None, _format_option(TABLE_FORMATS)]
ReportFormatOption = Annotated[str | None, _format_option(REPORT_FORMATS, ", or your own MODULE:NAME")]
OutputsOption = Annotated[
    list[str] | None,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write to this file, or with - to standard output. Repeatable.",
        group=_PANEL,
    ),
]


class Output(NamedTuple):
    format: str
    file: Path | None
    """None for standard output."""


def choose_outputs(
    format: str | None, files: Sequence[str | Path] | None, choices: Sequence[str] = TABLE_FORMATS
) -> list[Output]:
    """What -f and -o ask for. It refuses what cannot be written, so call it before long work.

    With one file, -f overrules its extension. With several, -f is for those whose extension names no format.
    """
    paths = list(dict.fromkeys(_file(Path(file)) for file in files or ["-"]))
    takes_format = [path for path in paths if len(paths) == 1 or not _format_of(path)]
    if format and not takes_format:
        raise LinkdbError(f"-f {format} has nowhere to go, as each -o names its own format: add -o -")
    return [
        Output(_choose_format(format if path in takes_format else None, path, choices), path)
        for path in paths
    ]


def _choose_format(format: str | None, output: Path | None, choices: Sequence[str]) -> str:
    check_destination(output)
    if format is None and output is not None and output.suffix:
        format = _format_of(output)
        if format is None:
            raise LinkdbError(f"{output.suffix} names no format: add -f with one of {', '.join(choices)}")
    if format and format in choices and format not in FORMATS:
        return format  # a reporter of the user's own
    name = formats.check("text" if format is None else format, choices)
    if FORMATS[name].binary and output is None:
        raise LinkdbError(f"{name} needs a file: add -o FILE{FORMATS[name].extensions[0]}")
    return name


def check_destination(output: Path | None) -> None:
    if (output := _file(output)) is None:
        return
    try:
        if output.is_dir():
            raise LinkdbError(f"cannot write {output}: it is a folder")
        if not output.parent.is_dir():
            raise LinkdbError(f"cannot write {output}: there is no folder {output.parent}")
        if output.suffix in (".db", ".db-wal", ".db-shm") or _is_database(output):
            raise LinkdbError(
                f"-o will not write over a crawl file such as {output}: --db names the crawl file"
            )
    except OSError as error:
        raise LinkdbError(f"cannot write {output}: {error.strerror}") from None


def print_tables(table: Table, outputs: Sequence[Output], facts: "Facts | None" = None) -> None:
    """Writes the table to each output. With a crawl's `facts`, its made-up URLs are shown as paths."""
    for (format, file), copy in zip(outputs, table.copies(len(outputs)), strict=True):
        with destination(format, file) as out:
            formats.write_table(copy, format, out, facts)


@contextmanager
def destination(format: str, output: Path | None) -> Iterator[TextIO]:
    """A stream to the file or to standard output. If the reader of a pipe leaves, the block ends quietly."""
    output = _file(output)
    check_destination(output)
    encoding = FORMATS.get(format, FORMATS["text"]).encoding
    try:
        with _stdout() if output is None else _replacing(output, encoding) as out:
            yield out
    except BrokenPipeError:
        pass
    except OSError as error:
        raise LinkdbError(f"cannot write {output or 'the output'}: {error.strerror or error}") from None


def _file(output: Path | None) -> Path | None:
    return None if output is None or str(output) in ("-", "/dev/stdout") else Path(output)


def _format_of(path: Path | None) -> str | None:
    extension = path.suffix.lower() if path else ""
    return next((name for name, format in FORMATS.items() if extension in format.extensions), None)


def _is_database(path: Path) -> bool:
    if path.is_file():
        with suppress(sqlite3.Error):
            return any(first_page(path))
    return False


@contextmanager
def _stdout() -> Iterator[TextIO]:
    out = sys.stdout
    if isinstance(out, io.TextIOWrapper):
        encoding = out.encoding if out.isatty() else "utf-8"
        # CI often sets PYTHONUNBUFFERED, which would cost a system call for every row.
        out.reconfigure(encoding=encoding, errors="replace", newline="", write_through=False)
    try:
        yield out
        out.flush()
    except OSError:
        drop_output()
        raise


@contextmanager
def _replacing(path: Path, encoding: str) -> Iterator[TextIO]:
    """The old file stays until the new one is whole. A pipe or a device is written in place."""
    in_place = path.exists() and not path.is_file()
    final = path if in_place else path.resolve()
    draft = final if in_place else final.with_name(f".linkdb-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "w" if in_place else "x", encoding=encoding, errors="replace", newline="") as out:
            if not in_place and final.exists():
                draft.chmod(final.stat().st_mode)
            yield out
        if not in_place:
            draft.replace(final)
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
