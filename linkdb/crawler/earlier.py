"""What a crawl takes from earlier ones: pages to reuse, and the record of what was failing."""

import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from linkdb.client.cache import recorded_differently
from linkdb.client.credentials import Credentials
from linkdb.crawler.plan import Plan, same_file, stored_settings
from linkdb.errors import LinkdbError
from linkdb.settings.options import stored
from linkdb.store import history, reader
from linkdb.store.earlier import Earlier
from linkdb.store.writer import Writer
from linkdb.version import __version__


def open_earlier(plan: Plan, writer: Writer, credentials: Credentials, stack: ExitStack) -> Earlier | None:
    """The crawl to reuse, open as long as `stack`. A fresh crawl also inherits the record of failures."""
    reused = None
    if plan.reuse and plan.reuse.exists():
        # The file that this crawl is about to replace must not be held open.
        copy = same_file(str(plan.reuse), plan.settings.db)
        reused = stack.enter_context(closing(reader.connect(plan.reuse, "--reuse", copy=copy)))
    elif plan.reuse:
        writer.note(f"--reuse took nothing from {plan.reuse}, because there is no such file yet")
    if plan.fresh:
        _inherit_failures(writer, credentials, reused)
    return _as_cache(plan, credentials, writer, reused) if reused else None


def _inherit_failures(writer: Writer, credentials: Credentials, reused: sqlite3.Connection | None) -> None:
    """From the later of the crawl that is being replaced and the reused one."""
    with ExitStack() as stack, suppress(sqlite3.DatabaseError):
        crawls = [reused] if reused else []
        with suppress(LinkdbError):  # a file that cannot be read must not stand in the way of its successor
            crawls.append(stack.enter_context(closing(reader.connect(writer.path))))
        if crawls:
            history.carry_failures(max(crawls, key=history.started_at), writer.db, credentials.hide_in_text)


def _as_cache(plan: Plan, credentials: Credentials, writer: Writer, db: sqlite3.Connection) -> Earlier | None:
    settings = plan.settings
    with reader.translated(Path(str(plan.reuse))):
        old, versions = reader.facts(db), history.versions(db)
    if changed := recorded_differently(stored_settings(old), stored(settings)):
        option = f"--{changed[0].replace('_', '-')}"
        writer.note(f"--reuse took nothing from {plan.reuse}, because {option} was different there")
        return None
    if bool(old.credentialed) != bool(credentials.places):  # its actions and tokens were recorded otherwise
        writer.note(f"--reuse took nothing from {plan.reuse}, because only one of the crawls has credentials")
        return None
    if other := versions - {__version__}:
        writer.note(f"--reuse took no pages from {plan.reuse}, because linkdb {min(other)} read them")
    # What scripts make of a page can change while the page itself does not.
    return Earlier(db, with_documents=not (other or settings.render))
