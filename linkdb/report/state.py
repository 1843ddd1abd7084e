"""Whether a crawl finished and, if it did not, why."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from linkdb.store import files, reader

_RESUME = "run the same crawl command again to resume it"
_REPEAT = "run the command again; files are always checked from the start, so allow it enough time"
_STATES = {
    "finished": ("the crawl has finished", ""),
    "max-time": ("the crawl stopped at --max-time", _RESUME),
    "running": ("the crawl is still running", "report again when it has ended"),
    "killed": ("the crawl was killed before it finished", _RESUME),
    "interrupted": ("the crawl was interrupted", _RESUME),
    "outage": ("the crawl was stopped by an outage", _RESUME),
    "signed-out": ("the crawl stopped when its session ended", f"sign in again, then {_RESUME}"),
    "error": ("the crawl was stopped by an error", _RESUME),
}


class State(NamedTuple):
    name: str
    """The last run's `stop_reason`; for a run that has none, `running` or `killed`."""
    words: str
    advice: str

    @property
    def is_cut_short(self) -> bool:
        """Whether the crawl has not reached the end that the user set for it, and so cannot pass."""
        return self.name not in ("finished", "max-time")


def read_state(db: sqlite3.Connection, path: Path, *, was_running: bool = False) -> State:
    """`path` is the crawl file itself, even if `db` is a copy: a running crawl is known by its lock."""
    (name,) = db.execute("select (select stop_reason from runs order by id desc)").fetchone()
    if name is None:
        name = "running" if was_running or files.is_running(path) else "killed"
    words, advice = _STATES.get(name, _STATES["error"])
    return State(name, words, advice.replace(_RESUME, _REPEAT) if reader.facts(db).folder else advice)
