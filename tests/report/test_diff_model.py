"""The diff of a random site and its random edits, against a model made of sets."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

import linkdb
from linkdb.report.diff import compare
from tests.support.web import moved, page

PATHS = ["/", "/a", "/b", "/c", "/d"]
ALIASES = ["/r", "/s"]


class Page(NamedTuple):
    description: str
    anchors: frozenset
    links: frozenset


links = st.tuples(st.sampled_from(PATHS + ALIASES), st.sampled_from([None, None, "x", "y"]))
pages = st.builds(
    Page,
    st.sampled_from("PQ"),
    st.frozensets(st.sampled_from("xy")),
    st.frozensets(links, min_size=1, max_size=5),
)
routes = {path: pages if path == "/" else st.one_of(pages, pages, st.none()) for path in PATHS}
routes |= {path: st.one_of(st.sampled_from(PATHS), pages, st.none()) for path in ALIASES}
"""A route is a page, the path that it redirects to, or None for a 404."""
sites, edits = st.fixed_dictionaries(routes), st.fixed_dictionaries({}, optional=routes)


class Model:
    def __init__(self, site):
        self.site, self.asked, self.pages = site, set(), {}
        self._visit("/")
        self.links = {(path, *link) for path, one in self.pages.items() for link in one.links}
        self.broken = set()
        for _, url, fragment in self.links:
            end = site[self.redirect(url) or url]
            if end is None:
                self.broken.add((url, None))
            elif fragment and fragment not in end.anchors:
                self.broken.add((url, fragment))

    def redirect(self, path):
        return self.site[path] if isinstance(self.site[path], str) else None

    def is_broken(self, url, fragment):
        linked = any(link[1:] == (url, fragment) for link in self.links)
        return (url, fragment) in self.broken or (linked and (url, None) in self.broken)

    def had_broken(self, finding, other):
        """Whether each link behind a finding of the other model is broken in this one."""
        links = {link[1:] for link in other.links if link[1] == finding[0] and finding[1] in (None, link[2])}
        mine = {link[1:] for link in self.links}
        return finding in self.broken or all(link in mine and self.is_broken(*link) for link in links)

    def _visit(self, path):
        if path not in self.asked:
            self.asked.add(path)
            if self.redirect(path):
                self._visit(self.site[path])
            elif self.site[path]:
                self.pages[path] = self.site[path]
                for url, _ in self.site[path].links:
                    self._visit(url)


def expected(old, new):
    both = old.pages.keys() & new.pages.keys()
    still = {one for one in new.broken if old.had_broken(one, new)}
    # An old finding needs no row of its own if the rows above cover each of its links.
    lapsed = [
        (url, fragment)
        for url, fragment in old.broken - new.broken
        if not new.had_broken((url, fragment), old) or (fragment and (url, None) not in still)
    ]
    kinds = {
        "newly-broken": new.broken - still,
        "still-broken": [*still, *(one for one in lapsed if new.is_broken(*one))],
        "fixed": [one for one in lapsed if not new.is_broken(*one)],
        "page-added": [(path, None) for path in new.pages.keys() - both],
        "page-removed": [(path, None) for path in old.pages.keys() - both],
        "anchor-removed": [(p, name) for p in both for name in old.pages[p].anchors - new.pages[p].anchors],
        "redirect-changed": [(p, None) for p in old.asked & new.asked if old.redirect(p) != new.redirect(p)],
        "meta-changed": [(p, None) for p in both if old.pages[p].description != new.pages[p].description],
        "link-added": [link[1:] for link in new.links - old.links],
        "link-removed": [link[1:] for link in old.links - new.links],
    }
    return sorted((kind, url, fragment or "") for kind, found in kinds.items() for url, fragment in found)


def served(route):
    if isinstance(route, str):
        return moved(route)
    hrefs = sorted(f"{url}#{fragment}" if fragment else url for url, fragment in route.links)
    anchors = "".join(f"<p id={name}>" for name in sorted(route.anchors))
    return page(*hrefs, extra=f"{anchors}<meta name=description content={route.description}>")


def observed(servers, old, new, **options):
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "old.db"), Path(folder, "new.db")
        for server, site, file, more in zip(servers, (old, new), files, ({}, options), strict=True):
            server.routes = {path: served(route) for path, route in site.items() if route}
            linkdb.crawl(server.url, db=str(file), workers=0, **more).close()
        changes = compare(*files, links=True).changes()
        return sorted((one.change, "/" + one.url.split("/")[3], one.fragment or "") for one in changes)


def test_the_diff_equals_the_models(serve):
    servers = serve(), serve()

    @settings(max_examples=30)
    @given(sites, edits)
    def check(site, edited):
        assert observed(servers, site, site | edited) == expected(Model(site), Model(site | edited))

    check()


def test_a_cap_never_makes_up_a_removal(serve):
    servers = serve(), serve()

    @settings(max_examples=12)
    @given(sites, edits, st.sampled_from([{"max_pages": 2}, {"max_depth": 1}, {"max_links": 3}]))
    def check(site, edited, cap):
        removals = {
            row for row in observed(servers, site, site | edited, **cap) if row[0].endswith("-removed")
        }
        assert removals <= set(expected(Model(site), Model(site | edited)))

    check()
