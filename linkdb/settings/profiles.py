"""Named profiles: one TOML file each, in the user's configuration folder."""

import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from linkdb.errors import LinkdbError
from linkdb.settings import values

_NAME = re.compile(r"(?!\.+$)[A-Za-z0-9._-]{1,100}")


def folder() -> Path:
    import platformdirs

    return platformdirs.user_config_path("linkdb", appauthor=False) / "profiles"


def names() -> list[str]:
    return sorted(path.stem for path in folder().glob("*.toml") if _NAME.fullmatch(path.stem))


def path_of(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise LinkdbError(f"{name!r} is not a profile name: use up to 100 letters, digits, '.', '-' and '_'")
    return folder() / f"{name}.toml"


def existing(name: str) -> Path:
    if not (path := path_of(name)).is_file():
        hint = values.suggest(name, names()) or "; see linkdb profile list"
        raise LinkdbError(f"there is no profile {name!r}{hint}")
    return path


def create(name: str, text: str) -> None:
    path = path_of(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    _write(path, text, _link)


def replace(name: str, text: str) -> None:
    # Resolved, so that a profile that is a link into someone's dotfiles stays one.
    _write(existing(name).resolve(), text, os.replace)


def rename(old: str, new: str) -> None:
    _link(source := existing(old), path_of(new))
    source.unlink()


def _write(path: Path, text: str, publish: Callable[[Path, Path], None]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        publish(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)


def _link(source: Path, path: Path) -> None:
    """Unlike a rename, a link fails where the name is taken."""
    try:
        os.link(source, path)
    except FileExistsError:
        raise LinkdbError(f"there is already a profile {path.stem!r}; edit, rename or remove it") from None
