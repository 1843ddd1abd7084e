"""A sealed copy of a crawl that has not stopped, whose own views are too slow to ask many times."""

import sqlite3

from linkdb.store import schema


def snapshot(source: sqlite3.Connection, name: str = "") -> sqlite3.Connection:
    """Copy one moment of `source` to the file `name` or, with none, to one that SQLite deletes on closing."""
    copy = sqlite3.connect(name, isolation_level=None, check_same_thread=False)
    try:
        copy.execute("pragma synchronous = off")
        source.backup(copy)
        copy.execute("pragma journal_mode = off")
        copy.execute("pragma cache_size = -32000")
        if not schema.is_sealed(copy):
            copy.execute("begin")
            schema.seal(copy)
            copy.execute("commit")
    except BaseException:
        copy.close()
        raise
    return copy
