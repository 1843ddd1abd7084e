"""`linkdb serve`."""

import json
import signal
from pathlib import Path
from typing import Annotated

import typer

from linkdb.cli.options import Options, with_options
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError


@with_options("db")
def command(
    options: Options,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="Crawl files, if not --db.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1; 0 takes a free one.")
    ] = 8001,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the overview in a browser.")] = False,
    write_metadata: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Do not serve: write the metadata that plain Datasette needs."),
    ] = None,
) -> None:
    """Browse crawls in Datasette, finished or still running. Given two files, it offers their diff.

    Examples:
      linkdb serve --open
      linkdb serve production.db staging.db --port 8080
      linkdb serve --write-metadata metadata.json
    """
    from linkdb.web.metadata import metadata
    from linkdb.web.server import serving

    files = files or [Path(options.db)]
    if write_metadata:
        # Datasette reads metadata by these endings, and no crawl file is lost to a slip in the arguments.
        if write_metadata.suffix.lower() not in (".json", ".yml", ".yaml"):
            raise LinkdbError(f"--write-metadata takes a .json or .yml file, not {write_metadata}")
        write_metadata.write_text(json.dumps(metadata(files), indent=2) + "\n", "utf-8")
        say(f"Wrote {write_metadata}. Next: datasette {' '.join(map(str, files))} -m {write_metadata}")
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(files, port) as server:
        say(f"Serving {', '.join(map(str, files))} at {server.url} (Ctrl-C stops it)")
        if open_browser:
            typer.launch(server.url)
        raise LinkdbError(f"Datasette stopped with exit code {server.process.wait()}")
