"""The scenario on `linkdb check`, which reads Markdown."""

from collections.abc import Iterator
from pathlib import Path

from tests.bench.corpus import MARKDOWN
from tests.bench.measure import require, typical
from tests.bench.peers import compare
from tests.bench.table import Row, at_most
from tests.bench.tools import Bench, Work

README = Path(__file__).parents[2] / "README.md"


def markdown(bench: Bench) -> Iterator[Row]:
    """`check` on Markdown files, against lychee"""
    files = MARKDOWN.unpack(bench.cache) / "**" / "*.md"
    # A usual run leaves no file behind, so the links are counted in one that is not timed.
    bench.linkdb("check", files, "--no-external", "--db", bench.db)
    links = bench.ask("SELECT count(*) FROM links")
    require(links >= MARKDOWN.links, f"linkdb saw {links:,} links, not {MARKDOWN.links:,} or more")

    def ours() -> Work:
        return bench.linkdb("check", files, "--no-external"), f"{links:,} links"

    def theirs() -> Work:
        return bench.lychee(files, links=MARKDOWN.links)

    yield from compare(MARKDOWN.package, bench.runs, ours, "lychee", theirs, speed=1)
    run = typical([bench.linkdb("check", README, "--no-external") for _ in range(bench.runs * 3)])
    yield at_most("one README", run.seconds, 0.3, "{:.2f} s")
