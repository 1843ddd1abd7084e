"""Runs one command and measures its wall time and the peak memory of all its processes together."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

MB = 1_000_000
SAMPLE_SECONDS = 0.05
PROPORTIONAL_SAMPLE_SECONDS = 0.5
"""Reading proportional sizes walks the page tables, which slows what is measured."""
PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")


class BenchError(Exception):
    """A tool is missing or did not do its work, so that there is no figure to give."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise BenchError(complaint)


@dataclass(frozen=True)
class Run:
    seconds: float
    first_output: float
    memory: int


def typical(runs: Sequence[Run]) -> Run:
    """The median of each figure."""
    return Run(
        median(run.seconds for run in runs),
        median(run.first_output for run in runs),
        int(median(run.memory for run in runs)),
    )


def measure(
    command: Sequence[str | Path],
    output: Path,
    *,
    exits: Sequence[int] = (0,),
    env: Mapping[str, str] | None = None,
    kill_when: Callable[[], bool] = lambda: False,
    proportional: bool = False,
) -> Run:
    """Run `command` in the folder of `output`, which gets its stdout. It must end with one of `exits`."""
    errors = output.with_suffix(".stderr")
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    ended = threading.Event()
    memory, first_output = 0, float("inf")

    def sample() -> None:
        nonlocal memory, first_output
        while not ended.wait(PROPORTIONAL_SAMPLE_SECONDS if proportional else SAMPLE_SECONDS):
            memory = max(
                memory, sum(_sizes(process.pid, _proportional_size if proportional else _resident_size))
            )
            if output.stat().st_size:
                first_output = min(first_output, time.perf_counter() - start)
            if kill_when():
                _kill_group(process.pid)

    with output.open("wb") as stdout, errors.open("wb") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=output.parent,
            env={**direct, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            process_group=0,
        )
    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        code = process.wait()
        seconds = time.perf_counter() - start
    finally:
        ended.set()
        sampler.join()
        _kill_group(process.pid)
    said = errors.read_text(errors="replace")[-1000:].strip()
    # Python ends with 1 on an uncaught exception, as a checker does on a broken link.
    require(code in exits and "Traceback" not in said, f"{' '.join(map(str, command))}: exit {code}: {said}")
    return Run(seconds, min(first_output, seconds), memory)


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def _resident_size(pid: int) -> int:
    """Shared pages count once in each process, which is to linkdb's disadvantage."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * PAGE_SIZE


def _proportional_size(pid: int) -> int:
    found = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return int(found[1]) * 1024 if found else 0


def _sizes(pid: int, size_of: Callable[[int], int]) -> Iterator[int]:
    """The bytes of a process and of each descendant."""
    with suppress(FileNotFoundError, ProcessLookupError):
        yield size_of(pid)
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield from _sizes(int(child), size_of)
