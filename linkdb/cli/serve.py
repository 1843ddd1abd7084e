"""`linkdb serve`."""

import json
import signal
from pathlib import Path
from typing import Annotated

from linkdb.cli.options import Options, with_options
from linkdb.cli.parameters import Argument, Option
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.store import reader, schema


@with_options("db")
def command(
    options: Options,
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE...]", help="Crawl files, if not --db.")
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1; 0 takes a free one.")
    ] = 8001,
    open_browser: Annotated[bool, Option("--open", help="Open the overview in a browser.")] = False,
    write_metadata: Annotated[
        Path | None,
        Option(metavar="FILE", help="Do not serve: write the metadata that plain Datasette needs."),
    ] = None,
) -> None:
    """Browse crawls in Datasette, finished or still running. Given two files, it offers their diff.

    Examples:
      linkdb serve --open
      linkdb serve production.db staging.db --port 8080
      linkdb serve --write-metadata metadata.json
    """
    import webbrowser

    from linkdb.web.server import serving

    for file in files or []:
        schema.check(file, "the command line")
    files = files or [Path(options.db)]
    if write_metadata:
        _write_metadata(files, write_metadata)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(files, port) as server:
        say(f"Serving {', '.join(map(str, files))} at {server.url} (Ctrl-C stops it)")
        if open_browser:
            webbrowser.open(server.url)
        raise LinkdbError(f"Datasette stopped with exit code {server.process.wait()}")


def _write_metadata(files: list[Path], output: Path) -> None:
    from linkdb.web.metadata import published_metadata
    from linkdb.web.server import LARGE_CRAWL_SETTINGS

    # Datasette reads metadata by these endings, and no crawl file is lost to a slip in the arguments.
    if output.suffix.lower() not in (".json", ".yml", ".yaml"):
        raise LinkdbError(f"--write-metadata takes a .json or .yml file, not {output}")
    output.write_text(json.dumps(published_metadata(files), indent=2) + "\n", "utf-8")
    for file in files:
        with reader.as_stored(file) as db:
            if not schema.is_current(db):
                say(f"note: another version of linkdb wrote {file}, so some queries may fail: crawl again")
    settings = " ".join(f"--setting {name} {value}" for name, value in LARGE_CRAWL_SETTINGS.items())
    say(f"Wrote {output}. Next: datasette {' '.join(map(str, files))} -m {output} {settings}")
