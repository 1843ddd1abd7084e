"""How URLs are shown.

A folder with no known base URL, and the files that `check` reads, are crawled under a made-up host in the
reserved domain `.invalid` (RFC 6761). Nobody can open such a URL, so reports show a path in its place.
"""

import posixpath
import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from linkdb import urls
from linkdb.report.finding import Finding, Hop, Place
from linkdb.report.table import Table
from linkdb.store.reader import Facts

_MAY_HOLD_URLS = ("url", "final_url", "first_page", "detail", "suggestion")
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)


class Display:
    def __init__(self, facts: Facts, *, for_programs: bool = False) -> None:
        """With `for_programs`, a folder keeps its made-up URLs, to match those of the crawl file."""
        base = facts.root or next(iter(facts.targets), "")
        is_source = facts.is_source
        hidden = is_source or (facts.folder and _is_made_up(base) and not for_programs)
        self._prefix = (base if is_source else f"{urls.origin(base)}/") if hidden else None
        self._tree = (facts.folder or ".").replace("\\", "/") if is_source else None
        self._for_programs = for_programs
        self._in_text = re.compile(re.escape(self._prefix or "") + r"\S*")

    def url(self, url: str) -> str:
        """A made-up URL as a path: `/guide/` in a built folder, `docs/guide.md` among source files."""
        if self._prefix is None or not url.startswith(self._prefix):
            return url
        rest = url.removeprefix(self._prefix)
        if self._tree is None:
            return "/" + readable(rest)
        path, hash_sign, fragment = rest.partition("#")
        file = posixpath.normpath(posixpath.join(self._tree, unquote(path).lstrip("/")))
        return file + "/" * path.endswith("/") + hash_sign + readable(fragment)

    def text(self, text: str) -> str:
        """The text, with each made-up URL in it as a path."""
        if self._prefix is None or self._prefix not in text:
            return text
        return self._in_text.sub(lambda found: self.url(found[0]), text)

    def finding(self, finding: Finding) -> Finding:
        if self._prefix is None:
            return finding
        fields: dict[str, Any] = {
            name: self.text(value) for name in _MAY_HOLD_URLS if (value := getattr(finding, name))
        }
        if self._tree and not self._for_programs and finding.is_internal and finding.status == 404:
            fields |= {"status": None, "detail": fields.get("detail", "there is no such file")}
        return replace(
            finding,
            **fields,
            alternatives=tuple(map(self.url, finding.alternatives)),
            hops=tuple(Hop(self.url(url), status, to and self.url(to)) for url, status, to in finding.hops),
            found_on=tuple(map(self.place, finding.found_on)),
        )

    def place(self, place: Place) -> Place:
        return place if self._prefix is None else place._replace(page=self.url(place.page))

    def table(self, table: Table) -> Table:
        if self._prefix is None:
            return table
        rows = ([self.text(cell) if type(cell) is str else cell for cell in row] for row in table.rows)
        return Table(table.columns, rows)

    def can_open(self, url: str) -> bool:
        """Whether a page may link to it: not `javascript:`, and not a made-up URL."""
        return url.startswith(urls.WEB) and not _is_made_up(url) and self.url(url) == url


def readable(url: str) -> str:
    """`caf%C3%A9` as `café`, which a browser takes for the same URL. Invisible characters stay escaped."""
    return _NON_ASCII_ESCAPES.sub(_decoded, url) if "%" in url else url


def _decoded(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0])
    return text if text.isprintable() and "\ufffd" not in text else escapes[0]


def _is_made_up(url: str) -> bool:
    return urls.site(url).endswith(".invalid")
