"""Fills the frontier: for a fresh crawl, for one that goes on, and at last from a baseline."""

import logging
from collections import Counter
from contextlib import closing
from pathlib import Path

from linkdb import urls
from linkdb.engine import targets
from linkdb.engine.access import is_folder
from linkdb.engine.outage import SHORTLY_BEFORE
from linkdb.engine.parts import Parts
from linkdb.engine.plan import Plan
from linkdb.engine.reuse import Reuse, recorded_differently
from linkdb.errors import LinkdbError
from linkdb.rebase import Move
from linkdb.settings.options import stored
from linkdb.store import again, reader, schema
from linkdb.store.codes import IN_BASELINE, IN_FOLDER, IN_SITEMAP, PAGE, STATUS
from linkdb.store.earlier import Earlier
from linkdb.transport.folder import html_files

log = logging.getLogger("linkdb")


async def start_afresh(parts: Parts) -> None:
    """Read the targets and sitemaps, and queue the start pages."""
    settings, scope, recorder = parts.settings, parts.scope, parts.recorder
    typed = [
        scope.remap(urls.normalise(target) or target) for target in settings.targets if not is_folder(target)
    ]
    chains = await targets.reach(list(dict.fromkeys(typed)), settings, scope, parts.chains)
    if scope.folder is not None and scope.base_url is not None:
        for address in html_files(scope.folder):
            recorder.start(scope.base_url + address, IN_FOLDER)
        if not recorder.frontier.queued and settings.max_links is None:
            raise LinkdbError(
                f"there is no HTML file to read in {scope.folder}: build the site first, or see --exclude"
            )
    if settings.sitemap:
        await _read_sitemaps(
            parts, [scope.base_url] if scope.base_url else [urls.origin(c[-1].url) + "/" for c in chains]
        )
    targets.record(chains, recorder)
    saved = scope.as_json() | {"credentialed": parts.access.credentialed()}
    parts.writer.save_scope(saved, scope.base_url or targets.root_of(chains))


async def _read_sitemaps(parts: Parts, homes: list[str]) -> None:
    from linkdb.engine.sitemaps import Sitemaps

    scope, recorder = parts.scope, parts.recorder

    elsewhere: Counter[str] = Counter()

    def take(url: str) -> None:
        if not scope.targets and url.startswith(urls.WEB) and urls.site(url) not in scope.sites:
            scope.join(url, "/")
        if url.startswith(urls.WEB) and not scope.is_internal(url):
            elsewhere[urls.origin(url)] += 1
        if scope.folder is None:
            recorder.start(url, IN_SITEMAP)
        else:  # its files are start pages already, perhaps under other addresses
            recorder.start(url, IN_SITEMAP, STATUS | PAGE)

    sitemaps = Sitemaps(
        parts.settings, scope, parts.access, parts.chains, parts.robots, take, parts.writer.note
    )
    await sitemaps.read_all(dict.fromkeys(homes))
    if elsewhere:
        origin = elsewhere.most_common(1)[0][0]
        parts.writer.note(
            f"the sitemap lists pages outside the site, which were not read ({elsewhere.total():,}, as on"
            f" {origin}); to read them here, use --remap {origin}={urls.origin(scope.targets[0])}"
        )
    if not (scope.targets or scope.sites):
        raise LinkdbError(
            f"the sitemap {urls.without_credentials(parts.settings.sitemap[0])} lists no http or https URL"
        )


def go_on(parts: Parts, plan: Plan) -> None:
    db = parts.writer.db
    log.info("going on with the crawl in %s (--restart starts afresh)", parts.settings.db)
    if parts.settings.recheck:
        again.for_recheck(db)
    if plan.was_cut_off:  # perhaps as an outage began
        again.after_outage(db, None, again.last_answer_at(db) - SHORTLY_BEFORE)
    again.after_higher_caps(db, plan.raised_caps)
    parts.recorder.frontier.load()
    parts.recorder.done, parts.recorder.failed = reader.answer_counts(db)


def attach_reuse(parts: Parts, path: Path) -> None:
    with reader.translated(path), closing(reader.connect(path)) as db:
        old, sealed = reader.facts(db), schema.is_sealed(db)
    changed = recorded_differently(old.settings, stored(parts.settings))
    if not sealed or changed:
        why = (
            f"--{changed[0].replace('_', '-')} was different there"
            if changed
            else "its crawl never stopped in order"
        )
        parts.writer.note(f"--reuse took nothing from {path}, because {why}")
        return
    parts.writer.attach_earlier(path)
    parts.recorder.earlier = Earlier(parts.writer, parts.recorder.documents)
    # What scripts make of a page can change while the page itself does not.
    conditional = not parts.settings.render
    parts.chains.reuse = Reuse(
        parts.recorder.earlier, parts.asker, parts.settings.max_age, conditional=conditional
    )


def add_baseline_pages(parts: Parts, path: Path) -> None:
    """Check each page that the baseline read, so that one which has vanished is found with no link to it."""
    root = reader.facts(parts.writer.db).root
    with reader.translated(path), closing(reader.connect(path)) as db:
        move = Move(reader.facts(db).root, root)
        for (url,) in db.execute("select url from pages"):
            if parts.scope.is_internal(url := move.url(url)):
                parts.recorder.start(url, IN_BASELINE, STATUS)
