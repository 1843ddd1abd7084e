"""The hooks that Datasette loads: the crawl files, linkdb's own pages, and the guards around them."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from datasette import hookimpl
from markupsafe import Markup

from linkdb.urls import WEB
from linkdb.web import pages
from linkdb.web.database import CrawlFile
from linkdb.web.guard import guarded


@hookimpl  # type: ignore[untyped-decorator]
def startup(datasette: Any) -> None:
    datasette.remove_database("_memory")
    for name, path in datasette.plugin_config("linkdb")["files"].items():
        datasette.add_database(CrawlFile(datasette, Path(path)), name)
    # A filter, since the server sets its loggers' levels later.
    logging.getLogger("uvicorn.error").addFilter(lambda record: record.levelno >= logging.WARNING)
    threading.Thread(target=_stop_with_parent, daemon=True).start()


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


@hookimpl  # type: ignore[untyped-decorator]
def register_routes() -> list[tuple[str, Any]]:
    return [
        (r"^/$", pages.overview),
        (r"^/-/overview$", pages.overview),
        (r"^/-/url$", pages.one_url),
        (r"^/-/diff$", pages.diff),
    ]


@hookimpl  # type: ignore[untyped-decorator]
def asgi_wrapper() -> Any:
    return guarded


@hookimpl  # type: ignore[untyped-decorator]
def prepare_jinja2_environment(env: Any) -> None:
    env.globals["address"] = pages.address
    env.filters["number"] = "{:,}".format
    env.tests["web"] = lambda url: url.startswith(WEB)


@hookimpl  # type: ignore[untyped-decorator]
def extra_css_urls() -> list[str]:
    return ["/-/linkdb/linkdb.css"]


@hookimpl  # type: ignore[untyped-decorator]
def render_cell(row: Any, value: object, column: str, database: str) -> Markup | None:
    """A `url` leads to what the crawl knows of it."""
    if column != "url" or not isinstance(value, str) or not value:
        return None
    fragment = row["fragment"] if "fragment" in row.keys() else None  # noqa: SIM118 (a row iterates its values)
    href = pages.address("/-/url", crawl=database, url=value, fragment=fragment)
    return Markup('<a href="{}">{}</a>').format(href, value)
