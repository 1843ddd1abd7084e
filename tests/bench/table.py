"""Results as Markdown: rows of a figure against its target, and the machine that gave them."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.bench.measure import MB, Run


@dataclass(frozen=True)
class Row:
    work: str
    figure: str
    target: str = ""
    met: bool | None = None
    detail: str = ""


def at_least(work: str, value: float, limit: float, form: str, detail: str = "") -> Row:
    return Row(work, form.format(value), f"≥ {form.format(limit)}", value >= limit, detail)


def at_most(work: str, value: float, limit: float, form: str, detail: str = "") -> Row:
    return Row(work, form.format(value), f"≤ {form.format(limit)}", value <= limit, detail)


def cost(run: Run) -> str:
    return f"{run.seconds:.2f} s, {run.memory / MB:.0f} MB"


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    yield "| work | figure | target | met | detail |"
    yield "|---|--:|--:|---|---|"
    for row in rows:
        met = {True: "yes", False: "**no**", None: ""}[row.met]
        yield f"| {row.work} | {row.figure} | {row.target} | {met} | {row.detail} |"


def machine() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{memory / 2**30:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    )
