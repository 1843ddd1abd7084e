"""Random sites for Hypothesis, and a plain model of what crawling one should find."""

from collections import Counter
from dataclasses import dataclass, field, replace

import trio
from hypothesis import strategies as st

from tests.support.memory import OTHER, SITE, Web, fails, reply, to

SECTION = SITE + "/d/"
ADDRESSES = [
    *(SECTION + name for name in ("a", "b", "c", "e", "q?1", "q?2", "q?3")),
    *(SITE + "/out", SITE + "/s.css", OTHER + "/x", OTHER + "/y"),
    SECTION,
]
TAGS = {"a": '<a href="{}">t</a>', "img": '<img src="{}">', "link": '<link rel=stylesheet href="{}">'}


@dataclass(frozen=True)
class Node:
    kind: str
    links: tuple = ()
    """Of a page or sheet: the tag, URL and fragment of each."""
    anchors: tuple = ()
    status: int = 200
    location: str = ""
    cookie: bool = False
    """A redirect sets one. A page sends a visitor who has none back to itself, with one."""

    def __repr__(self):
        parts = [*map("".join, self.links), *self.anchors, self.location, "cookie" * self.cookie]
        return " ".join([self.kind, str(self.status), *filter(None, parts)]).replace(SITE, "")

    def _repr_pretty_(self, printer, _):
        printer.text(repr(self))


def nodes(*, cookies):
    address, fragment = st.sampled_from(ADDRESSES), st.sampled_from(["", "", "#m", "#n"])
    cookie = st.sampled_from([False, False, False, cookies])
    click = st.tuples(st.just("a"), address, fragment)
    load = st.tuples(st.sampled_from(["img", "link"]), address, st.just(""))
    links = st.lists(st.one_of(click, click.map(tuple), load), min_size=2, max_size=5).map(tuple)
    page = st.builds(Node, st.just("page"), links, st.sampled_from([(), ("m",), ("m", "n")]), cookie=cookie)
    kinds = {
        "page": page,
        "moved": st.builds(
            Node,
            st.just("moved"),
            status=st.sampled_from([301, 302]),
            location=st.tuples(address, fragment).map("".join),
            cookie=cookie,
        ),
        "sheet": st.builds(Node, st.just("sheet"), st.lists(load, max_size=2).map(tuple)),
        "other": st.sampled_from(
            [Node("file"), Node("dead"), *(Node("error", status=status) for status in (403, 404, 500))]
        ),
    }
    return page, st.sampled_from(["page"] * 4 + ["moved"] * 3 + ["sheet", "other"]).flatmap(kinds.get)


def sites(*, cookies=True):
    page, node = nodes(cookies=cookies)
    return st.fixed_dictionaries({url: page if url == SECTION else node for url in ADDRESSES})


def edits():
    return st.dictionaries(st.sampled_from(ADDRESSES[:-1]), nodes(cookies=True)[1], max_size=3)


def caps():
    some = {
        "max_depth": st.integers(0, 3),
        "max_pages": st.integers(1, 5),
        "max_links": st.integers(2, 9),
        "max_redirects": st.integers(1, 3),
        "mode": st.just("site"),
    }
    return st.lists(st.sampled_from(sorted(some)), max_size=2).flatmap(
        lambda names: st.fixed_dictionaries({name: some[name] for name in names})
    )


def paces():
    """The delays of successive answers, and how many may be awaited at once."""
    return st.tuples(
        st.lists(st.sampled_from([0.9, 0.05, 0.4, 1.7]), min_size=1, max_size=7), st.integers(1, 5)
    )


class RandomWeb(Web):
    def __init__(self, site, delays=(0,)):
        super().__init__({url: _route(url, node) for url, node in site.items()})
        self._delays = delays

    async def respond(self, seen):
        if len(self.seen) > 2:  # a stop before the first page would leave nothing to resume
            await trio.sleep(self._delays[len(self.seen) % len(self._delays)])
        return await super().respond(seen)


def _route(url, node):
    if node.kind == "moved":
        return to(node.location, node.status, Set_Cookie="k=1; Path=/" if node.cookie else None)
    if node.kind == "dead":
        return fails("connection")
    if node.kind == "sheet":
        rules = [
            f'@import "{href}";' if tag == "link" else f'p {{ background: url("{href}") }}'
            for tag, href, _ in sorted(node.links, reverse=True)
        ]
        body, kind = "\n".join(rules), "text/css"
    elif node.kind == "page":
        tags = [TAGS[tag].format(href + fragment) for tag, href, fragment in node.links]
        body, kind = (
            "\n".join([f"<title>{url}</title>", *tags, *(f"<p id={n}>" for n in node.anchors)]),
            "text/html",
        )
    else:
        return reply(node.status, content_type="image/png")
    tag = f'"{body.encode().hex()}"'

    def route(seen):
        if node.cookie and "cookie" not in seen.headers:
            return to(url, 302, Set_Cookie="k=1; Path=/")
        return reply(304) if seen.headers.get("if-none-match") == tag else reply(200, body, kind, ETag=tag)

    return route


@dataclass(frozen=True)
class Arrival:
    verdict: str
    reason: str | None
    final: str | None = None
    """Set if the chain ends in a success."""
    fragment: str | None = None


@dataclass
class Model:
    """A breadth-first walk, one request at a time, of a site with no cookies."""

    site: dict
    max_redirects: int = 10
    max_depth: int = 1000
    depths: dict = field(default_factory=dict)
    """Of each page and sheet that is read."""

    def __post_init__(self):
        level, depth = [("a", SECTION)], 0
        while level:
            arrivals = [(tag, self.follow(url).final) for tag, url in level]
            read = {
                url
                for tag, url in arrivals
                if url and url not in self.depths and self._reads(tag, url, depth)
            }
            self.depths.update(dict.fromkeys(read, depth))
            level, depth = [link[:2] for url in read for link in self.site[url].links], depth + 1

    def _reads(self, tag, url, depth):
        if self.site[url].kind == "sheet":
            return url.startswith(SITE) and tag == "link"
        return (
            self.site[url].kind == "page"
            and tag == "a"
            and url.startswith(SECTION)
            and depth <= self.max_depth
        )

    def follow(self, url):
        visited, statuses, fragment = [url], [], None
        while (node := self.site[url]).kind == "moved":
            url, _, given = node.location.partition("#")
            fragment = given or fragment
            statuses.append(node.status)
            if url in visited:
                return Arrival("broken", "redirect-loop")
            if len(statuses) > self.max_redirects:
                return Arrival("broken", "too-many-redirects")
            visited.append(url)
        if node.kind == "dead":
            return Arrival("unverified" if url.startswith(OTHER) else "broken", "connection")
        if node.kind == "error":
            if url.startswith(SITE) or node.status == 404:
                return Arrival("broken", "http-error")
            return Arrival("unverified", "unauthorized" if node.status == 403 else "http-error")
        if not statuses:
            return Arrival("ok", None, url)
        return Arrival("redirect", "temporary" if 302 in statuses else "permanent", url, fragment)

    def judge(self, tag, url, fragment):
        arrival = self.follow(url)
        sought, node = arrival.fragment or fragment, self.site.get(arrival.final)
        if tag != "a" and node and node.kind == "page" and arrival.final.startswith(SITE):
            return "broken", "wrong-type"
        if sought and node and node.kind == "page" and sought not in node.anchors:
            verdict = "broken" if arrival.final.startswith(SITE) else "unverified"
            arrival = replace(arrival, verdict=verdict, reason="missing-fragment")
        return arrival.verdict, arrival.reason

    def shares_an_overlong_chain(self):
        """Chains share answers, so the end of one that is too long may be read on behalf of another link."""
        linked = {url for page in self.depths for _, url, _ in self.site[page].links}
        overlong = {url for url in linked if self.follow(url).reason == "too-many-redirects"}
        unlimited = replace(self, max_redirects=len(self.site), depths={})
        ends = {unlimited.follow(url).final for url in overlong} - {None}
        return any(self.follow(url).final in ends for url in linked)

    def clicks(self):
        found, level, clicks = {}, {SECTION}, 0
        while level := {self.follow(url).final for url in level} & self.pages().keys() - found.keys():
            found |= dict.fromkeys(level, clicks)
            level = {url for page in level for tag, url, _ in self.site[page].links if tag == "a"}
            clicks += 1
        return found

    def pages(self):
        return {url: depth for url, depth in self.depths.items() if self.site[url].kind == "page"}

    def links(self):
        return Counter(
            (page, url, fragment[1:] or None, *self.judge(tag, url, fragment[1:]))
            for page in self.depths
            for tag, url, fragment in self.site[page].links
        )

    def first_pages(self):
        last_first = sorted(self.depths, key=lambda page: (self.depths[page], page), reverse=True)
        return {url: page for page in last_first for _, url, _ in self.site[page].links}


def without_clicks_on_sheets(site):
    """The model has no opinion on whether a style sheet is read when only an `a` leads to it."""
    model = Model(site)

    def kept(tag, url, _):
        final = model.follow(url).final
        return tag != "a" or final is None or site[final].kind != "sheet"

    return {
        url: replace(node, links=tuple(link for link in node.links if kept(*link)))
        for url, node in site.items()
    }
