"""Scenarios on start-up, and on the commands that read a finished crawl."""

import json
import shutil
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from tests.bench.corpus import RUST
from tests.bench.generated import generated_site
from tests.bench.measure import MB, Run, measure, require, typical
from tests.bench.nginx import serve_folder
from tests.bench.server import serve_pages
from tests.bench.table import Row, at_most, cost
from tests.bench.tools import Bench

SECONDS = "{:.2f} s"
IMPORTS = "import trio, turbohtml, ada_url, httptools, sqlite3"
EXAMPLE_SITE = Path(__file__).parents[2] / "examples" / "site"


def startup(bench: Bench) -> Iterator[Row]:
    """Start-up"""
    repeats = range(bench.runs * 3)  # short runs are noisy, and cheap
    for flag, limit in (("--version", 0.15), ("--help", 0.3)):
        run = typical([bench.linkdb(flag, exits=[0]) for _ in repeats])
        yield at_most(f"`{flag}`", run.seconds, limit, SECONDS)
    with serve_pages(generated_site(10)) as server:
        run = typical([bench.crawl(server.urls[0], pages=10)[0] for _ in repeats])
    yield at_most("a 10-page site", run.seconds, 0.6, SECONDS)


def example(bench: Bench) -> Iterator[Row]:
    """examples/site, against importing the libraries that a crawl needs"""
    python = Path(bench.program).with_name("python")
    ratios, crawls = [], []
    for _ in range(bench.runs * 5):
        crawls.append(bench.crawl(EXAMPLE_SITE, pages=5)[0])
        ratios.append(crawls[-1].seconds / measure([python, "-c", IMPORTS], bench.output).seconds)
    yield at_most("time", median(ratios), 1.5, "{:.2f}x", cost(typical(crawls)))


def reading(bench: Bench) -> Iterator[Row]:
    """Reading the 2.5 million links of rust-doc"""
    with serve_folder(RUST.unpack(bench.cache)) as nginx:
        bench.crawl(nginx.url("http"), pages=RUST.pages)
        run = typical([bench.linkdb("status", "-f", "csv", exits=[0]) for _ in range(bench.runs)])
        yield at_most("`status -f csv`", run.seconds, 5, SECONDS, _links(bench))
        # Killed just short of its end, a crawl leaves the file as a reader finds it while it runs.
        nearly_done = nginx.requests() * 1.98
        bench.discard_crawl()
        command = ("crawl", nginx.url("http"), "--no-external")
        bench.linkdb(*command, exits=[-signal.SIGKILL], kill_when=lambda: nginx.requests() > nearly_done)
    run = typical([bench.linkdb("report", exits=(1, 2)) for _ in range(bench.runs)])
    require(bench.output.stat().st_size, "report printed nothing")
    yield at_most("`report` on an unfinished crawl", run.seconds, 2, SECONDS, _links(bench))


def _links(bench: Bench) -> str:
    return f"{bench.ask('SELECT count(*) FROM links'):,} links"


def commands(bench: Bench) -> Iterator[Row]:
    """Commands on a tiny crawl and on that of rust-doc"""
    bench.crawl(EXAMPLE_SITE, pages=5)
    tiny = dict(_time_commands(bench))
    bench.crawl(RUST.unpack(bench.cache), pages=RUST.pages)
    links = bench.ask("SELECT count(*) FROM links")
    huge = dict(_time_commands(bench))
    for name, run in huge.items():
        detail = f"in all {cost(run)}; tiny crawl {cost(tiny[name])}"
        if name == "diff":
            yield at_most(f"`{name}`", run.seconds, 5, SECONDS, detail)
        else:
            yield at_most(f"`{name}`: first rows", run.first_output, 1, SECONDS, detail)
    peak = huge["status -f csv"].memory / MB
    yield Row("`status -f csv`: peak memory", f"{peak:.0f} MB", detail=f"{links:,} links")


def _time_commands(bench: Bench) -> Iterator[tuple[str, Run]]:
    def timed(*command: str | Path, exits: tuple[int, ...] = (0,)) -> Run:
        run = typical([measure(command, bench.output, exits=exits) for _ in range(bench.runs)])
        require(bench.output.stat().st_size, f"{' '.join(map(str, command))} printed nothing")
        return run

    linkdb = bench.program
    url = bench.ask("SELECT url FROM urls WHERE verdict = 'broken' ORDER BY times_found DESC, url")
    yield "report", timed(linkdb, "report", exits=(1,))
    yield "why", timed(linkdb, "why", url)
    yield "find", timed(linkdb, "find", url)
    yield "status -f csv", timed(linkdb, "status", "-f", "csv")
    yield "diff", timed(linkdb, "diff", shutil.copy(bench.db, bench.scratch / "earlier.db"), bench.db)
    script = f"import linkdb; print(linkdb.open({bench.db.name!r}).totals)"
    yield "linkdb.open().totals", timed(sys.executable, "-c", script)
    bench.linkdb("query", "-f", "json", exits=[0])
    for query in json.loads(bench.output.read_text()):
        parameters = ["--param", f"url={url}"] if "url (required)" in query["parameters"] else []
        yield f"query {query['name']}", timed(linkdb, "query", query["name"], *parameters)
