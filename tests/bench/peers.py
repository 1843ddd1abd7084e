"""Scenarios that set linkdb against muffet and lychee on the real sites."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median

from tests.bench.corpus import LARGE, SMALL, Site
from tests.bench.measure import typical
from tests.bench.nginx import serve_folder
from tests.bench.table import Row, at_least, at_most, cost
from tests.bench.tools import Bench, Work


def http(bench: Bench) -> Iterator[Row]:
    """Large sites over HTTP, against muffet"""
    yield from _against_muffet(bench, LARGE, "http", speed=2, memory=1 / 3)


def https(bench: Bench) -> Iterator[Row]:
    """Large sites over HTTPS, against muffet"""
    yield from _against_muffet(bench, LARGE, "https", speed=2, memory=1 / 3)


def small(bench: Bench) -> Iterator[Row]:
    """Small sites, against muffet"""
    for scheme in ("http", "https"):
        yield from _against_muffet(bench, SMALL, scheme, speed=1)


def folders(bench: Bench) -> Iterator[Row]:
    """Folders, against lychee"""
    for site in (*SMALL, *LARGE):
        folder = site.unpack(bench.cache)
        ours = partial(bench.crawl, folder, pages=site.pages)
        theirs = partial(bench.lychee, folder, links=site.links)
        yield from compare(site.package, bench.runs, ours, "lychee", theirs, speed=3)


def _against_muffet(
    bench: Bench, sites: Sequence[Site], scheme: str, speed: float, memory: float | None = None
) -> Iterator[Row]:
    for site in sites:
        with serve_folder(site.unpack(bench.cache)) as nginx:
            trust = ["--ca-file", nginx.ca_file] if scheme == "https" else []
            ours = partial(bench.crawl, nginx.url(scheme), *trust, pages=site.pages)
            theirs = partial(
                bench.muffet,
                nginx.url(scheme),
                served=nginx.requests,
                pages=site.pages,
                ca_file=nginx.ca_file,
            )
            yield from compare(f"{site.package}, {scheme}", bench.runs, ours, "muffet", theirs, speed, memory)


def compare(
    work: str,
    runs: int,
    ours: Callable[[], Work],
    peer: str,
    theirs: Callable[[], Work],
    speed: float,
    memory: float | None = None,
) -> Iterator[Row]:
    """The tools take turns and ratios are taken pair by pair, so that a slow spell falls on both."""
    if not shutil.which(peer):
        alone = [ours() for _ in range(runs)]
        yield Row(work, "", detail=f"{_summary('linkdb', alone)}; {peer} is not on PATH")
        return
    pairs = [(ours(), theirs()) for _ in range(runs)]
    detail = f"{_summary('linkdb', [a for a, _ in pairs])}; {_summary(peer, [b for _, b in pairs])}"
    faster = median(b.seconds / a.seconds for (a, _), (b, _) in pairs)
    yield at_least(f"{work}: speed", faster, speed, "{:.2f}x", detail)
    share = median(a.memory / b.memory for (a, _), (b, _) in pairs)
    name = f"{work}: memory"
    yield at_most(name, share, memory, "{:.2f}x") if memory else Row(name, f"{share:.2f}x")


def _summary(tool: str, works: Sequence[Work]) -> str:
    return f"{tool} {cost(typical([run for run, _ in works]))} ({works[-1][1]})"
