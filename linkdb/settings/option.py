"""What there is to say about one option. The command line, files, profiles and `init` all go by it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.settings.values import Reader


@dataclass(frozen=True)
class Option:
    group: str
    written: object
    """The default, as a user would write it. A tuple makes the option a list, and a bool a flag."""
    read: Reader
    metavar: str
    help: str
    flags: tuple[str, ...] = ()
    """Its names on the command line, if not just the key with dashes."""
    scope: bool = False
    """Whether it must stay the same when a crawl resumes."""
    carried: bool = True
    """Whether a crawl file's value holds for later runs. Never if it runs code: files get shared."""
    urls: bool = False
    """Whether it may hold URLs, and so passwords."""
    locate: Callable[[str, str], str] | None = None
    """For what may be a path: given the folder that it was written in, its name from the current one."""

    @property
    def is_list(self) -> bool:
        return isinstance(self.written, tuple)

    @property
    def is_flag(self) -> bool:
        return isinstance(self.written, bool)

    def check(self, value: object, where: str) -> Any:
        """The final form of a value. `where` names the option as the user wrote it."""
        try:
            return self.read(value)
        except (ValueError, LinkdbError) as error:
            raise LinkdbError(f"{where}: {error}") from None


def group(name: str, **common: Any) -> Callable[..., Any]:
    """A maker of dataclass fields that carry an `Option` of this group."""

    def make(written: object, read: Reader, metavar: str, help: str, **more: Any) -> Any:
        option = Option(name, written, read, metavar, help, **(common | more))
        return field(default=None if written is None else read(written), metadata={"option": option})

    return make
