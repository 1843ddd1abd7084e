"""Scenarios where servers are slow, and the measure is how full linkdb keeps its request slots."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from statistics import median

from tests.bench.generated import generated_site
from tests.bench.measure import Run, require, typical
from tests.bench.peers import compare
from tests.bench.server import Server, serve_pages
from tests.bench.table import Row, at_least, at_most
from tests.bench.tools import Bench

TARGET_SHARE = 0.9


def latency(bench: Bench) -> Iterator[Row]:
    """A server that answers after 50 ms"""
    for slots in (8, 64):
        pages = slots * 200  # ten seconds' worth
        trials = []
        for _ in range(bench.runs):
            with serve_pages(generated_site(pages), delay=0.05) as server:
                run, _ = bench.crawl(server.urls[0], "-c", str(slots), pages=pages)
            trials.append((run, server))
        yield from _shares(f"`-c {slots}`", trials, slots)


def levels(bench: Bench) -> Iterator[Row]:
    """2,000 pages on 12 levels that take 20 ms, 1% of them 3 s, against muffet at the same limit"""
    site = _layered_site(pages=2000, depth=12)
    slow_paths = dict.fromkeys(random.Random(1).sample(list(site)[1:], len(site) // 100), 3.0)
    with serve_pages(site.get, delay=0.02, slow_paths=slow_paths) as server:
        for slots in ("8", "64"):
            url, limit = server.urls[0], ("-c", slots)
            ours = partial(bench.crawl, url, *limit, pages=len(site))
            theirs = partial(bench.muffet, url, *limit, served=lambda: server.requests, pages=len(site))
            yield from compare(f"{slots} connections", bench.runs, ours, "muffet", theirs, speed=1)


def hanging(bench: Bench) -> Iterator[Row]:
    """40 links to 5 other hosts that never answer"""
    timeout, retries = 3, 2
    options = ("--allow-private", "--timeout", str(timeout), "--retries", str(retries))
    with serve_pages(_article, delay=3600, hosts=[f"127.0.1.{n}" for n in range(1, 6)]) as others:
        site = {"/": _listing([f"{url}article-{n}" for n in range(8) for url in others.urls])}
        with serve_pages(site.get) as home:
            runs = []
            for _ in range(bench.runs):
                bench.discard_crawl()
                # With no outside host in reach, linkdb may take its own network to be down: exit 2.
                runs.append(bench.linkdb("crawl", home.urls[0], *options, exits=(0, 1, 2)))
    require(len(others.waiting_by_host) == len(others.urls), "linkdb did not try every host")
    run = typical(runs)
    detail = f"{run.seconds:.1f} s with `--timeout {timeout} --retries {retries}`"
    yield at_most("whole timeouts waited", run.seconds // timeout, retries + 2, "{:.0f}", detail)


def outside(bench: Bench) -> Iterator[Row]:
    """5,000 links to 200 other hosts that answer after 100 ms"""
    hosts = [f"127.0.{1 + n // 100}.{1 + n % 100}" for n in range(200)]
    trials = []
    for _ in range(bench.runs):
        with serve_pages(_article, delay=0.1, hosts=hosts) as others:
            links = [f"{url}article-{n}" for n in range(25) for url in others.urls]
            site = {f"/list-{n}": _listing(links[n * 100 : n * 100 + 100]) for n in range(50)}
            site["/"] = _listing(list(site))
            with serve_pages(site.get) as home:
                run, _ = bench.crawl(home.urls[0], "--allow-private", pages=len(site), external=True)
        checked = bench.ask("SELECT count(*) FROM urls WHERE NOT is_internal AND verdict = 'ok'")
        require(checked == len(links), f"linkdb checked {checked:,} of {len(links):,} outside links")
        require(others.most_waiting_on_a_host <= 2, "linkdb had over 2 requests at once on one host")
        trials.append((run, others))
    yield from _shares("100 slots, 2 a host", trials, 100)


def _layered_site(pages: int, depth: int) -> dict[str, str]:
    """Each page is linked from three on the level above, so one slow page holds back none below it."""
    paths = [f"/page-{n}" for n in range(1, pages)]
    layers = [["/"], *(paths[start::depth] for start in range(depth))]
    links: dict[str, list[str]] = {path: [] for path in ("/", *paths)}
    choose = random.Random(1).choices
    for above, below in pairwise(layers):
        for path in below:
            for parent in set(choose(above, k=3)):
                links[parent].append(path)
    return {path: f"{_listing(found)}<p>This is {path}." for path, found in links.items()}


def _article(path: str) -> str | None:
    return "<!doctype html><title>Article</title>" if path.startswith("/article-") else None


def _listing(links: Sequence[str]) -> str:
    return "<!doctype html><title>Reading list</title>\n" + "\n".join(
        f'<a href="{x}">Read</a>' for x in links
    )


def _shares(work: str, trials: Sequence[tuple[Run, Server]], slots: int) -> Iterator[Row]:
    """Every request that the server saw counts, those for robots.txt too."""
    as_served, whole = [], []
    for run, server in trials:
        require(server.most_waiting <= slots, f"linkdb had {server.most_waiting} requests out, over {slots}")
        ideal_seconds = server.requests * server.delay / slots
        as_served.append(ideal_seconds / (server.last_answer - server.first_request))
        whole.append(ideal_seconds / run.seconds)
    detail = f"{server.requests:,} requests; the ideal is {slots / server.delay:,.0f} a second"
    yield at_least(f"{work}: first request to last answer", median(as_served), TARGET_SHARE, "{:.1%}", detail)
    yield at_least(f"{work}: whole command", median(whole), TARGET_SHARE, "{:.1%}")
