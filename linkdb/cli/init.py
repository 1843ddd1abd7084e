"""`linkdb init`."""

from pathlib import Path
from typing import Annotated, Any

from linkdb.cli.parameters import Argument, Option
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.settings import saving
from linkdb.settings.sources import FILE_NAME


def command(
    targets: Annotated[list[str] | None, Argument(metavar="URL", help="The site, or a built folder.")] = None,
    lychee_file: Annotated[
        str | None, Option("--from", metavar="FILE", help="Convert this lychee.toml, and its .lycheeignore.")
    ] = None,
) -> None:
    """Write a commented linkdb.toml in the current folder, never over an existing one.

    Examples:
      linkdb init https://example.com/docs/
      linkdb init dist
      linkdb init --from lychee.toml
    """
    options: dict[str, Any] = {}
    notes: list[str] = []
    left_out: list[str] = []
    if targets:
        options["targets"] = saving.saved("targets", targets, "target", notes.append, absolute=False)
    if lychee_file is not None:
        from linkdb.settings.lychee import read_settings

        converted, left_out = read_settings(lychee_file)
        options |= converted
        notes.append("unlike lychee, linkdb obeys robots.txt, skips private hosts and checks #fragments")
    _create(Path(FILE_NAME), saving.template(options))
    for line in left_out:
        say(f"not converted: {line}")
    for note in notes:
        say(f"note: {note}")
    say(f"Wrote {FILE_NAME}. Next: linkdb {'crawl' if targets else 'check'}")


def _create(path: Path, text: str) -> None:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise LinkdbError(f"{path} already exists; edit it, or remove it first") from None
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()
        raise
