"""A repository's files, answered as GitHub would show them.

A URL's segments are looked up in folder listings, which gives exact letter case on any file system.
"""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache

from linkdb.errors import LinkdbError
from linkdb.extract.formats import ABOVE_ROOT, BASE_URL, SCANNED_TEXT, type_of_source
from linkdb.transport.base import FetchError, Request, Response
from linkdb.transport.files import FileResponse, decode, encode, printable
from linkdb.transport.local import LinkList, LocalSite
from linkdb.transport.machine import raise_if_exhausted
from linkdb.transport.sources.inputs import find_documents, repository_root

STDIN_NAME = "(stdin)"

_OTHER_FILE = "application/octet-stream"
_FOLDER_PAGES = ("readme.md", "readme.markdown", "readme.rst", "index.html")
_LISTINGS_KEPT = 4096
# GitHub shows a file at /OWNER/PROJECT/blob/BRANCH/PATH, so `../../issues` in a README is a common link.
_STEPS_TO_PROJECT_PAGE = 2
_GITHUB_PROJECT_PAGES = {
    *("", "actions", "archive", "blame", "blob", "branches", "commit", "commits", "compare", "contributors"),
    *("discussions", "edit", "fork", "forks", "generate", "graphs", "issues", "labels", "milestone"),
    *("milestones", "network", "pkgs", "projects", "pull", "pulls", "pulse", "raw", "releases", "security"),
    *("settings", "stargazers", "tags", "tree", "watchers", "wiki"),
}


def open_sources(inputs: Sequence[str], stdin: bytes | None = None) -> LocalSite:
    """The site made of these files, folders and globs. With none and no `stdin`, it is the current folder."""
    if "-" in inputs and stdin is None:
        raise LinkdbError("- stands for stdin, but none was given")
    named = [name for name in inputs if name != "-"]
    documents = find_documents(named if named or stdin is not None else ["."])
    if not documents and stdin is not None and not stdin.strip():
        raise LinkdbError("nothing to check: stdin is empty")
    if not documents and stdin is None:
        where = ", ".join(named) or "the current folder"
        raise LinkdbError(f"nothing to check: there is no document in {where}")
    return SourceSite(_root_of(documents), documents, stdin)


def url_of(path: str) -> str:
    """The made-up URL of a path that is relative to the root."""
    return BASE_URL + encode(path.replace(os.sep, "/"))


def _root_of(documents: Sequence[str]) -> str:
    """The repository that holds them all. Outside one, the current folder or the one that they share."""
    here = os.getcwd()
    try:
        shared = os.path.commonpath({os.path.dirname(path) for path in documents} or {here})
    except ValueError as error:
        raise LinkdbError("the files to check must be on one drive") from error
    is_below_here = os.path.join(shared, "").startswith(os.path.join(here, ""))
    return repository_root(shared) or (here if is_below_here else shared)


class SourceSite:
    base_url = BASE_URL
    is_source = True
    explanation = ""

    def __init__(self, root: str, documents: Sequence[str], stdin: bytes | None) -> None:
        self._root = os.path.join(root, "")
        self._here = os.path.join(os.getcwd(), "")
        self._documents = dict.fromkeys(documents)
        self._stdin = stdin
        self._list = lru_cache(_LISTINGS_KEPT)(_list)
        self.root = os.path.relpath(root)

    def owns(self, url: str) -> bool:
        return url.startswith(BASE_URL)

    def pages(self) -> Iterable[str]:
        for path in self._documents:
            yield url_of(path.removeprefix(self._root))
        if self._stdin is not None:
            yield BASE_URL + STDIN_NAME

    def is_error_page(self, url: str) -> bool:
        return False

    def link_lists(self) -> Iterable[LinkList]:
        return ()

    def notes(self) -> Iterable[str]:
        return ()

    async def fetch(self, request: Request) -> Response:
        address, _, query = request.url.removeprefix(BASE_URL).partition("?")
        if address == STDIN_NAME and self._stdin is not None:
            return Response(200, {"content-type": SCANNED_TEXT}, self._stdin, file=STDIN_NAME)
        start = self._root
        if steps_up := address.count(ABOVE_ROOT) if address.startswith(ABOVE_ROOT) else 0:
            address = address.replace(ABOVE_ROOT, "")
            if steps_up >= _STEPS_TO_PROJECT_PAGE and address.partition("/")[0] in _GITHUB_PROJECT_PAGES:
                raise FetchError(
                    "excluded", "it leads to one of the project's pages on GitHub, not to a file"
                )
            if repository_root(self._root):
                return Response(404, detail="it leads out of the repository")
            start = os.path.normpath(os.path.join(start, *[os.pardir] * steps_up))
        names = [decode(segment) for segment in address.split("/") if segment]
        try:
            return self._answer(start, names, as_code="plain=1" in query.split("&"))
        except PermissionError:
            return Response(403, detail="no permission to read it")
        except OSError as error:
            raise_if_exhausted(error)
            return Response(404, detail=error.strerror)

    async def aclose(self) -> None:
        self._list.cache_clear()

    def _answer(self, start: str, names: list[str], *, as_code: bool) -> Response:
        path, is_folder, is_exact = start, True, True
        for name in names:
            entries = self._list(path) if is_folder else {}
            if name not in entries:
                is_exact = False
                name = next((entry for entry in entries if entry.casefold() == name.casefold()), "")
                if not name:
                    return Response(404, detail="there is no such file or folder")
            path, is_folder = os.path.join(path, name), entries[name]
        if not is_exact:
            return Response(404, detail=f"the letter case differs from {self._as_typed(path)}")
        if is_folder:
            return self._folder(path)
        if not os.path.exists(path):
            return Response(404, detail="it is a symbolic link that leads nowhere")
        return self._file(path, _OTHER_FILE if as_code else self._type_of(path))

    def _folder(self, path: str) -> Response:
        """A folder shows its README, so a fragment is looked for there."""
        files = {name.lower(): name for name, is_folder in self._list(path).items() if not is_folder}
        for name in _FOLDER_PAGES:
            if name in files and os.path.isfile(page := os.path.join(path, files[name])):
                return self._file(page, self._type_of(page))
        return Response(200, {"content-type": _OTHER_FILE}, file=self._as_typed(path))

    def _type_of(self, path: str) -> str:
        media_type = type_of_source(path) or SCANNED_TEXT
        if path in self._documents or (media_type != SCANNED_TEXT and os.path.isfile(path)):
            return media_type
        return _OTHER_FILE

    def _file(self, path: str, media_type: str) -> Response:
        if media_type == _OTHER_FILE:
            return Response(200, {"content-type": media_type}, file=self._as_typed(path))
        return FileResponse(path, media_type, shown=self._as_typed(path))

    def _as_typed(self, path: str) -> str:
        relative = path.removeprefix(self._here) if path.startswith(self._here) else os.path.relpath(path)
        return printable(relative or ".")


def _list(folder: str) -> dict[str, bool]:
    """Whether each entry is a folder, by its name."""
    with os.scandir(folder) as entries:
        return {
            entry.name: os.path.isdir(entry) if entry.is_symlink() else entry.is_dir() for entry in entries
        }
