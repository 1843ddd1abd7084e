"""How linkdb and its peers are run, and how each is checked for having done the work."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import Run, measure, require

MUFFET = [
    "-i",
    r"^https?://127\.0\.0\.1",
    "-b",
    "16384",
    "-t",
    "100",
    "--max-response-body-size",
    "100000000",
]
LYCHEE = ["--offline", "--include-fragments"]

# A run, and the counts that show what it did.
Work = tuple[Run, str]


@dataclass(frozen=True)
class Bench:
    program: str
    cache: Path
    scratch: Path
    runs: int
    proportional: bool = False
    """Whether memory that processes share is counted once, and not once in each."""

    @property
    def db(self) -> Path:
        """Where each crawl is written: linkdb's default name, in the folder where it runs."""
        return self.scratch / "crawl.db"

    @property
    def output(self) -> Path:
        """What the last command printed."""
        return self.scratch / "command.stdout"

    def linkdb(
        self,
        *arguments: str | Path,
        exits: Sequence[int] = (0, 1),
        kill_when: Callable[[], bool] = lambda: False,
    ) -> Run:
        return measure(
            [self.program, *arguments],
            self.output,
            exits=exits,
            kill_when=kill_when,
            proportional=self.proportional,
        )

    def discard_crawl(self) -> None:
        for file in self.scratch.glob(f"{self.db.name}*"):
            file.unlink()

    def crawl(self, target: str | Path, *options: str | Path, pages: int, external: bool = False) -> Work:
        """A fresh crawl with its report, which must read at least `pages` pages."""
        self.discard_crawl()
        run = self.linkdb("crawl", target, "--external" if external else "--no-external", *options)
        return run, self.check_crawl(pages)

    def check_crawl(self, pages: int) -> str:
        read = self.ask("SELECT count(*) FROM pages")
        require(read >= pages, f"linkdb read {read:,} pages, not {pages:,} or more")
        broken = self.ask("SELECT count(*) FROM findings WHERE verdict = 'broken'")
        return f"{read:,} pages, {broken:,} broken"

    def ask(self, sql: str):
        """One value from the last crawl."""
        with closing(sqlite3.connect(f"{self.db.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(sql).fetchone()[0]

    def muffet(
        self, url: str, *options: str, served: Callable[[], int], pages: int, ca_file: Path | None = None
    ) -> Work:
        """muffet prints only failures, so `served`, the server's count of requests, says how far it went."""
        before = served()
        trust = {"SSL_CERT_FILE": str(ca_file)} if ca_file else {}
        run = measure(["muffet", *MUFFET, *options, url], self.output, exits=(0, 1), env=trust)
        requests = served() - before
        require(requests >= pages, f"muffet made {requests:,} requests, not {pages:,} or more")
        errors = re.findall(r"^\t(.*)\t", self.output.read_text(), re.MULTILINE)
        # With the cores full, its fixed 5 s for connecting sometimes runs out.
        late = sum("timed out" in error or "timeout" in error for error in errors if "#" not in error)
        return run, f"{requests:,} requests, {len(errors):,} errors" + (
            f", {late:,} timeouts" if late else ""
        )

    def lychee(self, target: Path, *, links: int) -> Work:
        run = measure(["lychee", *LYCHEE, target], self.output, exits=(0, 2))
        summary = re.search(r"(\d+) Total.* (\d+) Errors?", self.output.read_text())
        seen, errors = map(int, summary.groups()) if summary else (0, 0)
        require(seen >= links, f"lychee saw {seen:,} links, not {links:,} or more")
        return run, f"{seen:,} links, {errors:,} errors"
