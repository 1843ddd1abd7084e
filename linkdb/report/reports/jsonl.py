"""The findings of the JSON report, one to a line."""

from typing import TextIO

from linkdb.report.judged import JudgedCrawl
from linkdb.report.reports.json import encode_findings


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    out.writelines(finding + "\n" for finding in encode_findings(crawl))
