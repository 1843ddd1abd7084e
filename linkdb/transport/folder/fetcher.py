"""A built folder, served as a static host would serve it.

A URL's segments are looked up in folder listings and never handed to the system as a path. That gives
exact letter case on any file system, and leaves `..`, `%2F` and `%00` with nothing to match.

Symbolic links are followed, also out of the folder: whoever built it put them there. The exceptions are
a link to a folder above it, which would let a URL reach all that lies beside it, and a file from outside
under the name of another type, which is how a key would be passed off as a page.
"""

import mimetypes
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote, unquote

from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError, Request, Response
from linkdb.transport.machine import raise_if_exhausted

PIECE_SIZE = 1 << 20
LISTINGS_KEPT = 1024

_PAGES = ("text/html", "application/xhtml+xml")
# Python's own table, not the machine's, so that a laptop and CI agree.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".xhtml": "application/xhtml+xml"}
_INDEXES = ("index.html", "index.htm")
_PLAIN_IN_PATHS = "!$&'()*+,:;=@[]|"


class _Listing(NamedTuple):
    path: str
    """As the user would type it, ready for a name to be added."""
    real: str
    """With links resolved, and a separator at its end."""
    files: dict[str, bool]
    """Whether each regular file is reached by a symbolic link."""
    folders: set[str]
    front_page: str | None


def _list(path: str) -> _Listing:
    files, folders = {}, set()
    with os.scandir(path or ".") as entries:
        for entry in entries:
            try:
                if entry.is_file():
                    files[entry.name] = entry.is_symlink()
                elif entry.is_dir():
                    folders.add(entry.name)
            except OSError:
                continue  # A link to itself, or into a closed folder, is as good as dangling.
    index = next((name for name in _INDEXES if name in files), None)
    return _Listing(path, _real(path), files, folders, index)


def _real(folder: str) -> str:
    return os.path.join(os.path.realpath(folder), "")


def _is_above(real: str, real_root: str) -> bool:
    return real != real_root and real_root.startswith(real)


def _type_of(path: str) -> str:
    return _TYPES.get(path[path.rfind(".") :].lower(), "application/octet-stream")


def _as_typed(root: str) -> str:
    tidy = str(PurePath(root))
    return "" if tidy == "." else os.path.join(tidy, "")


def _printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


class FolderFetcher:
    def __init__(self, root: str, base_url: str, clean_urls: bool) -> None:
        self._root = _as_typed(root)
        self._real_root = _real(root)
        self._base_url = base_url
        self._clean_urls = clean_urls
        self._list = lru_cache(LISTINGS_KEPT)(_list)

    async def fetch(self, request: Request) -> Response:
        try:
            return self._answer(request)
        except PermissionError:
            return Response(403)
        except OSError as error:
            raise_if_exhausted(error)
            return Response(404)

    async def aclose(self) -> None:
        self._list.cache_clear()

    def _answer(self, request: Request) -> Response:
        url, mark, query = request.url.partition("?")
        if not url.startswith(self._base_url):
            return _moved(f"{url}/{mark}{query}") if url + "/" == self._base_url else Response(404)
        *steps, last = url[len(self._base_url) :].split("/")
        steps = [step for step in steps if step]  # Static hosts merge slashes.
        folder = self._list(self._root)
        trail = [folder.real]
        for depth, step in enumerate(steps, 1):
            name = unquote(step, errors="surrogateescape")
            if name not in folder.folders:
                return Response(404)
            folder = self._list(folder.path + name + os.sep)
            if _is_above(folder.real, self._real_root):
                return Response(404)
            if trail.count(folder.real) > 1:
                # `latest -> .` is fair once. Going round again would give pages addresses without end.
                shorter = [*steps[: trail.index(folder.real)], *steps[depth:], last]
                return _moved(self._base_url + "/".join(shorter) + mark + query)
            trail.append(folder.real)
        name = unquote(last, errors="surrogateescape") or folder.front_page or ""
        if name in folder.files:
            return self._open(folder, name, request.method)
        if self._clean_urls and last and name + ".html" in folder.files:
            return self._open(folder, name + ".html", request.method)
        if name in folder.folders and self._list(folder.path + name + os.sep).front_page:
            return _moved(f"{url}/{mark}{query}")
        return Response(404)

    def _open(self, folder: _Listing, name: str, method: str) -> Response:
        path, kind = folder.path + name, _type_of(name)
        real = os.path.realpath(path) if folder.files[name] else folder.real + name
        disguised = kind != _type_of(real) and not real.startswith(self._real_root)
        response = _FileResponse(path, kind, withheld=disguised and method != "HEAD")
        if method == "HEAD":
            response.close()
        return response


def _moved(location: str) -> Response:
    return Response(301, [("location", location)])


class _FileResponse(Response):
    def __init__(self, path: str, kind: str, *, withheld: bool) -> None:
        self._file = open(path, "rb", buffering=0)  # noqa: SIM115
        self._left = os.fstat(self._file.fileno()).st_size
        self._withheld = withheld
        headers = (("content-type", kind), ("content-length", str(self._left)))
        super().__init__(200, headers, file=_printable(path))

    async def read(self) -> bytes:
        if self._withheld:
            raise FetchError(
                "unreadable", "it is a symbolic link to another type of file, outside the folder"
            )
        if not self._left:
            return b""
        try:
            piece = self._file.read(min(self._left, PIECE_SIZE))
        except OSError as error:
            raise_if_exhausted(error)
            raise FetchError("unreadable", f"the file cannot be read: {error.strerror}") from error
        if not piece:
            raise FetchError("truncated", "the file shrank while it was being read")
        self._left -= len(piece)
        return piece

    def close(self) -> None:
        self._left = 0
        self._file.close()

    async def aclose(self) -> None:
        self.close()


def html_files(root: str) -> Iterator[str]:
    """The address of each page, relative to the base URL: a folder's own by name, then its folders'.

    Each link to a folder is followed once, since folders that link to each other have countless addresses.
    """
    real_root = _real(root)
    followed: set[str] = set()
    waiting: list[tuple[str, str, tuple[str, ...]]] = [(_as_typed(root), "", ())]
    while waiting:
        path, address, trail = waiting.pop()
        real = _real(path)
        entry = trail[-1] + os.path.basename(path[:-1]) + os.sep if trail else real
        if real in trail or _is_above(real, real_root) or entry in followed:
            continue
        if entry != real:
            followed.add(entry)
        try:
            folder = _list(path)
        except OSError as error:
            if trail and isinstance(error, PermissionError):
                yield address  # It will answer 403, so the pages in it are not left out in silence.
                continue
            raise LinkdbError(f"cannot list {_printable(path or root)}: {error.strerror}") from error
        for name in sorted(folder.files):
            if _type_of(name) in _PAGES:
                yield address if name == folder.front_page else address + _segment(name)
        for name in sorted(folder.folders - {".git"}, reverse=True):
            waiting.append((path + name + os.sep, f"{address}{_segment(name)}/", (*trail, real)))


def _segment(name: str) -> str:
    return quote(name, safe=_PLAIN_IN_PATHS, errors="surrogateescape")
