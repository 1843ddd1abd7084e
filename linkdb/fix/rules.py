"""Redirect rules for the pages that moved between two crawls, in the syntax of each kind of server.

A path comes from a crawled site, so each writer escapes all that its syntax gives a meaning to.
"""

import csv
import io
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from linkdb import rebase, urls
from linkdb.errors import LinkdbError
from linkdb.fix import suggestion
from linkdb.fix.moves import changed_pages, moved_pages
from linkdb.store import reader, repairs

_REDIRECTS = "select 1 from urls where url = ? and verdict = 'redirect'"
_LINKED_DOCUMENTS = """
    select url from urls
    where is_internal and verdict = 'ok' and content_type not like '%html%'
        and exists (select 1 from links where links.url = urls.url and tag in ('a', 'area'))
"""
_IS_GONE = "select 1 from urls where url = ? and (status in (404, 410) or reason = 'soft-404')"
_PLAIN_PATH = re.compile(r"[\w./~-]+", re.ASCII)
_NGINX_MAX_PARAMETER = 4000


class Rule(NamedTuple):
    old: str
    new: str | None
    """None for a page with no successor."""
    sure: bool = False


def find_rules(old: sqlite3.Connection, new: sqlite3.Connection) -> list[Rule]:
    """One for each page or linked document that has gone and does not redirect, and each file that moved."""
    if reader.facts(new).is_source:
        raise LinkdbError("redirect rules need the crawl of a site or a built folder, not a check of sources")
    move = rebase.between(reader.facts(old), reader.facts(new))
    successors = moved_pages(old, new)
    rules = [
        Rule(move.url(url), *successors.get(url, (None, False)))
        for url in changed_pages(old, new)[0]
        if not new.execute(_REDIRECTS, (move.url(url),)).fetchone()
    ]
    rules += [
        Rule(url, found.url, found.sure)
        for (url, _), found in repairs.read_suggestions(new).items()
        if found.grounds == suggestion.FILE_MOVED
    ]
    documents = {move.url(url) for (url,) in old.execute(_LINKED_DOCUMENTS)} - {rule.old for rule in rules}
    rules += [Rule(url, None) for url in documents if new.execute(_IS_GONE, (url,)).fetchone()]
    return sorted(rules, key=lambda rule: (not rule.sure, rule.new is None, rule.old))


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise LinkdbError(f"redirect rules can be written for {', '.join(FORMATS)}, not {format!r}")


def write_rules(rules: Iterable[Rule], format: str) -> str:
    check_format(format)
    if format == "csv":
        return _csv(rules)
    return "".join(f"{line}\n" for line in _commented(rules, _SERVERS[format]))


def _commented(rules: Iterable[Rule], write: Callable[[str, str], list[str]]) -> Iterator[str]:
    seen = set()
    for rule in rules:
        old = _encoded(rule.old.removeprefix(urls.origin(rule.old)))
        if unquote(old) in seen:  # nginx refuses to start with two rules for one path.
            continue
        seen.add(unquote(old))
        if rule.new is None:
            yield f"# {old} has no successor"
            continue
        new = _encoded(rule.new)
        if rule.new.startswith(urls.origin(rule.old) + "/") and not urls.path(rule.new).startswith("//"):
            new = new.removeprefix(urls.origin(rule.old))
        lines = write(old, new)
        if not lines:
            yield f"# {old} moved to {new}, but this format cannot express it"
        elif rule.sure:
            yield from lines
        else:
            yield f"# {old} may have moved; check this rule before you use it:"
            yield from (f"# {line}" for line in lines)


def _encoded(address: str, unsafe: str = "") -> str:
    """With no white space, quotation marks, backslashes or braces, and none of `unsafe`."""
    return quote(address, safe="".join(set("/%!$&()*+,:;=?@[]") - set(unsafe)))


def _netlify(old: str, new: str) -> list[str]:
    """`*` is a splat and `:name` a placeholder. Each query parameter is a field of its own."""
    path, _, query = _encoded(old, "*:").partition("?")
    parameters = query.split("&") if query else []
    if not all("=" in parameter for parameter in parameters):
        return []
    origin = urls.origin(new)
    return [" ".join([path, *parameters, origin + _encoded(new.removeprefix(origin), "*:"), "301"])]


def _nginx(old: str, new: str) -> list[str]:
    """A location is compared with the decoded path. Elsewhere `$` starts a variable, and has no escape."""
    target = _encoded(new, "$")
    if max(len(old), len(target)) > _NGINX_MAX_PARAMETER:
        return []
    if "?" in old:
        return [] if "$" in old else [f'if ($request_uri = "{old}") {{ return 301 "{target}"; }}']
    target += "" if "?" in target else "$is_args$args"
    if _PLAIN_PATH.fullmatch(old) and not old.endswith("/"):
        return [f'location = {old} {{ return 301 "{target}"; }}']
    pattern = _path_pattern(old)
    return [f'location ~ "{pattern}" {{ return 301 "{target}"; }}'] * (len(pattern) < _NGINX_MAX_PARAMETER)


def _apache(old: str, new: str) -> list[str]:
    """mod_alias sees no query, and encodes its target again. The rest needs mod_rewrite."""
    path, mark, query = old.partition("?")
    if not mark and _PLAIN_PATH.fullmatch(new):
        return [f'RedirectMatch 301 "{_path_pattern(path)}" {new}']
    conditions = [f'RewriteCond %{{REQUEST_URI}} "{_path_pattern(path)}"']
    if mark:
        conditions.append(f'RewriteCond %{{QUERY_STRING}} "^{_literal(query.encode())}$"')
    target = re.sub(r"[%$]", r"\\\g<0>", new)
    return ["RewriteEngine On", *conditions, f"RewriteRule ^ {target} [R=301,L,NE{',QSD' if mark else ''}]"]


def _path_pattern(path: str) -> str:
    """A folder's page was also reached without the final slash, and by the name of its index file."""
    literal = _literal(unquote(path, "latin-1").encode("latin-1"))
    if path.endswith("/") and path != "/":
        return f"^{literal[:-1]}(/|/index\\.html)?$"
    return f"^{literal}$"


def _literal(text: bytes) -> str:
    """A regular expression for just these bytes, which holds nothing that a configuration file acts on."""
    escaped = re.sub(
        rb"[^\w/~=-]", lambda found: b"\\." if found[0] == b"." else b"\\x%02x" % found[0][0], text
    )
    return escaped.decode()


def _csv(rules: Iterable[Rule]) -> str:
    """Whole URLs in the first two columns, as `crawl --urls` reads them."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(("from", "to", "status", "comment"))
    for old, new, sure in rules:
        comment = f"may have moved to {new}" if new else "no successor"
        writer.writerow((old, new, 301, "") if sure else (old, "", "", comment))
    return out.getvalue()


_SERVERS = {"netlify": _netlify, "nginx": _nginx, "apache": _apache}
FORMATS = (*_SERVERS, "csv")
