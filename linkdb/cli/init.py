"""`linkdb init`."""

from pathlib import Path
from typing import Annotated

from linkdb.cli.parameters import Argument
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.settings import saving
from linkdb.settings.sources import FILE_NAME


def command(
    targets: Annotated[list[str], Argument(metavar="URL...", help="The site, or a built folder.")],
) -> None:
    """Write a commented linkdb.toml in the current folder, never over an existing one.

    Examples:
      linkdb init https://example.com/docs/
      linkdb init dist
    """
    notes: list[str] = []
    text = saving.template(saving.saved("targets", targets, "target", notes.append, absolute=False))
    path = Path(FILE_NAME)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise LinkdbError(f"{FILE_NAME} already exists; edit it, or remove it first") from None
    try:
        path.write_text(text, encoding="utf-8")
    except OSError:
        path.unlink()
        raise
    for note in notes:
        say(f"note: {note}")
    say(f"Wrote {FILE_NAME}. Next: linkdb crawl")
