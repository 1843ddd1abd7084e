"""A folder's result is always that of its files as they are now."""

from pathlib import Path

import pytest
import trio

import linkdb
from tests.support.folders import write
from tests.support.memory import OTHER, SITE, Stored, Web, after
from tests.support.web import page


def crawl(*targets, seconds=None, db="crawl.db", **options):
    """Another site takes 10 s to answer, which gives the time to stop the crawl."""

    async def run():
        with trio.move_on_after(seconds or float("inf")):
            web = Web({"*": after(10, page())})
            (await linkdb.acrawl(*targets, base_url=SITE, fetcher=web, db=db, **options)).close()

    trio.run(run, clock=trio.testing.MockClock(autojump_threshold=0))
    return Stored(db)


@pytest.mark.parametrize(
    ("first", "targets", "second"),
    [
        ({"seconds": 3}, ["dist"], {}),
        ({"seconds": 3}, [], {}),
        ({"max_time": 3}, ["dist"], {}),
        ({}, ["dist"], {"recheck": True}),
        ({}, ["dist"], {"reuse": "crawl.db"}),
        ({"max_pages": 2}, ["dist"], {}),
    ],
    ids=["interrupted", "no target", "max-time", "recheck", "reuse", "raised cap"],
)
def test_a_folder_that_was_rebuilt_is_read_again(first, targets, second):
    home = page("a.html", "deleted.html", "mended.html", OTHER)
    write(**{"dist/index.html": home, "dist/a.html": page("typo.html"), "dist/deleted.html": page()})
    assert "/mended.html" in crawl("dist", **first).findings
    Path("dist/deleted.html").unlink()
    write(**{"dist/a.html": page("dead.html"), "dist/mended.html": page(), "dist/new.html": page("#lost")})
    file = crawl(*targets, **second)
    assert set(file.findings) == {"/deleted.html", "/dead.html", "/new.html#lost"}
    assert file.everything() == crawl("dist", db="whole.db").everything()
