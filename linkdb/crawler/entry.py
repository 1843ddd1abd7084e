"""The ways into the crawler. Each holds the file's lock while it works."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from linkdb.client.credentials import Credentials
from linkdb.crawler.crawler import open_crawler
from linkdb.crawler.plan import Plan, check_files, is_folder, plan, require_credentials
from linkdb.crawler.progress import Progress
from linkdb.crawler.run import Run, one_error
from linkdb.crawler.scope import Scope
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings, overlay
from linkdb.store import files, reader, schema, sealing
from linkdb.store.writer import Writer, write_errors
from linkdb.transport.local import LocalSite


@contextmanager
def _sole_writer(db: str) -> Iterator[Path]:
    path = reader.followed(Path(db))
    schema.require_sqlite()
    if path.exists():
        schema.check(path)
    try:
        with write_errors(path), files.locked(path), one_error():
            yield path
    except OSError as error:
        raise LinkdbError(f"cannot use {error.filename or path}: {error.strerror}") from error


def _folder_of(settings: Settings) -> LocalSite | None:
    if not (settings.targets and is_folder(settings.targets[0])):
        return None
    from linkdb.transport.folder import open_folder

    return open_folder(settings.targets[0], settings)


async def crawl(
    settings: Settings,
    on_progress: Callable[[Progress], object] | None,
    *,
    signals: bool,
    sources: LocalSite | None = None,
) -> Settings:
    """Gives the settings that held, stored ones included. With `signals`, it takes SIGINT and SIGTERM.

    `sources` are checked in place of any target.
    """
    with _sole_writer(settings.db) as path:
        chosen = Plan(settings) if sources else plan(settings, path)
        check_files(chosen)
        local = sources or _folder_of(chosen.settings)
        with closing(Writer(path, fresh=chosen.fresh)) as writer:
            await Run(chosen, local, writer, on_progress).to_its_end(signals=signals)
    return chosen.settings


async def record_selectors(settings: Settings, selectors: Sequence[str]) -> None:
    from linkdb.crawler import reread

    with _sole_writer(settings.db) as path:
        with reader.as_stored(path) as db:
            old = reader.facts(db)
        settings = overlay(old.settings, settings)
        require_credentials(old, settings, path)
        with closing(Writer(path, fresh=False)) as writer:
            if not schema.is_current(writer.db):
                schema.update(writer.db)
                sealing.seal(writer.db)
            scope = Scope(settings, Credentials(settings), _folder_of(settings))
            scope.restore(writer.scope())
            async with open_crawler(settings, scope, writer, selectors) as crawler:
                await reread.record_selectors(crawler, selectors)
