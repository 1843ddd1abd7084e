"""The findings of the JSON report, one to a line."""

from typing import TextIO

from linkdb.report.reports.json import encode_finding
from linkdb.report.results import Crawl


def write(crawl: Crawl, out: TextIO) -> None:
    out.writelines(encode_finding(finding) + "\n" for finding in crawl.findings())
