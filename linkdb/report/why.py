"""What `why` tells of one URL, as lines that fit a table, plain text and a web page."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from linkdb import urls
from linkdb.report import describe, why_verdict
from linkdb.report.canned import sql
from linkdb.report.finding import Place, address, counted
from linkdb.report.lookup import Meant, near
from linkdb.report.running import Record, first_record, records
from linkdb.report.why_verdict import explained
from linkdb.store.reader import Facts

HEADINGS = {
    "near": "Did you mean",
    "suggestion": "Did you mean",
    "hop": "Redirects",
    "fragment": "Links to these fragments have a problem",
    "path": "Click path",
    "link": "Linked from",
}
"""The topics whose lines make a list. Each of the others is one sentence."""


class Line(NamedTuple):
    topic: str
    """`verdict`, `history`, `read` or `robots`, or a key of `HEADINGS`."""
    url: str
    line: int | None
    detail: str
    file: str | None = None
    """The file to edit for a link on the page at `url`. If there is one, `line` is a line of it."""
    verdict: str | None = None


def story(db: sqlite3.Connection, facts: Facts, meant: Meant) -> Iterator[Line]:
    """The links to the URL come last, and are streamed."""
    url = meant.url
    if not meant.seen:
        yield Line("verdict", meant.address, None, "never seen: no page that the crawl read links to it")
        yield from (Line("near", other, None, "") for other in near(db, url))
        return
    known = first_record(db, sql("commands/why-url"), url=url, in_folder=bool(facts.folder))
    page = (known and known["final_url"]) or url
    addresses = _addresses(db, url, known["file"] if known and not known["hop_count"] else None)
    fragments = [] if meant.fragment else _faulty_fragments(db, addresses)
    verdict = (
        why_verdict.of_url(known) if known else why_verdict.of_hop(db, url, in_folder=bool(facts.folder))
    )
    if meant.fragment:
        verdict = why_verdict.of_fragment(db, verdict, url, page, meant.fragment)
    verdict = why_verdict.with_fragments(verdict, fragments)
    finding = first_record(db, sql("commands/why-finding"), url=url, fragment=meant.fragment)

    yield Line("verdict", meant.address, None, verdict.sentence, verdict=verdict.name)
    if finding:
        history = describe.history(finding["failing_since"], finding["failed_crawls"])
        yield from (Line("history", meant.address, None, sentence) for sentence in history)
    yield from _reading(db, page, known["file"] if known else None)
    yield from _robots(db, url)
    if finding:
        yield from _suggestions(finding)
    yield from _hops(db, url if known or not addresses else addresses[0]["url"])
    yield from map(_fragment, fragments)
    yield from _click_path(db, facts, url)
    yield from _links(db, meant, addresses)


def _addresses(db: sqlite3.Connection, url: str, file: str | None = None) -> list[Record]:
    return list(records(db, sql("commands/why-addresses"), url=url, file=file))


def _suggestions(finding: Record) -> Iterator[Line]:
    if finding["suggestion"]:
        yield Line("suggestion", finding["suggestion"], None, finding["suggestion_grounds"])
        for other in json.loads(finding["alternatives"] or "[]"):
            yield Line("suggestion", other, None, "")


def _reading(db: sqlite3.Connection, url: str, file: str | None) -> Iterator[Line]:
    if page := first_record(db, "select * from pages where url = :url or file = :file", url=url, file=file):
        title = f', titled "{page["title"]}"' if page["title"] else ""
        shell = "; it had scripts and no content (see --render)" if page["needs_scripts"] else ""
        yield Line("read", page["url"], None, f"read for links{title}{shell}")
    elif skip := first_record(db, "select * from skips where url = :url and stage = 'read'", url=url):
        yield Line("read", url, None, explained("not read for links", skip["reason"], skip["detail"]))


def _robots(db: sqlite3.Connection, url: str) -> Iterator[Line]:
    if decision := first_record(db, "select allowed from robots_decisions where url = :url", url=url):
        file = first_record(db, "select * from robots where origin = :origin", origin=urls.origin(url))
        said = ", ".join(
            filter(None, [file["outcome"], file["status"] and f"status {file['status']}", file["detail"]])
            if file
            else []
        )
        verdict = "allowed" if decision["allowed"] else "not allowed"
        yield Line(
            "robots", f"{urls.origin(url)}/robots.txt", None, f"{verdict} ({said})" if said else verdict
        )


def _hops(db: sqlite3.Connection, url: str) -> Iterator[Line]:
    for hop in records(db, "select hop_url, status from hops where url = :url order by step", url=url):
        yield Line("hop", hop["hop_url"], None, str(hop["status"] or "no status"))


def _faulty_fragments(db: sqlite3.Connection, addresses: list[Record]) -> list[Record]:
    statement = """
        select * from findings
        where url in (select value from json_each(:urls)) and fragment is not null
        order by fragment, url
    """
    return list(records(db, statement, urls=json.dumps([one["url"] for one in addresses])))


def _fragment(finding: Record) -> Line:
    detail = f"{finding['verdict']} ({finding['reason']}), in {counted(finding['times_found'], 'link')}"
    if suggestion := finding["suggestion"]:
        detail += f"; did you mean {suggestion}"
    return Line(
        "fragment", address(finding["url"], finding["fragment"]), None, detail, None, finding["verdict"]
    )


def _click_path(db: sqlite3.Connection, facts: Facts, url: str) -> list[Line]:
    """Walks back from the URL, always to the shallowest page that links to it and has not been on the way."""
    steps, visited = [Line("path", url, None, "")], {url}
    while True:
        here = steps[-1].url
        addresses = _addresses(db, here)
        if start := _start(db, facts, here, addresses):
            steps[-1] = steps[-1]._replace(detail=", ".join(filter(None, [start, steps[-1].detail])))
            break
        ways = [one for one in addresses if one["first_page"] and one["first_page"] not in visited]
        if not ways:
            break
        # A style sheet has no depth.
        way = min(ways, key=lambda one: (one["depth"] is None, one["depth"]))
        statement = "select * from links where url = :url and page = :page order by line, col"
        link = next(records(db, statement, url=way["url"], page=way["first_page"]))
        visited.add(way["first_page"])
        steps.append(_link("path", link, way))
    return steps[::-1]


def _start(db: sqlite3.Connection, facts: Facts, url: str, addresses: list[Record]) -> str | None:
    """What makes it a start page, if anything does."""
    for one in addresses:
        if one["is_target"] or one["in_sitemap"]:
            name = "target" if one["is_target"] else "sitemap entry"
            return f"a {name}" if one["url"] == url else f"where the {name} {one['url']} leads"
    if first_record(db, "select 1 from pages where url = :url and depth = 0", url=url):
        return "a file of the folder" if facts.folder else "a start page"
    return None


def _links(db: sqlite3.Connection, meant: Meant, addresses: list[Record]) -> Iterator[Line]:
    by_url = {one["url"]: one for one in addresses}
    wanted = {"urls": json.dumps(list(by_url)), "page": meant.url, "fragment": meant.fragment}
    for link in records(db, sql("commands/why-links"), **wanted):
        line = _link("link", link, by_url[link["url"]])
        to = f" (#{link['fragment']})" if link["fragment"] and not meant.fragment else ""
        yield line._replace(detail=line.detail + to, verdict=link["verdict"])


def _link(topic: str, link: Record, target: Record) -> Line:
    """`link` is a row of `links`, and `target` is the address that it names."""
    place = Place(*(link[name] for name in Place._fields))
    words = f'"{place.text}"' if place.text else f"<{link['tag']}>" if link["tag"] else "with no text"
    if target["relation"]:
        words += f" by way of {target['url']}"
    return Line(topic, place.page, place.line_to_edit, words, place.file_to_edit)
