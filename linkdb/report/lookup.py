"""Works out which URL a user means: one typed whole, a path under the target, or a file of the folder."""

import difflib
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from linkdb import urls
from linkdb.errors import LinkdbError
from linkdb.report import finding
from linkdb.report.canned import sql
from linkdb.report.contacts import refuse_unstored
from linkdb.report.running import select
from linkdb.store.reader import Facts

_SCHEME = re.compile(r"[a-z][a-z0-9+-]*:(?![0-9]+(?:/|$))", re.IGNORECASE)  # localhost:8000 has none
_SEEN = "select 1 from urls where url = :url union all select 1 from hops where hop_url = :url limit 1"
_NEAR = 5


class Meant(NamedTuple):
    url: str
    fragment: str | None
    seen: bool
    """Whether the crawl came across the URL."""

    @property
    def address(self) -> str:
        return finding.address(self.url, self.fragment)


def look_up(db: sqlite3.Connection, facts: Facts, typed: str) -> Meant:
    if not (typed := urls.without_credentials(typed.strip())):
        raise LinkdbError("name a URL, a path or a file")
    if _SCHEME.match(typed):
        refuse_unstored(db, typed, keep_contacts=bool(facts.settings.get("keep_contacts")))
    address, _, written = typed.partition("#")
    fragment = (urls.resolve("http://x/", f"#{written}") or "").partition("#")[2] or None
    readings = [url for url in _readings(facts, address) if url]
    # An invalid URL is stored as it was written.
    for url in [*readings, address]:
        if any(select(db, _SEEN, {"url": url})):
            return Meant(url, fragment, True)
    for url in readings:
        # The page of a/index.html is read as a/.
        folder, _, name = url.rpartition("/")
        if (
            facts.folder
            and name in ("index.html", "index.htm")
            and any(select(db, _SEEN, {"url": f"{folder}/"}))
        ):
            return Meant(f"{folder}/", fragment, True)
    return Meant(readings[0] if readings else address, fragment, False)


def near(db: sqlite3.Connection, url: str) -> list[str]:
    """URLs of the crawl that may have been meant, the likeliest first."""
    segment = url.partition("?")[0].rstrip("/").rpartition("/")[2].lower()
    known = [one for (one,) in select(db, sql("commands/why-near"), {"url": url, "segment": segment})]
    # URLs of one site are all alike in their first part.
    shared = len(urls.origin(url))

    def likeness(other: str) -> float:
        start = shared if urls.origin(other) == url[:shared] else 0
        return difflib.SequenceMatcher(None, url[start:][:300].lower(), other[start:][:300].lower()).ratio()

    ranked = sorted((-likeness(one), one) for one in known)
    return [one for score, one in ranked if -score >= 0.6 or segment in one.lower().split("/")][:_NEAR]


def _readings(facts: Facts, address: str) -> Iterator[str | None]:
    """What the text may stand for, the likeliest first."""
    if _SCHEME.match(address):
        yield urls.normalise(address)
        return
    if facts.folder and facts.targets:
        inside = os.path.relpath(os.path.abspath(address), os.path.abspath(facts.folder))
        if inside.split(os.sep)[0] != os.pardir:
            path = quote(inside.replace(os.sep, "/"), safe="/!$&'()*+,;=:@[]", errors="surrogateescape")
            yield urls.resolve(facts.targets[0], f"./{path}{'/' if address.endswith('/') else ''}")
    bases = facts.targets or [f"{scheme}{site}/" for site in facts.sites for scheme in urls.WEB[::-1]]
    as_hosts = [urls.normalise(scheme + address) for scheme in urls.WEB[::-1] if not address.startswith("/")]
    yield from (url for url in as_hosts if url and urls.site(url) in facts.sites)
    for base in [*filter(None, [facts.root]), *bases]:
        yield urls.resolve(base, address)
        yield urls.resolve(base, f"./{address.lstrip('/')}")
    yield from as_hosts
