"""Whole crawls of sites with the oddities that users of other link checkers have met."""

from pathlib import Path

import pytest

import linkdb

BASE = "https://site.invalid/"


class Result:
    """A crawl, with URLs on its own site written as paths."""

    def __init__(self, crawl, origin):
        self.query = crawl.query
        self.verdicts = {}
        for link in crawl.query("select distinct url, fragment, verdict, reason from links"):
            address = link["url"].removeprefix(origin) + (f"#{link['fragment']}" if link["fragment"] else "")
            self.verdicts[address] = " ".join(filter(None, (link["verdict"], link["reason"])))
        self.pages = {row["url"].removeprefix(origin) for row in crawl.query("select url from pages")}
        self.unread = {
            row["url"].removeprefix(origin): row["reason"]
            for row in crawl.query("select * from skips where stage = 'read'")
        }


@pytest.fixture
def crawl():
    """Crawls a server or a folder. A server's neighbours on loopback count as other sites."""
    crawls = []

    def run(site, **options):
        is_folder = isinstance(site, str)
        options = {"workers": 0, "retries": 0, "allow_private": True, "external": not is_folder} | options
        crawls.append(linkdb.crawl(site if is_folder else site.url, db=f"{len(crawls)}.db", **options))
        return Result(crawls[-1], BASE.removesuffix("/") if is_folder else site.origin)

    yield run
    for done in crawls:
        done.close()


@pytest.fixture
def write():
    def files(contents):
        for name, text in contents.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return files
