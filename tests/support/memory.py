"""A web held in memory, behind the fetcher seam, so that crawls need no socket and waits no real time."""

import inspect
import sqlite3
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import trio
import trio.testing

import linkdb
from linkdb import urls

SITE = "https://site.test"
HOME = SITE + "/"
OTHER = "https://other.test"

PUBLIC = (
    *("links", "urls", "findings", "pages", "hops", "anchors", "meta", "robots", "robots_decisions"),
    *("skips", "assertions", "task_results", "totals", "headers", "extracts"),
)
_TIMES = ("response_ms", "checked_at", "failing_since", "failed_crawls")
PROBE = "linkdb-no-such-page"


def reply(status=200, body="", content_type="text/html; charset=utf-8", **headers):
    """A route. `Retry_After=1` adds a header; a value of None leaves one out."""
    fields = {"Content_Type": content_type} | headers
    pairs = [(name.replace("_", "-"), str(value)) for name, value in fields.items() if value is not None]
    return lambda _: linkdb.Response(status, pairs, body.encode() if isinstance(body, str) else body)


def to(location, status=301, **headers):
    return reply(status, Location=location, **headers)


def text(body):
    return reply(body=body, content_type="text/plain")


def sitemap(*locations, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc>{absolute(each)}</loc></{inner}>" for each in locations)
    return reply(body=f"<{outer}>{entries}</{outer}>", content_type="application/xml")


def fails(reason):
    def route(_):
        raise linkdb.FetchError(reason, f"staged {reason}")

    return route


def after(seconds, route):
    async def late(_):
        await trio.sleep(seconds)
        return route

    return late


def in_turn(*routes):
    """Each route answers once, and the last from then on."""
    left = list(routes)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def absolute(url):
    return SITE + url if url.startswith("/") else url


class Seen(NamedTuple):
    method: str
    url: str
    headers: dict
    at: float
    request: linkdb.Request


class Web:
    """Routes are keyed by URL, or by a path on SITE. Each is HTML, or a function of `Seen` that gives a route
    or a response. "*" takes every other URL but robots.txt.

    The made-up addresses that test for soft 404s go to `probes` in place of `seen`. Only "**" takes them too.
    """

    def __init__(self, routes=()):
        self.routes = {}
        self.serve(dict(routes))
        self.seen, self.probes = [], []
        self.closed = 0
        self.peaks = Counter()
        """The most requests at once, by origin, and under "all"."""
        self._open = Counter()

    def serve(self, routes):
        self.routes.update({absolute(url): route for url, route in routes.items()})

    async def fetch(self, request):
        headers = {name.lower(): value for name, value in request.headers}
        seen = Seen(request.method, request.url, headers, trio.current_time(), request)
        if PROBE in seen.url:
            self.probes.append(seen)
            if "**" not in self.routes:
                return reply(404)(seen)
        else:
            self.seen.append(seen)
        keys = (urls.origin(request.url), "all")
        self._open.update(keys)
        self.peaks |= self._open
        try:
            await trio.lowlevel.checkpoint()
            return await self.respond(seen)
        finally:
            self._open.subtract(keys)

    async def respond(self, seen):
        others = self.routes.get("*", self.routes.get("**", reply(404)))
        fallback = reply(404) if seen.url.endswith("/robots.txt") else others
        if PROBE in seen.url:
            fallback = self.routes["**"]
        result = self.routes.get(seen.url, fallback)
        while not isinstance(result, linkdb.Response):
            result = reply(body=result) if isinstance(result, str) else result(seen)
            if inspect.isawaitable(result):
                result = await result
        return result

    async def aclose(self):
        self.closed += 1

    def requests(self, url):
        return [seen for seen in self.seen if seen.url == absolute(url)]

    def asked(self, url):
        return [seen.method for seen in self.requests(url)]

    def paths(self):
        """All that was asked for but robots.txt, with SITE left out."""
        return {seen.url.removeprefix(SITE) for seen in self.seen if not seen.url.endswith("/robots.txt")}

    def crawl(self, *targets, cancel_after=None, db="crawl.db", **options):
        """Crawl HOME, or the targets, on a virtual clock. `targets=[]` gives none. `seen` starts empty."""
        self.seen.clear()
        self.probes.clear()
        if "targets" in options:
            del options["targets"]
        else:
            targets = [absolute(target) for target in targets or [HOME]]

        async def run():
            with trio.move_on_after(float("inf") if cancel_after is None else cancel_after):
                (await linkdb.acrawl(*targets, fetcher=self, db=db, **options)).close()

        trio.run(run, clock=trio.testing.MockClock(autojump_threshold=0))
        return Stored(db)


class Stored:
    """A crawl file as plain sqlite3 sees it, with one origin left out of its text."""

    def __init__(self, path="crawl.db", origin=SITE):
        self.path, self._origin = path, origin

    def rows(self, sql, *values):
        with closing(sqlite3.connect(f"file:{self.path}?mode=ro", uri=True)) as db:
            return [tuple(map(self._short, row)) for row in db.execute(sql, values)]

    def _short(self, value):
        return value.removeprefix(self._origin) if isinstance(value, str) else value

    def column(self, sql, *values):
        return [row[0] for row in self.rows(sql, *values)]

    def url(self, url, columns="verdict, reason"):
        (row,) = self.rows(f"select {columns} from urls where url in (?1, ?2 || ?1)", url, self._origin)
        return row

    @property
    def pages(self):
        return set(self.column("select url from pages"))

    @property
    def findings(self):
        rows = self.rows("select url || coalesce('#' || fragment, ''), verdict, reason from findings")
        return {url: (verdict, reason) for url, verdict, reason in rows}

    @property
    def skips(self):
        return dict(self.rows("select url, reason from skips"))

    @property
    def complete(self):
        return bool(self.column("select complete from totals")[0])

    @property
    def stops(self):
        return self.column("select stop_reason from runs order by rowid")

    def everything(self):
        """Each row of each public name, times aside."""
        found = {}
        for name in PUBLIC:
            columns = [
                c for c in self.column("select name from pragma_table_info(?)", name) if c not in _TIMES
            ]
            found[name] = sorted(self.rows(f"select {', '.join(columns)} from {name}"), key=repr)
        return found
