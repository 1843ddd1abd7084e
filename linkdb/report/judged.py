"""A stored crawl under judging options: its totals, notes, findings and exit code. It knows no format."""

import heapq
import sqlite3
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from linkdb.patterns import Pattern
from linkdb.report.checks import failed_checks
from linkdb.report.display import Display
from linkdb.report.finding import Finding, Occurrence, counted
from linkdb.report.notes import above_base, left_out
from linkdb.report.selection import Counts, Selection
from linkdb.report.state import read_state
from linkdb.report.table import Table
from linkdb.report.totals import Totals, read_figures
from linkdb.settings.options import OPTIONS, Settings, make_settings, overlay, stored
from linkdb.store import files, reader, schema

_RUN = ("started_at", "ended_at", "stop_reason", "version", "seconds")
# Beside max(), SQLite takes bare columns from the row with the maximum.
_LAST_RUN = """
    select started_at, ended_at, stop_reason, version, round(seconds, 3)
    from (select max(id), started_at, ended_at, stop_reason, version, sum(seconds) as seconds from runs)
"""


class JudgedCrawl:
    """A crawl file under some judging options: the stored ones, with any that `settings` gives on top."""

    def __init__(self, path: Path, settings: Settings, *, copy: Path | None = None) -> None:
        """`copy` is a snapshot of the file, to be read in its place."""
        self.path = path
        # A crawl that ends while it is being copied must not look killed.
        was_running = files.is_running(path)
        self.db = reader.connect(copy or path)
        self._on_close: list[Callable[[], object]] = []
        self._closer = weakref.finalize(self, _close, self.db, self._on_close)
        try:
            with reader.translated(path):
                self.facts = reader.facts(self.db)
                self.state = read_state(self.db, path, was_running=was_running)
                self.display = Display(self.facts)
                self.settings = overlay(self.facts.settings, settings)
                if self._accepts_differently(settings):
                    reader.judge(self.db, settings.accept)
                has_baseline = self._read_baseline()
        except BaseException:
            self.close()
            raise
        self._selection = Selection(self.db, self.settings.show, self.settings.fail_on, has_baseline)

    def close(self) -> None:
        self._closer()

    def on_close(self, callback: Callable[[], object]) -> None:
        """Have it called once the file is closed, whether by `close`, by the collector or at exit."""
        self._on_close.append(callback)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Crawl {self.path}>"

    @cached_property
    def totals(self) -> Totals:
        with reader.translated(self.path):
            failures = self._counts.failing + sum(1 for _ in failed_checks(self.db, self.settings))
        figures: dict[str, Any] = self._figures | {"failures": failures}
        return Totals(**{field.name: figures[field.name] for field in fields(Totals)})

    @cached_property
    def notes(self) -> list[str]:
        """What was left out, with its count and the option that would change it."""
        with reader.translated(self.path):
            notes = [
                *self.facts.notes,
                *left_out(self.db, self._figures, self.state, rendered=self.settings.render),
            ]
            if self.facts.folder is not None and self.facts.root and not self.facts.is_source:
                notes += above_base(self.db, self.facts.root)
        if self.settings.baseline and not self._selection.has_baseline:
            notes.append(f"the baseline {self.settings.baseline} is not here; name it with --baseline")
        if known := self._counts.known:
            notes.append(f"{counted(known, 'finding')} known from the baseline, so not failing the run")
        if hidden := self._counts.hidden:
            wider = ",".join(dict.fromkeys((*self.settings.show, *self.settings.fail_on)))
            notes.append(f"{counted(hidden, 'failure')} hidden by --show; use --show {wider}")
        return list(map(self.display.text, notes))

    @cached_property
    def run(self) -> dict[str, Any]:
        """The last run, with the seconds of all runs on this file."""
        with reader.translated(self.path):
            last = next(Table(_RUN, self.db.execute(_LAST_RUN)).dicts())
        judging = {
            key: value
            for key, value in stored(self.settings).items()
            if key in self.settings.given and OPTIONS[key].group == "Judging"
        }
        return {**last, "state": self.state.name, "settings": self.facts.settings | judging}

    @property
    def exit_code(self) -> int:
        return int(self.totals.failures > 0 or self.fails_strict or self.state.is_cut_short)

    @property
    def fails_strict(self) -> bool:
        return self.settings.strict and not self.totals.complete

    def findings(self, show: str | Sequence[str] | None = None) -> Iterator[Finding]:
        """The entries of the report, worst first, with failed assertions and fixtures among them.

        `show` takes the place of that option: `findings("redirect")`.
        """
        selection = self._selection
        if show is not None:
            selection = replace(selection, show=make_settings({"show": show}).show)
        return self._with_checks(selection.shown())

    def failures(self) -> Iterator[Finding]:
        """What fails the run, whether --show lists it or not."""
        return self._with_checks(self._selection.failing())

    def occurrences(self, pages: Sequence[Pattern] = ()) -> Iterator[Occurrence]:
        """Every place of every entry, page by page: on all pages, or on those that match a pattern."""
        from linkdb.report.occurrences import occurrences

        return occurrences(self._selection, failed_checks(self.db, self.settings), pages)

    @cached_property
    def _figures(self) -> dict[str, Any]:
        with reader.translated(self.path):
            return read_figures(self.db)

    @cached_property
    def _counts(self) -> Counts:
        with reader.translated(self.path):
            return self._selection.counts()

    def _with_checks(self, links: Iterator[Finding]) -> Iterator[Finding]:
        with reader.translated(self.path):
            checks = failed_checks(self.db, self.settings)
            yield from heapq.merge(links, checks, key=lambda finding: not finding.fails)

    def _accepts_differently(self, settings: Settings) -> bool:
        if "accept" not in settings.given:
            return False
        # Two predicates may be stored under one name, so the stored verdicts say nothing of this one.
        has_code = any(callable(rule.pattern) for rule in settings.accept)
        return has_code or stored(settings)["accept"] != self.facts.settings.get("accept")

    def _read_baseline(self) -> bool:
        """A stored baseline need not have travelled with the file; one that is named now must be there."""
        baseline = self.settings.baseline
        if baseline is None or not ("baseline" in self.settings.given or Path(baseline).exists()):
            return False
        from linkdb.report.baseline import known_findings

        schema.check(Path(baseline), option="--baseline")
        known_findings(self.db, Path(baseline))
        return True


def _close(db: sqlite3.Connection, callbacks: Sequence[Callable[[], object]]) -> None:
    db.close()
    for callback in callbacks:
        callback()
