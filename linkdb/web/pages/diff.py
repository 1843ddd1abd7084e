"""The page that compares two crawls."""

import asyncio
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from datasette.utils.asgi import NotFound

from linkdb.report.diff import compare
from linkdb.report.diff_changes import KINDS, LINK_KINDS, Change, Changes
from linkdb.web.database import crawl_named, crawls
from linkdb.web.snapshots import Snapshot
from linkdb.web.templating import render

_ROWS_OF_EACH_KIND, _ROWS_OF_ONE_KIND = 20, 500


class Section(NamedTuple):
    rows: list[tuple[Change, int]]
    """Each with the number of changes that it stands for."""
    more: int


async def diff(datasette: Any, request: Any) -> Any:
    old = crawl_named(datasette, request.args.get("old"))
    new = crawl_named(datasette, request.args.get("new") or list(crawls(datasette))[-1])
    kind, words = request.args.get("change") or None, request.args.get("filter", "").strip()
    if kind not in (None, *KINDS, *LINK_KINDS):
        raise NotFound(f"There is no such kind of change. The kinds are: {', '.join(KINDS + LINK_KINDS)}")
    links = bool(request.args.get("links")) or kind in LINK_KINDS
    start = request.args.get("start", "")
    start = int(start) if kind and start.isdecimal() and len(start) < 10 else 0
    size = _ROWS_OF_ONE_KIND if kind else _ROWS_OF_EACH_KIND
    snapshots = {old.name: await old.snapshot(), new.name: await new.snapshot()}

    def read() -> dict[str, Any]:
        changes = _compared(snapshots[old.name], snapshots[new.name], links)
        sections = {}
        for each in [kind] if kind else changes.totals:
            rows = changes.folded(each, words)
            if shown := list(islice(rows, start, start + size)):
                sections[each] = Section(shown, sum(count for _, count in rows))
        return {"diff": changes, "sections": sections}

    choice = {"old": old.name, "new": new.name, "links": "on" if links else None, "filter": words or None}
    view = {"choice": choice, "kind": kind, "start": start, "size": size, "snapshots": snapshots}
    return await render(datasette, request, "diff", **view, **await asyncio.to_thread(read))


@lru_cache(maxsize=2)
def _compared(old: Snapshot, new: Snapshot, links: bool) -> Changes:
    return compare(old.file, new.file, links, copies=(old.path, new.path))
