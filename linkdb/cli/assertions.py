"""The command `assert`."""

import logging
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, keys_of, open_crawl, with_options
from linkdb.cli.output import FormatOption, OutputsOption, choose_outputs, print_tables
from linkdb.cli.parameters import Option
from linkdb.errors import LinkdbError
from linkdb.report import assertions
from linkdb.report.assertions import Result
from linkdb.report.finding import counted
from linkdb.report.table import Table
from linkdb.settings.fixtures import load_fixtures
from linkdb.store.meta import check_meta

if TYPE_CHECKING:
    from linkdb.report.results import Crawl

_FOR_READING = ("Requests", "workers", "browser")

_log = logging.getLogger("linkdb")


@with_options("db", "Assertions", *_FOR_READING)
def command(
    options: Options,
    true: Annotated[bool, Option("--true", help="List only the rows where it exists.")] = False,
    false: Annotated[bool, Option("--false", help="List only the rows where it does not.")] = False,
    format: FormatOption = None,
    output: OutputsOption = None,
) -> int:
    """Check every page against CSS selectors, and meta tags against fixtures. Exit 1 if a check fails.

    With no selector or fixture, list what the crawl recorded. For a selector that it did not record, the
    pages are read again, which is what the request options are for. With a profile, crawl first.

    Examples:
      linkdb assert --exists 'nav.main' --false
      linkdb assert --absent 'img:not([alt])' --true
      linkdb assert --fixtures 'seo/*.toml'
    """
    outputs = choose_outputs(format, output)
    exists, absent = options.get("exists", ()), options.get("absent", ())
    fixtures = load_fixtures(options.get("fixtures", ()))
    crawl = crawl_to_ask(options, crawl_profiles=True)
    try:
        if exists or absent or fixtures:
            checked = check_meta(crawl.db, fixtures)
        else:
            exists, absent = crawl.settings.exists, crawl.settings.absent
            checked = assertions.recorded_meta(crawl.db)
        if not (exists or absent or checked):
            raise LinkdbError("there is nothing to assert: give --exists, --absent or --fixtures")
        crawl = _with_recorded(crawl, [*exists, *absent], options)
        results = chain(
            assertions.selector_results(crawl.db, exists, absent), assertions.fixture_results(checked)
        )
        passed: Counter[bool] = Counter()
        hidden = None if true == false else false
        # Only a fixture has more to say than true or false, and only --absent finds an element to remove.
        columns = ["Selector", "Exists", "On page", *["Problem"] * bool(checked), *["Line"] * bool(absent)]
        rows = _rows(results, passed, hidden, columns)
        print_tables(Table(columns, rows), outputs, crawl.facts)
        deque(rows, maxlen=0)  # The exit code holds even if the reader of a pipe has left.
    finally:
        crawl.close()
    total = counted(passed.total(), "check")
    if passed[False] or crawl.state.is_cut_short:
        so_far = f" so far, and {crawl.state.words}" if crawl.state.is_cut_short else ""
        _log.info(f"{passed[False]:,} of {total} failed{so_far}")
        return 1
    _log.info(f"{total} passed")
    return 0


def _with_recorded(crawl: "Crawl", selectors: Sequence[str], options: Options) -> "Crawl":
    """The crawl, opened afresh if its pages had to be read again."""
    if selectors and not crawl.db.execute("select 1 from pages").fetchone():
        raise LinkdbError(f"the crawl in {options.db} has read no page to check: run crawl again")
    if selectors and (unread := assertions.unread_pages(crawl.db)):
        _log.info(
            "note: this leaves out %s that the crawl did not read: see linkdb report", counted(unread, "page")
        )
    if not (missing := assertions.unrecorded(crawl.db, selectors)):
        return crawl
    from linkdb.api import record_selectors

    _log.info("reading the pages again, since the crawl did not record %s", ", ".join(map(repr, missing)))
    crawl.close()
    record_selectors(
        options.db, missing, **{key: options[key] for key in keys_of(*_FOR_READING) if key in options}
    )
    return open_crawl(options)


def _rows(
    results: Iterable[Result], passed: Counter[bool], hidden: bool | None, columns: Sequence[str]
) -> Iterator[Sequence[object]]:
    for subject, exists, page, problem, line in results:
        passed[problem is None] += 1
        if exists is None or exists is not hidden:
            more = {"Problem": problem, "Line": line}
            yield (subject, "idk" if exists is None else exists, page, *(more[name] for name in columns[3:]))
