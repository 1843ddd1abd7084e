"""One job of extraction, whether it runs in a worker or in the main process."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from linkdb.extract.content import Body, Content, Recipe, Unread
from linkdb.extract.model import Unreadable
from linkdb.extract.reader import Reader, Task

GivenTask = str | Callable[..., Any]


def make_reader(recipe: Recipe, given: Sequence[GivenTask]) -> Reader:
    """Loads the tasks that are given by name."""
    tasks: dict[str, Task] = {}
    if given:
        from linkdb.settings import plugins
    for place, task in enumerate(given, 1):
        name = task if isinstance(task, str) else plugins.name_of(task)
        name = f"{name}#{place}" if name in tasks else name  # as with two lambdas
        tasks[name] = Task(name, plugins.load(task) if isinstance(task, str) else task)  # type: ignore[arg-type]
    return Reader(recipe, list(tasks.values()))


def extract(reader: Reader, body: Body, max_size: int) -> Content | Unread:
    try:
        data = _bytes_of(body, max_size)
        return data if isinstance(data, Unread) else reader.read(body, data)
    except (Unreadable, MemoryError, RecursionError) as error:
        return Unread("unreadable", str(error) or type(error).__name__)


def _bytes_of(body: Body, max_size: int) -> bytes | Unread:
    if body.path is not None:
        try:
            return Path(body.path).read_bytes()
        except OSError as error:
            return Unread("unreadable", f"the file cannot be read: {error.strerror}")
    if not body.codings:
        return body.data
    from linkdb.extract.codings import DecodeError, decode

    try:
        return decode(body.data, body.codings, max_size)
    except DecodeError as error:
        return Unread(error.reason, error.detail)
