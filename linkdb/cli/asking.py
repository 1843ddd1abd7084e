"""What the commands that ask questions of a crawl share: getting hold of it."""

import logging
from typing import TYPE_CHECKING

from linkdb.cli.options import Options, open_crawl, run_crawl

if TYPE_CHECKING:
    from linkdb.report.results import Crawl


def crawl_to_ask(options: Options, *, crawl_profiles: bool = False) -> "Crawl":
    """The crawl in `--db`, or with `crawl_profiles` a fresh one if a profile was named."""
    crawl = run_crawl(options) if crawl_profiles and options.profiles else open_crawl(options)
    if not crawl.facts.finished:
        logging.getLogger("linkdb").info(
            "note: the crawl in %s has not finished, so this covers only part of the site", options.db
        )
    return crawl
