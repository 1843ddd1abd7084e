"""Scenarios on the crawl file: its size, and what it saves a repeat crawl."""

from collections.abc import Iterator
from statistics import median

from tests.bench.corpus import JDK, LARGE, SMALL
from tests.bench.measure import MB, require, typical
from tests.bench.nginx import serve_folder
from tests.bench.table import Row, at_most, cost
from tests.bench.tools import Bench


def reuse(bench: Bench) -> Iterator[Row]:
    """A repeat crawl of the JDK docs with `--reuse`"""
    earlier = bench.scratch / "earlier.db"
    pairs = []
    with serve_folder(JDK.unpack(bench.cache), count_bytes=True) as nginx:
        for _ in range(bench.runs):
            start = nginx.bytes_sent()
            fresh, counts = bench.crawl(nginx.url("http"), pages=JDK.pages)
            fresh_bytes = nginx.bytes_sent() - start
            links = bench.ask("SELECT count(*) FROM links")
            bench.db.replace(earlier)
            repeat, repeat_counts = bench.crawl(nginx.url("http"), "--reuse", earlier, pages=JDK.pages)
            repeat_bytes = nginx.bytes_sent() - start - fresh_bytes
            same = repeat_counts == counts and bench.ask("SELECT count(*) FROM links") == links
            require(same, "the repeat crawl differs from the fresh one")
            pairs.append((fresh, repeat))
    sent = f"{repeat_bytes / MB:.1f} MB against {fresh_bytes / MB:.1f} MB"
    yield at_most("bytes sent", repeat_bytes / fresh_bytes, 1 / 20, "{:.1%}", sent)
    took = f"{cost(typical([b for _, b in pairs]))} against {cost(typical([a for a, _ in pairs]))}"
    yield at_most("time", median(b.seconds / a.seconds for a, b in pairs), 1, "{:.2f}x", took)


def size(bench: Bench) -> Iterator[Row]:
    """Bytes a link in the crawl file"""
    for site in (*SMALL, *LARGE):
        with serve_folder(site.unpack(bench.cache)) as nginx:
            bench.crawl(nginx.url("http"), pages=site.pages)
        links, total = bench.ask("SELECT count(*) FROM links"), bench.db.stat().st_size
        yield at_most(site.package, total / links, 70, "{:.1f}", f"{links:,} links in {total / MB:.1f} MB")
