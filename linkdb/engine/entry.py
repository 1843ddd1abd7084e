"""The ways into the engine. Each holds the file's lock while it works."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path

from linkdb.engine import reread
from linkdb.engine.access import Access
from linkdb.engine.parts import assembled
from linkdb.engine.plan import plan, require_credentials
from linkdb.engine.progress import Progress
from linkdb.engine.run import Run, one_error
from linkdb.engine.scope import Scope
from linkdb.errors import LinkdbError
from linkdb.settings.options import Settings, overlay
from linkdb.store import files, reader, schema
from linkdb.store.writer import Writer, write_errors


@asynccontextmanager
async def _sole_writer(db: str) -> AsyncIterator[Path]:
    path = reader.followed(Path(db))
    if path.exists():
        schema.check(path)
    try:
        with write_errors(path), files.locked(path), one_error():
            yield path
    except OSError as error:
        raise LinkdbError(f"cannot use {error.filename or path}: {error.strerror}") from error


async def crawl(
    settings: Settings, on_progress: Callable[[Progress], object] | None, *, signals: bool
) -> Settings:
    """Gives the settings that held, stored ones included. With `signals`, it takes SIGINT and SIGTERM."""
    async with _sole_writer(settings.db) as path:
        chosen = plan(settings, path)
        with closing(Writer(path, fresh=chosen.fresh)) as writer:
            await Run(chosen, writer, on_progress).to_its_end(signals=signals)
    return chosen.settings


async def record_selectors(settings: Settings, selectors: Sequence[str]) -> None:
    async with _sole_writer(settings.db) as path:
        with closing(reader.connect(path)) as db:
            old = reader.facts(db)
        settings = overlay(old.settings, settings)
        require_credentials(old, settings, path)
        with closing(Writer(path, fresh=False)) as writer:
            access = Access(settings)
            scope = Scope(settings, access.credentialed())
            scope.restore(writer.scope())
            async with assembled(settings, writer, scope, access, selectors) as parts:
                await reread.record_selectors(parts, selectors)
