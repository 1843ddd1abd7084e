"""The hooks that Datasette loads: the crawl files, linkdb's own pages, and the guards around them."""

import logging
import os
import shutil
import signal
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from datasette import hookimpl
from markupsafe import Markup

from linkdb.web import templating
from linkdb.web.cells import url_cell
from linkdb.web.database import CrawlFile, crawls
from linkdb.web.guard import guarded
from linkdb.web.pages.diff import diff
from linkdb.web.pages.download import download
from linkdb.web.pages.overview import audit, overview
from linkdb.web.pages.url import one_url


@hookimpl  # type: ignore[untyped-decorator]
def startup(datasette: Any) -> None:
    config = datasette.plugin_config("linkdb")
    tempfile.tempdir = config["scratch"]
    datasette.remove_database("_memory")
    for name, path in config["files"].items():
        datasette.add_database(CrawlFile(datasette, Path(path)), name)
    # A filter, since the server sets its loggers' levels later.
    logging.getLogger("uvicorn.error").addFilter(lambda record: record.levelno >= logging.WARNING)
    threading.Thread(target=_stop_with_parent, args=[config["scratch"]], daemon=True).start()


def _stop_with_parent(scratch: str) -> None:
    """A parent that was killed has left the copies of crawls behind."""
    os.read(sys.stdin.fileno(), 1)
    shutil.rmtree(scratch, ignore_errors=True)
    signal.raise_signal(signal.SIGTERM)


@hookimpl  # type: ignore[untyped-decorator]
def register_routes() -> list[tuple[str, Any]]:
    return [
        (r"^/$", overview),
        (r"^/-/overview$", overview),
        (r"^/-/audit$", audit),
        (r"^/-/url$", one_url),
        (r"^/-/diff$", diff),
        (r"^/(?P<database>[^/.]+)(?:/(?P<table>[^/.]+))?\.csv$", download),
    ]


@hookimpl  # type: ignore[untyped-decorator]
def asgi_wrapper() -> Any:
    return guarded


@hookimpl  # type: ignore[untyped-decorator]
def prepare_jinja2_environment(env: Any, datasette: Any) -> None:
    templating.prepare(env, datasette)


@hookimpl  # type: ignore[untyped-decorator]
def render_cell(row: Any, value: object, column: str, database: str, datasette: Any) -> Markup | None:
    crawl = crawls(datasette).get(database)
    if crawl is None or crawl.last_snapshot is None or not isinstance(value, str) or not value:
        return None
    return url_cell(crawl.last_snapshot, database, row, column, value)
