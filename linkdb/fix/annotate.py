"""Adds to a sealed crawl what leads from each finding to its repair."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path

from linkdb.errors import LinkdbError
from linkdb.fix.changes import Changes
from linkdb.fix.site import Site
from linkdb.fix.suggest import Suggester
from linkdb.settings.options import Settings
from linkdb.store import reader, repairs


def annotate(db: sqlite3.Connection, settings: Settings, earlier: Path | None) -> None:
    """Store suggestions, and with --source the places of faulty links. `earlier` shows what has moved."""
    site = Site(db)
    with ExitStack() as stack:

        @cache
        def changes() -> Changes | None:
            # An earlier crawl that cannot be read costs some suggestions, and must not cost this crawl.
            with suppress(LinkdbError):
                if earlier is not None:
                    return Changes(stack.enter_context(closing(reader.connect(earlier))), site)
            return None

        repairs.write_suggestions(db, Suggester(db, site, changes).suggestions())
    source = None if site.facts.is_source else settings.source
    if source is None:
        repairs.write_sources(db, ())
    else:
        from linkdb.fix.locate import locate_faults

        repairs.write_sources(db, locate_faults(db, source))
    if source or site.facts.folder:
        repairs.write_checksums(db, _checksums(repairs.files_to_repair(db, sources=source is not None)))


def _checksums(files: Iterable[str]) -> Iterator[tuple[str, int]]:
    for file in files:
        with suppress(OSError):
            yield file, zlib.crc32(Path(file).read_bytes())
