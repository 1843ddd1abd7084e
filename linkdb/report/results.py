"""A stored crawl, opened to be asked questions. Nothing here changes the file or uses the network."""

import heapq
import io
import os
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern
from linkdb.report import formats
from linkdb.report.checks import failed_checks
from linkdb.report.finding import Finding, counted
from linkdb.report.selection import Counts, Selection
from linkdb.report.table import Table
from linkdb.report.totals import Totals, above_base, left_out, read_figures
from linkdb.settings import plugins
from linkdb.settings.options import OPTIONS, Settings, make_settings, overlay, stored
from linkdb.store import reader

if TYPE_CHECKING:
    from linkdb.report.diff import Diff

Reporter = Callable[["Crawl"], str]

_RUN = ("started_at", "ended_at", "stop_reason", "version", "seconds")
# Beside max(), SQLite takes bare columns from the row with the maximum.
_LAST_RUN = """
    select started_at, ended_at, stop_reason, version, round(seconds, 3)
    from (select max(id), started_at, ended_at, stop_reason, version, sum(seconds) as seconds from runs)
"""


class Crawl:
    """A crawl file under some judging options: the stored ones, with any that `settings` gives on top."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        self.db = reader.connect(path)
        self._closer = weakref.finalize(self, self.db.close)
        try:
            with reader.translated(path):
                self.facts = reader.facts(self.db)
                self.settings = overlay(self.facts.settings, settings)
                reader.judge(self.db, settings.accept if self._accepts_differently(settings) else None)
                has_baseline = self._read_baseline()
        except BaseException:
            self.close()
            raise
        self._selection = Selection(self.db, self.settings.show, self.settings.fail_on, has_baseline)

    def close(self) -> None:
        self._closer()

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
            notes = [*self.facts.notes, *left_out(self.db, self._figures, rendered=self.settings.render)]
            if self.facts.folder and self.facts.root:
                notes += above_base(self.db, self.facts.root)
        if self.settings.baseline and not self._selection.has_baseline:
            notes.append(f"the baseline {self.settings.baseline} is not here; name it with --baseline")
        if known := self._counts.known:
            notes.append(f"{counted(known, 'finding')} known from the baseline, so not failing the run")
        if hidden := self._counts.hidden:
            wider = ",".join(dict.fromkeys((*self.settings.show, *self.settings.fail_on)))
            notes.append(f"{counted(hidden, 'failure')} hidden by --show; use --show {wider}")
        return notes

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
        return {**last, "settings": self.facts.settings | judging}

    @property
    def exit_code(self) -> int:
        return int(self.totals.failures > 0 or self.fails_strict)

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

    def query(
        self, name_or_sql: str, params: Mapping[str, object] | Sequence[object] | None = None
    ) -> list[dict[str, Any]]:
        """The rows of a canned query, or of any SQL that only reads."""
        from linkdb.report.listings import query

        return list(query(self.db, name_or_sql, params).dicts())

    def diff(self, old: "Crawl | str | os.PathLike[str]", links: bool = False) -> "Diff":
        """What has changed since an earlier crawl."""
        from linkdb.report.diff import compare

        return compare(old.path if isinstance(old, Crawl) else Path(old), self.path, links=links)

    def report(
        self, format: str | Reporter = "text", *, by_page: bool = False, pages: Sequence[Pattern] = ()
    ) -> str:
        """The report in a format, or by a function of the crawl, which may be named as `module:attribute`.

        `by_page` gives the editor's view, and `pages` gives it for the pages that match.
        """
        if isinstance(format, str) and format in formats.FORMATS and formats.FORMATS[format].binary:
            raise LinkdbError(f"{format} is not text: write it with linkdb report -o FILE")
        out = io.StringIO()
        self.write_report(out, format, by_page=by_page, pages=pages)
        return out.getvalue()

    def write_report(
        self,
        out: TextIO,
        format: str | Reporter = "text",
        *,
        by_page: bool = False,
        pages: Sequence[Pattern] = (),
    ) -> None:
        """As `report`, but streamed."""
        if callable(format) or ":" in format:
            out.write(_run_reporter(format, self))
            return
        name = formats.check(format, formats.REPORT_FORMATS)
        with reader.translated(self.path):
            if by_page or pages:
                from linkdb.report.occurrences import occurrences

                patterns = [pages] if isinstance(pages, str) else pages
                listed = occurrences(self._selection, failed_checks(self.db, self.settings), patterns)
                formats.write_by_page(self, listed, name, out)
            else:
                formats.write_report(self, name, out)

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

        known_findings(self.db, Path(baseline))
        return True


def load_reporter(spec: str) -> Reporter:
    if not callable(reporter := plugins.load(spec)):
        raise LinkdbError(f"{spec} is not a function")
    return reporter


def _run_reporter(reporter: str | Reporter, crawl: Crawl) -> str:
    if callable(reporter):
        text = reporter(crawl)
    else:
        function = load_reporter(reporter)
        try:
            text = function(crawl)
        except Exception as error:
            raise LinkdbError(f"the reporter {reporter} failed: {plugins.describe(error)}") from error
    if not isinstance(text, str):
        raise LinkdbError(f"a reporter must return text, not {type(text).__name__}")
    return text
