"""Runs Datasette over crawl files, as a child process that listens on loopback only."""

import errno
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from linkdb.errors import LinkdbError
from linkdb.store import reader
from linkdb.web.metadata import database_names, served_metadata

HOST = "127.0.0.1"
LARGE_CRAWL_SETTINGS = {
    "sql_time_limit_ms": "20000",  # enough to sort every link of a large site
    "suggest_facets": "off",  # it counts every row, and fails the page if that takes too long
}
"""What any Datasette needs to show a million links."""

_HERE = Path(__file__).parent
_SECONDS_TO_STOP = 2
_SETTINGS = LARGE_CRAWL_SETTINGS | {
    "facet_time_limit_ms": "2000",
    "default_cache_ttl": "0",  # a crawl may be running
}


class Serving(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def serving(files: Sequence[Path], port: int) -> Iterator[Serving]:
    """Datasette, from when it answers until the block ends. Port 0 takes any that is free."""
    paths = {name: str(file.absolute()) for name, file in database_names(files).items()}
    for file in files:
        with reader.translated(file), reader.as_stored(file) as db:
            reader.facts(db)  # A file that cannot be read is refused here, in one line.
    port = _free(port)
    with tempfile.TemporaryDirectory(prefix="linkdb-") as folder:
        settings = served_metadata(paths) | {"plugins": {"linkdb": {"files": paths, "scratch": folder}}}
        described = Path(folder, "metadata.json")
        described.write_text(json.dumps(settings), "utf-8")
        # Its stdout is a log of requests. It stops when its stdin closes, so it cannot outlive this process.
        with subprocess.Popen(
            _command(described, port), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, process_group=0
        ) as process:
            try:
                _wait_for(process, port)
                described.unlink()
                yield Serving(f"http://{HOST}:{port}/", process)
            finally:
                _stop(process)


def _command(described: Path, port: int) -> list[str]:
    return [
        # -P: no module is to be imported from the folder that the user happens to be in.
        *(sys.executable, "-P", "-m", "datasette", "serve", "--host", HOST, "--port", str(port)),
        *("--metadata", str(described)),
        *("--plugins-dir", str(_HERE / "plugins")),
        *("--template-dir", str(_HERE / "templates")),
        *("--static", f"-/linkdb:{_HERE / 'static'}"),
        *(word for setting in _SETTINGS.items() for word in ("--setting", *setting)),
    ]


def _free(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = (
            "is taken" if error.errno == errno.EADDRINUSE else f"is refused ({os.strerror(error.errno or 0)})"
        )
        raise LinkdbError(f"port {port} {cause}: choose another with --port") from None


def _wait_for(process: subprocess.Popen[bytes], port: int) -> None:
    """With no time limit, since Datasette first copies and indexes a file that is unfinished or older."""
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.05)
    raise LinkdbError(f"Datasette did not start on port {port}")


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        pass  # A query is still running, and it only reads.
    finally:
        process.kill()
