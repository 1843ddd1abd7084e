"""What `why` tells: one URL's story, as lines that fit both a table and plain text."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from linkdb import urls
from linkdb.reasons import REASONS
from linkdb.report.canned import sql
from linkdb.report.lookup import Meant, near
from linkdb.report.running import run
from linkdb.store.reader import Facts

Record = Mapping[str, Any]


class Line(NamedTuple):
    topic: str
    """`verdict`, `near`, `read`, `robots`, `hop`, `fragment`, `path` or `link`."""
    url: str
    line: int | None
    detail: str


def story(db: sqlite3.Connection, facts: Facts, meant: Meant) -> Iterator[Line]:
    """The links to the URL come last, and are streamed."""
    url = meant.url
    whole = f"{url}#{meant.fragment}" if meant.fragment else url
    if not meant.seen:
        yield Line("verdict", whole, None, "never seen: no page that the crawl read links to it")
        yield from (Line("near", other, None, "") for other in near(db, url))
        return
    known = _first(db, sql("commands/why-url"), url=url)
    addresses = _addresses(db, url, known["file"] if known and not known["hop_count"] else None)
    yield Line("verdict", whole, None, _verdict(db, known, meant) if known else _as_hop(db, url))
    yield from _reading(db, known["final_url"] or url if known else url, known["file"] if known else None)
    yield from _robots(db, url)
    yield from _hops(db, url if known or not addresses else addresses[0]["url"])
    if not meant.fragment:
        yield from _fragments(db, url)
    yield from _click_path(db, facts, url)
    yield from _links(db, meant, addresses)


def _records(db: sqlite3.Connection, statement: str, **parameters: object) -> Iterator[Record]:
    table = run(db, statement, parameters)
    return (dict(zip(table.columns, row, strict=True)) for row in table.rows)


def _first(db: sqlite3.Connection, statement: str, **parameters: object) -> Record | None:
    return next(_records(db, statement, **parameters), None)


def _addresses(db: sqlite3.Connection, url: str, file: str | None = None) -> list[Record]:
    return list(_records(db, sql("commands/why-addresses"), url=url, file=file))


def _explained(verdict: str, reason: str, detail: str | None = None) -> str:
    about = REASONS[reason]
    advice = f"; {about.advice}" if about.advice and verdict != "broken" else ""
    return f"{verdict} ({reason}): {about.meaning}{f' ({detail})' if detail else ''}{advice}"


def _own_verdict(known: Record) -> str:
    """Fragments aside."""
    facts = [
        known["status"] and f"status {known['status']}",
        known["hop_count"] and f"at {known['final_url']}",
        known["detail"],
    ]
    detail = ", ".join(filter(None, facts))
    if known["reason"]:
        return _explained(known["verdict"], known["reason"], detail)
    if known["status"] and known["status"] < 300 and not known["detail"]:
        return f"ok: it answered ({', '.join(filter(None, [detail, known['content_type']]))})"
    return f"ok: --accept forgives it ({detail or 'no status'})"


def _verdict(db: sqlite3.Connection, known: Record, meant: Meant) -> str:
    own = _own_verdict(known)
    if not meant.fragment or known["verdict"] not in ("ok", "redirect"):
        return own
    link = next(_links_to(db, meant, [meant.url]), None)
    if link is None:
        return f"{own}; no link has this fragment{_anchor(db, known['final_url'], meant.fragment)}"
    return own if link["reason"] in (None, known["reason"]) else _explained(link["verdict"], link["reason"])


def _anchor(db: sqlite3.Connection, page: str, fragment: str) -> str:
    statement = (
        "select exists (select 1 from anchors where page = :page and name in (:name, :decoded)) as found"
    )
    found = _first(
        db, f"{statement} from pages where url = :page", page=page, name=fragment, decoded=unquote(fragment)
    )
    return "" if found is None else f", and the page has {'that' if found['found'] else 'no such'} anchor"


def _as_hop(db: sqlite3.Connection, url: str) -> str:
    """A URL that nothing links to has no verdict but that of a chain which passes it."""
    statement = "select urls.* from hops cross join urls using (url) where hop_url = :url order by url"
    start = next(_records(db, statement, url=url))
    return f"reached only by a redirect from {start['url']}, which is {_own_verdict(start)}"


def _reading(db: sqlite3.Connection, url: str, file: str | None) -> Iterator[Line]:
    if page := _first(db, "select * from pages where url = :url or file = :file", url=url, file=file):
        title = f', titled "{page["title"]}"' if page["title"] else ""
        shell = "; it had scripts and no content (see --render)" if page["needs_scripts"] else ""
        yield Line("read", page["url"], None, f"read for links{title}{shell}")
    elif skip := _first(db, "select * from skips where url = :url and stage = 'read'", url=url):
        yield Line("read", url, None, _explained("not read for links", skip["reason"], skip["detail"]))


def _robots(db: sqlite3.Connection, url: str) -> Iterator[Line]:
    if decision := _first(db, "select allowed from robots_decisions where url = :url", url=url):
        file = _first(db, "select * from robots where origin = :origin", origin=urls.origin(url))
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
    for hop in _records(db, "select hop_url, status from hops where url = :url order by step", url=url):
        yield Line("hop", hop["hop_url"], None, str(hop["status"] or "idk"))


def _fragments(db: sqlite3.Connection, url: str) -> Iterator[Line]:
    statement = "select * from findings where url = :url and fragment is not null order by fragment"
    for found in _records(db, statement, url=url):
        yield Line("fragment", f"{url}#{found['fragment']}", None, f"{found['verdict']} ({found['reason']})")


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
        statement = "select line, text, tag from links where url = :url and page = :page order by line, col"
        link = next(_records(db, statement, url=way["url"], page=way["first_page"]))
        visited.add(way["first_page"])
        steps.append(Line("path", way["first_page"], link["line"], _link(link, way)))
    return steps[::-1]


def _start(db: sqlite3.Connection, facts: Facts, url: str, addresses: list[Record]) -> str | None:
    """What makes it a start page, if anything does."""
    for address in addresses:
        if address["is_target"] or address["in_sitemap"]:
            name = "target" if address["is_target"] else "sitemap entry"
            return f"a {name}" if address["url"] == url else f"where the {name} {address['url']} leads"
    if _first(db, "select 1 from pages where url = :url and depth = 0", url=url):
        return "a file of the folder" if facts.folder else "a start page"
    return None


def _links(db: sqlite3.Connection, meant: Meant, addresses: list[Record]) -> Iterator[Line]:
    by_url = {address["url"]: address for address in addresses}
    for link in _links_to(db, meant, list(by_url)):
        to = f" (#{link['fragment']})" if link["fragment"] and not meant.fragment else ""
        yield Line("link", link["page"], link["line"], _link(link, by_url[link["url"]]) + to)


def _links_to(db: sqlite3.Connection, meant: Meant, addresses: list[str]) -> Iterator[Record]:
    """In one statement, since each reads every link of a crawl that is still running."""
    statement = sql("commands/why-links")
    return _records(db, statement, urls=json.dumps(addresses), page=meant.url, fragment=meant.fragment)


def _link(link: Record, address: Record) -> str:
    text = f'"{link["text"]}"' if link["text"] else f"<{link['tag']}>" if link["tag"] else "in CSS"
    return f"{text} by way of {address['url']}" if address["relation"] else text
