"""How a URL is shown in a cell of Datasette's tables."""

from typing import Any

from datasette.utils import is_url
from markupsafe import Markup, escape

from linkdb.web.snapshots import Snapshot
from linkdb.web.templating import address, shown

_PAGE_COLUMNS = ("page", "first_page")


def url_cell(snapshot: Snapshot, crawl: str, row: Any, column: str, value: str) -> Markup | None:
    """A `url` leads to what the crawl knows of it, and so does a URL that no browser could open.

    In a folder, a page is shown as its file. None leaves the cell to Datasette.
    """
    if column != "url" and not is_url(value):
        return escape(text) if (text := snapshot.display.text(value)) != value else None
    file = snapshot.cached(_files).get(value) if column in _PAGE_COLUMNS else None
    if column != "url" and not file and snapshot.display.can_open(value):
        text = value if column == "href" else shown(value, snapshot)
        return Markup('<a href="{}" rel="noreferrer">{}</a>').format(value, text)
    fragment = row["fragment"] if column == "url" and "fragment" in row.keys() else None  # noqa: SIM118
    href = address("/-/url", crawl=crawl, url=value, fragment=fragment)
    return Markup('<a href="{}">{}</a>').format(href, file or shown(value, snapshot))


def _files(snapshot: Snapshot) -> dict[str, str]:
    if not snapshot.facts.folder:
        return {}
    with snapshot.connect() as db:
        return dict(db.execute("select url, file from pages where file is not null"))
