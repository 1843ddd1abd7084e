"""Scenarios on how time and memory grow with the generated site."""

import signal
import time
from collections.abc import Iterator
from dataclasses import replace

from tests.bench.generated import LINKS_A_PAGE, generated_site
from tests.bench.measure import MB, Run, require, typical
from tests.bench.server import serve_pages
from tests.bench.table import Row, at_most, cost
from tests.bench.tools import Bench


def generated(bench: Bench) -> Iterator[Row]:
    """A generated site with 50 links a page, from 20,000 to 200,000 pages"""
    # Resident sizes count shared libraries in every process. That fixed part would hide some of the growth.
    bench = replace(bench, proportional=True)
    figures: list[Run] = []
    for pages in (20_000, 200_000):
        with serve_pages(generated_site(pages)) as server:
            runs = [bench.crawl(server.urls[0], pages=pages)[0] for _ in range(bench.runs)]
        _check_links(bench, pages)
        figures.append(typical(runs))
        load = server.cpu_seconds / sum(run.seconds for run in runs)
        detail = f"{pages / figures[-1].seconds:,.0f} pages a second; the server took {load:.0%} of a core"
        yield Row(f"{pages:,} pages", cost(figures[-1]), detail=detail)
    lesser, greater = figures
    yield at_most("growth in time", greater.seconds / lesser.seconds, 12, "{:.1f}x")
    yield at_most("growth in memory (summed PSS)", greater.memory / lesser.memory, 1.5, "{:.2f}x")


def million(bench: Bench, pages: int = 1_000_000) -> Iterator[Row]:
    """One run at 1,000,000 generated pages, killed halfway"""
    bench.discard_crawl()
    with serve_pages(generated_site(pages)) as server:
        command = ("crawl", server.urls[0], "--no-external")
        first = bench.linkdb(*command, exits=[-signal.SIGKILL], kill_when=lambda: server.requests > pages / 2)
        time.sleep(0.5)  # for requests that were already on their way
        before, page_at = server.requests, server.pages
        fetching_since = 0.0

        def watched(path: str) -> str | None:
            nonlocal fetching_since
            if not fetching_since and path not in ("/", "/robots.txt"):
                fetching_since = time.perf_counter()
            return page_at(path)

        server.pages = watched
        restarted = time.perf_counter()
        second = bench.linkdb(*command)
    counts = bench.check_crawl(pages)
    _check_links(bench, pages)
    require(server.requests - before < pages * 0.9, "linkdb started afresh instead of resuming")
    file_size = bench.db.stat().st_size / MB
    detail = f"{cost(first)} until killed, then {cost(second)} ({counts}, {file_size:,.0f} MB file)"
    yield at_most("peak memory", max(first.memory, second.memory) / MB, 500, "{:.0f} MB", detail)
    repeated = f"{server.requests - pages:,} requests more than pages"
    yield at_most("fetching again after", fetching_since - restarted, 5, "{:.1f} s", repeated)


def _check_links(bench: Bench, pages: int) -> None:
    links = bench.ask("SELECT count(*) FROM links")
    require(links == pages * LINKS_A_PAGE, f"linkdb stored {links:,} of {pages * LINKS_A_PAGE:,} links")
    require(not bench.ask("SELECT count(*) FROM findings"), "linkdb found faults in a site that has none")
