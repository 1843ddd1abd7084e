"""Every option of a crawl, each defined once, and the form in which a crawl file keeps them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from linkdb import tokens
from linkdb.errors import LinkdbError
from linkdb.patterns import Pattern, as_text
from linkdb.settings import addresses, headers, plugins, rules, values
from linkdb.settings.addresses import locate, locate_path, locate_program
from linkdb.settings.headers import Header
from linkdb.settings.option import Option, group
from linkdb.settings.rules import Accept
from linkdb.settings.values import choice, duration, each, flag, flat, path, whole
from linkdb.urls import WEB, without_credentials
from linkdb.version import __version__

__all__ = [
    "OPTIONS",
    "SCOPE_KEYS",
    "Accept",
    "Header",
    "Settings",
    "key_of",
    "make_settings",
    "overlay",
    "stored",
]

_scope = group("Scope", scope=True)
_limit = group("Limits")
_request = group("Requests")
_reading = group("Reading pages", scope=True)
_file = group("The crawl file", carried=False)
_assertion = group("Assertions")
_judging = group("Judging")
_messages = group("Messages", carried=False)

_PATTERNS, _SELECTORS = each(rules.url_pattern), each(values.selector)


# fmt: off
@dataclass(frozen=True, repr=False)
class Settings:
    targets: tuple[str, ...] = _scope(
        (), each(addresses.target), "TARGET", "URLs to start from, or a built folder.",
        urls=True, locate=locate)
    mode: str = _scope(
        "section", choice("section", "site", "page"), "section|site|page",
        "Read the pages under a target's path, on its whole host, or only targets and sitemap entries.")
    sitemap: tuple[str, ...] = _scope(
        (), each(addresses.sitemap), "URL|PATH|auto", "More start pages, from a sitemap or feed.",
        urls=True, locate=locate)
    urls: str | None = _scope(
        None, values.existing_file, "FILE",
        "Check the URLs listed in a text, CSV, TSV or xlsx file, and follow nothing.", locate=locate_path)
    base_url: str | None = _scope(
        None, addresses.base_url, "URL", "Where a folder will be published, if not at its canonical URL.",
        urls=True)
    hosting: str = _scope(
        "auto", choice("auto", "github-pages", "netlify", "cloudflare", "vercel", "plain"),
        "auto|github-pages|netlify|cloudflare|vercel|plain", "The host whose rules a folder is judged by.")
    clean_urls: bool = _scope(False, flag, "", "In a folder, /a may be a.html.")
    remap: tuple[tuple[str, str], ...] = _scope(
        (), flat(addresses.remaps), "FROM=TO", "Rewrite a URL prefix before anything else.", urls=True)
    exclude: tuple[Pattern, ...] = _scope((), _PATTERNS, "PATTERN", "Never request these URLs.")
    allow: tuple[Pattern, ...] = _scope((), _PATTERNS, "PATTERN", "Request these even if excluded.")
    include: tuple[Pattern, ...] = _scope((), _PATTERNS, "PATTERN", "Request only these URLs.")
    no_read: tuple[Pattern, ...] = _scope(
        (), _PATTERNS, "PATTERN", "Check links to these pages, anchors included, but not the links on them.")
    strip_param: tuple[str, ...] = _scope(
        (), each(values.text), "NAME", "Drop this parameter from the site's URLs, like a session id.")
    ignore_selector: tuple[str, ...] = _scope((), _SELECTORS, "CSS", "Exclude links inside these elements.")
    external: bool = _scope(True, flag, "", "Check links to other sites.")
    new_external: bool = _scope(False, flag, "", "Check only the outside links that --baseline lacks.")
    fragments: bool = _scope(True, flag, "", "Check that #fragment targets exist.")
    scheme: tuple[str, ...] = _scope(
        ("http", "https"), each(choice("http", "https")), "http|https", "Check only these schemes.")
    scheme_squash: bool = _scope(False, flag, "", "Fetch a site URL's http and https twins once.")

    max_depth: int = _limit(1000, whole(0), "N", "Read pages up to N clicks from a start page.")
    max_pages: int | None = _limit(None, whole(1), "N", "Read at most N pages.")
    max_links: int | None = _limit(None, whole(1), "N", "Check at most N distinct URLs.")
    max_time: float | None = _limit(
        None, duration(), "TIME", "Stop this run, resumably, after a time such as 10m.", carried=False)
    max_variants: int = _limit(10000, whole(1), "N", "Request at most N query strings for one path.")
    max_redirects: int = _limit(20, whole(0, 100), "N", "Follow at most N redirects in a row.")
    max_page_size: int = _limit("32MB", values.size, "SIZE", "Read no page that is larger, decompressed.")

    concurrency: int = _request(
        8, whole(1, 1000), "N", "Requests at once to each site host.", flags=("-c", "--concurrency"))
    external_concurrency: int = _request(2, whole(1, 1000), "N", "Requests at once to each other host.")
    delay: float = _request(
        0, duration(zero=True, most=86400), "SECONDS", "Least gap between requests to one host.")
    timeout: float = _request(20, duration(most=600), "SECONDS", "Time for one whole request.")
    retries: int = _request(2, whole(0, 100), "N", "More tries after a network error, 408, 429 or 5xx.")
    robots: str = _request(
        "obey", choice("obey", "strict", "ignore"), "obey|strict|ignore",
        "How to treat robots.txt. It is only ever ignored on hosts that you typed.", scope=True)
    robots_ignore: tuple[str, ...] = _request(
        (), each(addresses.host), "HOST", "Set robots.txt aside for this host, to check links there.",
        scope=True)
    user_agent: str = _request(f"linkdb/{__version__}", headers.user_agent, "TEXT", "The User-Agent header.")
    email: str | None = _request(None, headers.email, "ADDRESS", "A contact to add to the user agent.")
    header: tuple[Header, ...] = _request(
        (), flat(headers.headers), "'NAME: VALUE'", "A header, sent only to the origins that you typed.",
        flags=("-H", "--header"), carried=False)
    cookie_file: str | None = _request(
        None, values.existing_file, "FILE", "A cookies.txt, whose cookies go only to the site's own hosts.",
        carried=False, locate=locate_path)
    cookies: bool = _request(
        True, flag, "", "Keep the start page's cookies, and others within one redirect chain.", scope=True)
    allow_private: bool = _request(
        False, flag, "", "Also check hosts on private networks that you did not type.", scope=True)
    ca_file: str | None = _request(
        None, values.existing_file, "FILE", "Certificates to trust, in PEM form.", locate=locate_path)
    insecure: bool = _request(False, flag, "", "Take any certificate from hosts that you typed.")
    fetcher: Any = _request(  # noqa: RUF009
        None, plugins.fetcher, "MODULE:NAME", "Your own fetcher, in place of HTTP.", carried=False)
    """A name, or a `Fetcher`."""

    render: bool = _reading(False, flag, "", "Read the site's pages in headless Chromium.")
    browser: str | None = _reading(
        None, values.program, "PATH", "The Chromium to render with, if not the one on PATH.",
        scope=False, carried=False, locate=locate_program)
    browser_sandbox: bool = _reading(
        True, flag, "", "Run Chromium in its sandbox.", scope=False, carried=False)
    parser: str = _reading("fast", choice("fast", "html5lib"), "fast|html5lib", "The HTML parser.")
    workers: int | None = _reading(
        None, whole(0, 256), "N", "Worker processes, if not by cores; 0 works in this process.", scope=False)
    keep_contacts: bool = _reading(False, flag, "", "Store the addresses in mailto:, tel: and sms: links.")
    extract: tuple[str, ...] = _reading(
        (), flat(values.extract), "NAME=CSS[@ATTRIBUTE]", "Store what a selector matches on each page.")
    tasks: tuple[str | Callable[..., Any], ...] = _reading(
        (), each(plugins.task), "MODULE:NAME", "A function of each parsed page, whose result is stored.",
        flags=("--task",), carried=False)

    db: str = _file("crawl.db", path, "FILE", "The crawl file.", locate=locate_path)
    restart: bool = _file(False, flag, "", "Start afresh, even if the file's crawl is unfinished.")
    overwrite: bool = _file(False, flag, "", "Replace the old crawl instead of keeping it as history.")
    recheck: bool = _file(False, flag, "", "Ask again for what is broken or unverified.")
    reuse: str | None = _file(
        None, path, "FILE", "Ask only for what may have changed since this crawl.", locate=locate_path)
    max_age: float = _file(
        "1d", duration(zero=True), "TIME", "How long a reused success on another site holds.", carried=True)
    dead_after: float = _file(
        "7d", duration(zero=True), "TIME",
        "A 5xx or timeout on another site is broken after three crawls in a row that span this time.",
        carried=True)
    source: str | None = _file(
        None, values.existing_folder, "DIR",
        "The site's sources, to show where each faulty link is written.", carried=True, locate=locate_path)

    exists: tuple[str, ...] = _assertion((), _SELECTORS, "CSS", "Every page must match this selector.")
    absent: tuple[str, ...] = _assertion((), _SELECTORS, "CSS", "No page may match this selector.")
    fixtures: tuple[str, ...] = _assertion(
        (), each(path), "GLOB", "TOML or Python files that say what meta tags must hold.",
        carried=False, locate=locate_path)

    accept: tuple[Accept, ...] = _judging(
        (), flat(rules.accepts), "[PATTERN=]WHAT", "A status or reason that counts as ok, such as 4xx.")
    fail_on: tuple[str, ...] = _judging(
        ("broken",), flat(rules.outcomes), "LIST",
        "Verdicts, reasons or statuses that exit 1, each with an optional internal: or external: before it.")
    show: tuple[str, ...] = _judging(
        ("broken", "unverified"), flat(rules.outcomes), "LIST", "Verdicts, reasons or statuses to report.")
    strict: bool = _judging(False, flag, "", "Exit 1 unless the crawl is complete.")
    baseline: str | None = _judging(
        None, path, "FILE", "Fail only on what was not already broken in this crawl.", locate=locate_path)

    quiet: bool = _messages(False, flag, "", "Print only results and errors.", flags=("-q", "--quiet"))
    verbose: bool = _messages(False, flag, "", "Log each request.", flags=("-v", "--verbose"))
    progress: bool = _messages(True, flag, "", "Show progress while crawling.")

    given: frozenset[str] = frozenset()
    """The keys that the user set."""

    def __repr__(self) -> str:
        shown = (f"{key}={value!r}" for key, value in stored(self).items() if key in self.given)
        return f"Settings({', '.join(shown)})"
# fmt: on


OPTIONS: dict[str, Option] = {one.name: one.metadata["option"] for one in fields(Settings) if one.metadata}
SCOPE_KEYS = tuple(key for key, option in OPTIONS.items() if option.scope)


def key_of(name: str) -> str:
    """The key of the option that `name` spells, with dashes or underscores."""
    if (key := name.replace("-", "_")) in OPTIONS:
        return key
    known = (key if "_" in name else key.replace("_", "-") for key in OPTIONS)
    raise LinkdbError(f"unknown option {name!r}{values.suggest(name, known)}")


def make_settings(options: Mapping[str, object]) -> Settings:
    """Checks raw values from any source. None, like an empty list of targets, counts as not given."""
    raw = {key_of(name): value for name, value in options.items()}
    final = {key: OPTIONS[key].check(value, key) for key, value in raw.items() if value is not None}
    if not final.get("targets"):
        final.pop("targets", None)
    return Settings(**final, given=frozenset(final))


def stored(settings: Settings) -> dict[str, Any]:
    """The settings as JSON values, with no secrets. Code is kept as `{"code": its name}`."""
    return {key: _plain(getattr(settings, key), option) for key, option in OPTIONS.items()}


def overlay(stored: Mapping[str, Any], settings: Settings) -> Settings:
    """The settings of a stored crawl, with those that the user has now given on top."""
    carried = {
        key: _restored(key, stored[key])
        for key, option in OPTIONS.items()
        if option.carried and key in stored and key not in settings.given
    }
    return replace(settings, **carried)


def _plain(value: object, option: Option) -> object:
    if isinstance(value, Header):
        return value.name
    if isinstance(value, tuple):
        return [_plain(item, option) for item in value]
    if isinstance(value, re.Pattern):
        return as_text(value)
    if isinstance(value, str):
        is_url = option.urls and value.startswith(WEB)
        return tokens.hide(without_credentials(value)) if is_url else value
    return value if isinstance(value, int | float | None) else {"code": plugins.name_of(value)}


def _restored(key: str, value: Any) -> Any:
    """Readers are not run again: the folder that was crawled need not be on this machine."""
    if not isinstance(value, list):
        return value
    if key == "accept":
        return tuple(Accept(*rule) for rule in value if not isinstance(rule[0], dict))
    return tuple(
        tuple(item) if isinstance(item, list) else item for item in value if not isinstance(item, dict)
    )
