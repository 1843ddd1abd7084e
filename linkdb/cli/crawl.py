"""`linkdb crawl`."""

from linkdb.cli.options import CRAWL_KEYS, Options, run_crawl, with_options
from linkdb.cli.output import OutputsOption, ReportFormatOption
from linkdb.cli.report import choose_report_outputs, print_report


@with_options(*CRAWL_KEYS)
def command(options: Options, format: ReportFormatOption = None, output: OutputsOption = None) -> int:
    """Crawl URLs or a built folder, then print the report. Run it again to resume an unfinished crawl.

    A bare example.com means https. A PATTERN is a piece of the URL; with * in it, a glob over the whole URL
    (over the path, if it starts with /); after re:, a regular expression.

    Examples:
      linkdb crawl https://example.com/docs/
      linkdb crawl dist --base-url https://example.com/ --no-external
      linkdb crawl example.com --exclude '/archive/*' --accept 429 -o report.html
      linkdb crawl staging.example.com -H "Authorization: Bearer $TOKEN"
      linkdb crawl --sitemap https://example.com/sitemap.xml --no-recurse
    """
    outputs = choose_report_outputs(format, output)
    with run_crawl(options) as crawl:
        return print_report(crawl, outputs)
