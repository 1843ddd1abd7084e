"""The files of a built folder. Knows nothing of hosts or base URLs.

A URL's segments are looked up in listings and never handed to the system as a path. That gives exact
letter case on any file system, and leaves `..`, `%2F` and `%00` with nothing to match.

Symbolic links are followed, also out of the folder: whoever built it put them there. The exceptions are
a link to a folder above it, which would let a URL reach all that lies beside it, and a file from outside
under the name of another type, which is how a key would be passed off as a page.
"""

import mimetypes
import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import PurePath
from typing import NamedTuple

from linkdb.errors import LinkdbError
from linkdb.transport.files import decode, encode, printable
from linkdb.transport.machine import raise_if_exhausted

LISTINGS_KEPT = 50_000
INDEX_FILES = ("index.html", "index.htm")

# Python's own table, not the machine's, so that a laptop and CI agree.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".xhtml": "application/xhtml+xml"}
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


class Listing(NamedTuple):
    path: str
    """As the user would type it, ready for a name to be added."""
    real_paths: tuple[str, ...]
    """Of each folder from the root down to this one: with links resolved, and a separator at the end."""
    files: dict[str, bool]
    """Whether each regular file is a symbolic link."""
    folders: dict[str, bool]
    """The same, for each folder."""
    dangling: tuple[str, ...]
    """The symbolic links that lead nowhere."""


class File(NamedTuple):
    listing: Listing
    name: str

    @property
    def path(self) -> str:
        return self.listing.path + self.name


class Folder:
    """An *address* here is a URL's path from the folder down: percent-encoded, with no slash in front."""

    def __init__(self, root: str) -> None:
        tidy = str(PurePath(root))
        self.path = "" if tidy == "." else os.path.join(tidy, "")
        self._real_root = _real(root)
        self.listing = lru_cache(LISTINGS_KEPT)(self._list)

    def _list(self, address: str) -> Listing | None:
        """The folder at an address that has no slash at its end. Raises PermissionError."""
        if not address:
            return _scan(self.path, (self._real_root,))
        above, _, segment = address.rpartition("/")
        parent, name = self.listing(above), decode(segment)
        if parent is None or not name:  # Static hosts merge slashes.
            return parent
        if name not in parent.folders:
            return None
        path = parent.path + name + os.sep
        real = _real(path) if parent.folders[name] else parent.real_paths[-1] + name + os.sep
        if real != self._real_root and self._real_root.startswith(real):
            return None
        return _scan(path, (*parent.real_paths, real))

    def find(self, address: str) -> File | None:
        """The file of exactly this name. Raises PermissionError."""
        above, _, segment = address.rpartition("/")
        listing, name = self.listing(above), decode(segment)
        return File(listing, name) if listing and name in listing.files else None

    def is_disguised(self, file: File) -> bool:
        """Whether it is a symbolic link to another type of file, outside the folder."""
        if not file.listing.files[file.name]:
            return False
        real = os.path.realpath(file.path)
        return media_type(real) != media_type(file.name) and not real.startswith(self._real_root)

    def head(self, address: str, size: int) -> bytes:
        """The first bytes of a file; none if it cannot be read, which the crawl will report."""
        try:
            file = self.find(address)
            if file is None or self.is_disguised(file):
                return b""
            with open(file.path, "rb") as stream:
                return stream.read(size)
        except OSError as error:
            raise_if_exhausted(error)
            return b""

    @cached_property
    def pages(self) -> list[str]:
        """The address of each HTML file: a folder's own by name, then those of its folders."""
        return list(self._walk())

    def _walk(self) -> Iterator[str]:
        # Each link to a folder is followed once: folders that link to each other have countless addresses.
        followed: set[tuple[str, str]] = set()
        waiting = [""]
        while waiting:
            address = waiting.pop()
            try:
                listing = self.listing(address[:-1])
            except OSError as error:
                if address and isinstance(error, PermissionError):
                    yield address + INDEX_FILES[0]  # It will answer 403, so its pages are not lost unseen.
                    continue
                path = printable(self.path + decode(address)) or "."
                raise LinkdbError(f"cannot list {path}: {error.strerror}") from error
            if listing is None or listing.real_paths[-1] in listing.real_paths[:-1]:
                continue
            for name in sorted(listing.files):
                if media_type(name) in _PAGE_TYPES:
                    yield address + encode(name)
            for name, is_link in sorted(listing.folders.items(), reverse=True):
                entry = (listing.real_paths[-1], name)
                if name != ".git" and entry not in followed:
                    waiting.append(f"{address}{encode(name)}/")
                    if is_link:
                        followed.add(entry)


def without_loop(address: str, listing: Listing) -> str | None:
    """A shorter address for a file, if this one passes through a folder for the third time.

    `latest -> .` is fair once. Going round again would give files addresses without end.
    """
    trail = listing.real_paths
    if len(trail) - len(set(trail)) < 2:
        return None
    *steps, last = address.split("/")
    steps = [step for step in steps if step]
    for depth, real in enumerate(trail):
        if trail[:depth].count(real) > 1:
            return "/".join([*steps[: trail.index(real)], *steps[depth:], last])
    return None


def media_type(name: str) -> str:
    return _TYPES.get(name[name.rfind(".") :].lower(), "application/octet-stream")


def _real(folder: str) -> str:
    return os.path.join(os.path.realpath(folder), "")


def _scan(path: str, real_paths: tuple[str, ...]) -> Listing:
    files, folders, dangling = {}, {}, []
    with os.scandir(path or ".") as entries:
        for entry in entries:
            is_link = entry.is_symlink()
            # A link to itself, or into a closed folder, is as good as dangling.
            if is_link and not os.path.exists(entry.path):
                dangling.append(entry.name)
            elif entry.is_file():
                files[entry.name] = is_link
            elif entry.is_dir():
                folders[entry.name] = is_link
    return Listing(path, real_paths, files, folders, tuple(dangling))
