"""`linkdb check`."""

import sys
from typing import Annotated

import linkdb
from linkdb.cli.options import CRAWL_KEYS, Options, progress_of, with_options
from linkdb.cli.output import OutputsOption, ReportFormatOption
from linkdb.cli.parameters import Argument
from linkdb.cli.report import choose_report_outputs, print_report
from linkdb.errors import LinkdbError

_FOR_SITES_ONLY = {
    *("targets", "mode", "sitemap", "urls", "base_url", "hosting", "clean_urls", "strip_param", "source"),
    *("scheme_squash", "max_depth", "max_variants", "cookie_file", "insecure"),
    *("render", "browser", "browser_sandbox", "restart", "recheck"),
}
# In a settings file that `crawl` shares, these are about the site and its crawl file.
_TYPED_ONLY = ("db", "baseline", "new_external", "exists", "absent", "fixtures", "extract", "tasks")


@with_options(*(key for key in CRAWL_KEYS if key not in _FOR_SITES_ONLY), typed_only=_TYPED_ONLY)
def command(
    options: Options,
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="FILE|FOLDER|GLOB|-", help="What to read. By default, the current folder."),
    ] = None,
    format: ReportFormatOption = None,
    output: OutputsOption = None,
) -> int:
    """Check the links in source files, then print the report. It leaves no file unless you give --db.

    It reads Markdown as GitHub shows it, MDX, notebooks and HTML, and the URLs in reStructuredText, other
    text and stdin (-). In a folder or a glob, it leaves out what git ignores.

    Examples:
      linkdb check
      linkdb check README.md 'docs/**/*.md' --no-external
      linkdb check --no-read '/vendor/*' --db crawl.db
      git log | linkdb check -
    """
    outputs = choose_report_outputs(format, output)
    stdin = _read_stdin() if inputs and "-" in inputs else None
    with progress_of(options) as on_progress:
        crawl = linkdb.check(*(inputs or ()), stdin=stdin, on_progress=on_progress, **options)
    with crawl:
        return print_report(crawl, outputs)


def _read_stdin() -> bytes:
    if sys.stdin is None:
        raise LinkdbError("- stands for stdin, which is closed")
    return sys.stdin.buffer.read()
