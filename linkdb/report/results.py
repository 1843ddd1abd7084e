"""A stored crawl, opened to be asked questions. Nothing here changes the file or uses the network."""

import io
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from linkdb.errors import LinkdbError, describe
from linkdb.patterns import Pattern
from linkdb.report import formats
from linkdb.report.judged import JudgedCrawl
from linkdb.settings import plugins
from linkdb.store import reader

if TYPE_CHECKING:
    from linkdb.fix.repairs import Repairs
    from linkdb.report.audit import Check
    from linkdb.report.diff import Diff

Reporter = Callable[["Crawl"], str]


class Crawl(JudgedCrawl):
    """A crawl file's totals, notes and findings, with the queries, diffs and reports that it can give."""

    def query(
        self, name_or_sql: str, params: Mapping[str, object] | Sequence[object] | None = None
    ) -> list[dict[str, Any]]:
        """The rows of a canned query, or of any SQL that only reads."""
        from linkdb.report.listings import query

        return list(query(self.db, name_or_sql, params).dicts())

    def audit(self, examples: int = 3) -> "list[Check]":
        """The result of every audit check, worst first."""
        from linkdb.report.audit import run_checks

        return run_checks(self.db, examples)

    def diff(self, old: "Crawl | str | os.PathLike[str]", links: bool = False) -> "Diff":
        """What has changed since an earlier crawl."""
        from linkdb.report.diff import compare

        return compare(old.path if isinstance(old, Crawl) else Path(old), self.path, links=links)

    def repairs(self, within: str | os.PathLike[str] | None = None) -> "Repairs":
        """What `linkdb fix` would do: `.sure`, `.rest`, `.diff()` and `.write()`."""
        from linkdb.fix.repairs import Repairs

        with reader.translated(self.path):
            return Repairs(self.db, within)

    def redirect_rules(self, format: str) -> str:
        """Rules for the pages that moved since the baseline, or else since the previous crawl.

        The format is netlify, nginx, apache or csv.
        """
        from linkdb.fix.rules import find_rules, write_rules
        from linkdb.report.diff import previous

        try:
            earlier = Path(self.settings.baseline) if self.settings.baseline else previous(self.path)
        except LinkdbError:
            raise LinkdbError("there is no earlier crawl of this site: name one with --baseline") from None
        with closing(reader.connect(earlier)) as old, reader.translated(self.path):
            return write_rules(find_rules(old, self.db), format)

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
                formats.write_by_page(self, [pages] if isinstance(pages, str) else pages, name, out)
            else:
                formats.write_report(self, name, out)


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
            raise LinkdbError(f"the reporter {reporter} failed: {describe(error)}") from error
    if not isinstance(text, str):
        raise LinkdbError(f"a reporter must return text, not {type(text).__name__}")
    return text
