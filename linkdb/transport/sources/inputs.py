"""From the files, folders and globs that the user names to the documents to read."""

import codecs
import glob
import os
import subprocess
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from linkdb.errors import LinkdbError
from linkdb.extract.formats import type_of_source
from linkdb.urls import WEB, without_credentials

_NEVER_DOCUMENTS = {".git", ".hg", ".svn", ".nox", ".tox", ".venv", "node_modules"}
"""Folders that are left out where there is no git to ask."""
_SNIFFED_BYTES = 8000


def find_documents(inputs: Sequence[str]) -> list[str]:
    """The absolute path of each file to read, once. Each input must stand for at least one file."""
    found: dict[str, None] = {}
    for name in inputs:
        found.update(dict.fromkeys(os.path.abspath(path) for path in _expand(name)))
    return list(found)


def documents_under(folder: str) -> list[str]:
    """The files in and below a folder that are documents by their names, less what git ignores."""
    return [path for path in files_under(folder) if type_of_source(path) and _is_plain_file(path)]


def repository_root(folder: str) -> str | None:
    """The nearest folder, from this absolute one upwards, that is the top of a git work tree."""
    folders = map(str, (PurePath(folder), *PurePath(folder).parents))
    return next((each for each in folders if os.path.lexists(os.path.join(each, ".git"))), None)


def _expand(name: str) -> list[str]:
    if os.path.isdir(name):
        return documents_under(name)
    if os.path.isfile(name):
        return [name] if _is_text(name) else []
    if os.path.exists(name):
        raise LinkdbError(f"{name} is not a regular file; to read a pipe, use - and stdin")
    if name.lower().startswith(WEB):
        raise LinkdbError(f"check reads files; for {without_credentials(name)} use linkdb crawl")
    if not glob.has_magic(name):
        raise LinkdbError(f"there is no file or folder {name}")
    if not (matches := _glob(name)):
        raise LinkdbError(f"no document matches {name}")
    return matches


def _glob(pattern: str) -> list[str]:
    """The text files that match, and the documents in the folders that match, less what git ignores."""
    fixed = (
        os.path.join("", *takewhile(lambda part: not glob.has_magic(part), PurePath(pattern).parts)) or "."
    )
    if not os.path.isdir(fixed):
        return []
    matches = {os.path.normpath(path) for path in glob.iglob(pattern, recursive=True)}
    return [
        path
        for path in map(os.path.normpath, files_under(fixed))
        if (
            path in matches
            or (type_of_source(path) and not matches.isdisjoint(map(str, PurePath(path).parents)))
        )
        and _is_plain_file(path)
        and _is_text(path)
    ]


def files_under(folder: str) -> list[str]:
    """The paths in and below a folder, less what git ignores. Some may be links, or deleted since."""
    listed = _git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    # A folder that git ignores as a whole is read all the same when the user names it.
    if listed is None or (not listed and _git(folder, "check-ignore", "--quiet", ".") is not None):
        return sorted(_walk(folder))
    return [os.path.join(folder, name) for name in sorted(set(os.fsdecode(listed).split("\0")) - {""})]


def _git(folder: str, *arguments: str) -> bytes | None:
    """Git's output, or None if it fails: outside a repository, or where it is not installed."""
    if repository_root(os.path.abspath(folder)) is None:
        return None
    # A hook's GIT_DIR and GIT_INDEX_FILE are relative to the top folder, and core.fsmonitor names a program.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")
    }
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=True, env=environment
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _walk(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise LinkdbError(f"cannot list {error.filename}: {error.strerror}") from error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = set(folders) - _NEVER_DOCUMENTS
        yield from (os.path.join(parent, name) for name in files)


def _is_plain_file(path: str) -> bool:
    """A symbolic link is left out: its target's links are relative to another folder, or are private."""
    return os.path.isfile(path) and not os.path.islink(path)


def _is_text(path: str) -> bool:
    """Git's test: a file is binary if there is a NUL near its start. UTF-16 is told by its BOM."""
    if type_of_source(path):
        return True
    try:
        with open(path, "rb") as file:
            start = file.read(_SNIFFED_BYTES)
    except OSError as error:
        raise LinkdbError(f"cannot read {path}: {error.strerror}") from error
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
