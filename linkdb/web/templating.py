"""What the templates are given: filters, and functions that make addresses and show URLs."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from datasette.utils.asgi import Response
from datasette.views.base import DatasetteError

from linkdb import urls
from linkdb.report import escape
from linkdb.report.diff_formats import heading, tally
from linkdb.report.display import readable
from linkdb.report.finding import counted
from linkdb.report.state import State
from linkdb.web.database import crawl_named, crawls
from linkdb.web.snapshots import Snapshot


def address(path: str, **query: object) -> str:
    """A path with those values that are not None as its query."""
    return f"{path}?{urlencode({key: value for key, value in query.items() if value is not None})}"


def shown(text: str, snapshot: Snapshot) -> str:
    """A URL, or a sentence that has some, as a person would read it."""
    return readable(snapshot.display.text(text))


async def render(datasette: Any, request: Any, name: str, /, **context: Any) -> Any:
    return Response.html(await datasette.render_template(f"linkdb_{name}.html", context, request=request))


def prepare(environment: Any, datasette: Any) -> None:
    # Every value on every page passes through this, Datasette's own pages included.
    environment.finalize = _without_controls
    environment.filters.update(
        number="{:,}".format,
        counted=counted,
        shown=shown,
        sentence=lambda text: text[:1].upper() + text[1:],
        moment=lambda time: f"{time[:16].replace('T', ' ')} UTC",
    )
    environment.tests["web"] = lambda url: url.startswith(urls.WEB)
    environment.globals.update(
        address=address,
        heading=heading,
        tally=tally,
        crawl_names=lambda: list(crawls(datasette)),
        snapshot_of=lambda name: crawl_named(datasette, name).snapshot(),
        unfinished=partial(_unfinished, datasette),
    )


def _without_controls(value: object) -> object:
    """A character such as U+202E in a title would reverse the text after it."""
    return type(value)(escape.text(value)) if isinstance(value, str) and not value.isprintable() else value


async def _unfinished(datasette: Any, names: list[str]) -> dict[str, State]:
    """The state of each of these crawls that has not finished."""
    states = {}
    for name, crawl in crawls(datasette).items():
        try:
            if name in names and (state := (await crawl.snapshot()).state).name != "finished":
                states[name] = state
        except DatasetteError:
            continue  # This is the page that says why the file cannot be read.
    return states
