"""Fills the frontier: from targets, files, sitemaps and lists, and at last from a baseline."""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from linkdb import rebase, urls
from linkdb.crawler import targets
from linkdb.crawler.crawler import Crawler
from linkdb.crawler.plan import is_folder
from linkdb.errors import LinkdbError
from linkdb.store import lookups, reader
from linkdb.store.codes import Need, Start
from linkdb.transport.local import LocalSite

_START_PAGE = Need.STATUS | Need.PAGE | Need.START


def typed_targets(crawler: Crawler) -> list[str]:
    typed = (urls.normalise(target) or target for target in crawler.settings.targets if not is_folder(target))
    return list(dict.fromkeys(map(crawler.scope.stored_form, typed)))


async def start_afresh(crawler: Crawler) -> None:
    """Read the targets and sitemaps, and queue the start pages."""
    settings, scope = crawler.settings, crawler.scope
    chains = await targets.reach(typed_targets(crawler), settings, scope, crawler.client, read=True)
    for hops in chains:  # only now is the scope known that their links are judged by
        scope.add_target(hops[0].url, hops[-1].url)
    for url in (hops[-1].url for hops in chains):
        if not scope.is_allowed(url) and await crawler.visitor.soft_404s.is_missing_target(url):
            raise LinkdbError(
                f"cannot crawl {url}: it gives the page that this host shows for any made-up address;"
                " check the address, or use --allow if it is right"
            )
    if scope.local:
        _add_files(crawler, scope.local)
    if settings.sitemap:
        homes = [scope.local.base_url] if scope.local else [f"{urls.origin(url)}/" for url in scope.landings]
        await _read_sitemaps(crawler, homes)
    if settings.urls:
        _add_list(crawler, settings.urls)
    _record_targets(crawler, chains)
    saved = scope.as_json() | {
        "sets_cookies": bool(scope.credentials.start_cookies),
        "nofollow_hosts": sorted(crawler.traps.nofollow_hosts),
    }
    crawler.writer.save_scope(saved, scope.local.base_url if scope.local else targets.root_of(chains))


def _record_targets(crawler: Crawler, chains: Sequence[targets.Chain]) -> None:
    """As if the frontier had asked: each hop is a URL's own answer, until the chain turns private."""
    entries = [crawler.frontier.want(hops[0].url, _START_PAGE, 0, start=Start.TARGET) for hops in chains]
    for entry, hops in zip(entries, chains, strict=True):
        url, result, _ = hops[-1]
        if result.content is None:
            continue  # over --max-pages: it is parked, and will be given that reason
        hops[-1] = hops[-1]._replace(result=crawler.visitor.review(url, result, is_start=True))
        crawler.visitor.session.remember([url], result.content)
        shared = sum(not hop.private for hop in hops)
        for step in range(shared):
            entry = crawler.recorder.record(
                entry, _START_PAGE, hops[step : step + 1 if step + 1 < shared else None]
            )


def _add_files(crawler: Crawler, local: LocalSite) -> None:
    for url in local.pages():
        entry = crawler.frontier.want(url, _START_PAGE, 0, start=Start.FOLDER)
        if url == local.base_url:
            entry.start |= Start.TARGET
        crawler.frontier.flush_if_large()
    if not crawler.frontier.waiting:
        what = "document" if local.is_source else "HTML file"
        advice = "see --exclude" if local.is_source else "build the site first, or see --exclude"
        raise LinkdbError(f"there is no {what} to read in {local.root}: {advice}")
    for listing in local.link_lists():
        crawler.recorder.record_list(listing, local.base_url)


def _add_list(crawler: Crawler, path: str) -> None:
    """With no other start, the site is the host that the list names most."""
    from linkdb.crawler.url_list import read_url_list

    scope = crawler.scope
    listing = read_url_list(path, crawler.settings.base_url or next(iter(scope.targets), None))
    listed = (urls.normalise(link.href) or "" for link in listing.links)
    origins = Counter(urls.origin(scope.stored_form(url)) for url in listed if url.startswith(urls.WEB))
    if origins and not (scope.targets or scope.sites):
        scope.join(origins.most_common(1)[0][0] + "/")
    crawler.recorder.record_list(listing, "about:blank")


async def _read_sitemaps(crawler: Crawler, homes: list[str]) -> None:
    from linkdb.crawler.sitemaps import Sitemaps

    scope, frontier, note = crawler.scope, crawler.frontier, crawler.writer.note
    elsewhere: Counter[str] = Counter()
    # A folder's files are start pages already, perhaps under other addresses.
    need = Need.STATUS | Need.PAGE if scope.local else _START_PAGE

    def take(url: str) -> None:
        if not scope.targets and url.startswith(urls.WEB) and urls.site(url) not in scope.sites:
            scope.join(url, "/")
        if url.startswith(urls.WEB) and not scope.is_internal(url):
            elsewhere[urls.origin(url)] += 1
        frontier.want(url, need, 0, start=Start.SITEMAP)
        frontier.flush_if_large()

    await Sitemaps(crawler.settings, scope, crawler.client, take, note).read_all(dict.fromkeys(homes))
    if elsewhere:
        origin = elsewhere.most_common(1)[0][0]
        note(
            f"the sitemap lists pages outside the site, which were not read ({elsewhere.total():,}, as on"
            f" {origin}); to read them here, use --remap {origin}={urls.origin(scope.targets[0])}"
        )
    if not (scope.targets or scope.sites):
        sitemap = scope.stored_form(urls.without_credentials(crawler.settings.sitemap[0]))
        raise LinkdbError(f"the sitemap {sitemap} lists no http or https URL")


def add_baseline(crawler: Crawler, baseline: sqlite3.Connection) -> None:
    """Check the baseline's pages and documents, to find those that vanished along with the links to them."""
    move = rebase.between(reader.facts(baseline), reader.facts(crawler.writer.db))
    scope = crawler.scope
    for url in map(move.url, lookups.published_urls(baseline)):
        if scope.is_internal(url) and not (scope.local and scope.local.is_source):
            crawler.frontier.want(scope.stored_form(url), Need.STATUS, 0, start=Start.BASELINE)
            crawler.frontier.flush_if_large()
