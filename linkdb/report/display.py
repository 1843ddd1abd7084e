"""How URLs are shown.

A folder with no known base URL, and the files that `check` reads, are crawled under a made-up host in the
reserved domain `.invalid` (RFC 6761). Nobody can open such a URL, so reports show a path in its place.
"""

import os
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from linkdb import urls
from linkdb.report.finding import Finding, Hop, Place
from linkdb.report.table import Table
from linkdb.store.reader import Facts

_URL_FIELDS = ("url", "final_url", "first_page", "suggestion")
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)


class Display:
    def __init__(self, facts: Facts, *, for_programs: bool = False) -> None:
        """With `for_programs`, a folder keeps its made-up URLs, to match those of the crawl file."""
        base = facts.root or next(iter(facts.targets), "")
        self._prefix = None
        if facts.is_source:
            self._prefix = base
        elif facts.folder and _is_made_up(base) and not for_programs:
            self._prefix = f"{urls.origin(base)}/"
        self._source_root = facts.folder if facts.is_source else None
        self._hides_statuses = facts.is_source and not for_programs
        self._url_in_text = re.compile(re.escape(self._prefix or "") + r"\S*")

    def url(self, url: str) -> str:
        """A made-up URL as a path: `/guide/` in a built folder, `docs/guide.md` among source files."""
        if self._prefix is None or not url.startswith(self._prefix):
            return url
        rest = url.removeprefix(self._prefix)
        if self._source_root is None:
            return "/" + readable(rest)
        path, hash_sign, fragment = rest.partition("#")
        return _source_path(self._source_root, path) + hash_sign + readable(fragment)

    def text(self, text: str) -> str:
        """The text, with each made-up URL in it as a path."""
        if self._prefix is None or self._prefix not in text:
            return text
        return self._url_in_text.sub(lambda found: self.url(found[0]), text)

    def finding(self, finding: Finding) -> Finding:
        if self._prefix is None:
            return finding
        shown = {name: self.url(url) for name in _URL_FIELDS if (url := getattr(finding, name))}
        fields: dict[str, Any] = vars(finding) | shown
        fields["detail"] = finding.detail and self.text(finding.detail)
        fields["alternatives"] = tuple(map(self.url, finding.alternatives))
        fields["hops"] = tuple(
            Hop(self.url(url), status, to and self.url(to)) for url, status, to in finding.hops
        )
        fields["found_on"] = tuple(Place(self.url(place.page), *place[1:]) for place in finding.found_on)
        if self._hides_statuses and finding.is_internal:
            fields["status"] = None  # No server answered. The detail says what is wrong with the file.
        return Finding(**fields)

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


@lru_cache(1000)
def _source_path(root: str, url_path: str) -> str:
    """Relative to the current folder, unless `root` is absolute."""
    path = os.path.join(root, unquote(url_path).lstrip("/"))
    path = os.path.normpath(path) if os.path.isabs(path) else os.path.relpath(path)
    return path.replace(os.sep, "/") + ("/" if url_path.endswith("/") else "")


def _decoded(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0])
    return text if text.isprintable() and "\ufffd" not in text else escapes[0]


def _is_made_up(url: str) -> bool:
    return urls.site(url).endswith(".invalid")
