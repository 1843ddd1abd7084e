"""Replaces addresses in files, and no other byte."""

import codecs
import difflib
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkdb.errors import LinkdbError
from linkdb.extract.model import Unreadable
from linkdb.fix.generated import as_generated
from linkdb.fix.written import Written, as_crawled

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class CannotEdit(LinkdbError):
    """Its message is the reason, in words that follow the file's name."""


class Edit(NamedTuple):
    start: int
    end: int
    """In bytes."""
    text: str
    """What to write there."""
    href: str
    """What a parser must then read there."""


class EditableFile(NamedTuple):
    name: str
    checksum: int | None
    """Of the bytes that the crawl saw."""
    folders: Sequence[str]
    """It must lie in each of these."""
    is_generator_source: bool

    def read(self) -> bytes:
        path = Path(self.name)
        try:
            for folder in self.folders:
                if not path.resolve().is_relative_to(Path(folder).resolve()):
                    raise CannotEdit(f"it is outside {Path(folder).resolve()}")
            if ".git" in map(str.lower, path.resolve().parts):
                raise CannotEdit("it is one of git's own files")
            if path.is_symlink():
                raise CannotEdit("it is a symbolic link")
            if not path.is_file():
                raise CannotEdit("it is not there; run fix in the folder where the crawl ran")
            body = path.read_bytes()
        except (OSError, RuntimeError, ValueError) as error:
            raise CannotEdit(f"it cannot be read: {error}") from None
        if self.checksum is None:
            raise CannotEdit("the crawl did not record its state; check it again")
        if zlib.crc32(body) != self.checksum:
            raise CannotEdit("it has changed since it was checked")
        return body

    def parse(self, body: bytes) -> list[Written]:
        try:
            return (as_generated if self.is_generator_source else as_crawled)(self.name, body)
        except Unreadable as error:
            raise CannotEdit(f"it cannot be parsed: {error}") from None

    def reads_back(self, body: bytes, written: Sequence[Written], edits: Sequence[Edit]) -> bool:
        """Whether the edited file has the new addresses, and all its others as they were."""
        new = {edit.start: edit.href for edit in edits}
        expected = [unquote(new.get(one.start, one.href)) for one in written]
        return expected == [unquote(one.href) for one in self.parse(edited(body, edits))]

    def write(self, edits: Sequence[Edit]) -> None:
        """The old file stays until the new one is whole."""
        body, path = edited(self.read(), edits), Path(self.name).resolve()
        if not os.access(path, os.W_OK):
            raise CannotEdit("it is read-only")
        try:
            with tempfile.TemporaryDirectory(prefix=".linkdb-", dir=path.parent) as folder:
                draft = Path(folder, "draft")
                draft.write_bytes(body)
                shutil.copymode(path, draft)
                draft.replace(path)
        except OSError as error:
            raise CannotEdit(f"it cannot be written: {error.strerror}") from None

    def diff(self, edits: Sequence[Edit]) -> str:
        """As `git apply` and `patch -p1` read it. Bytes that are not UTF-8 become lone surrogates."""
        body, name = self.read(), Path(os.path.relpath(self.name)).as_posix()
        old, new = (_lines(decoded(one, body)) for one in (body, edited(body, edits)))
        end = "\t" if " " in name else ""
        lines = difflib.unified_diff(old, new, f"a/{name}{end}", f"b/{name}{end}")
        return "".join(
            one if one.endswith("\n") else one + "\n\\ No newline at end of file\n" for one in lines
        )


def decoded(piece: bytes, body: bytes) -> str:
    """A piece of a file as text that `edited` turns into the same bytes again, whatever the encoding."""
    return piece.decode(*_codec(body))


def edited(body: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [body[position : edit.start], edit.text.encode(*_codec(body))]
        position = edit.end
    return b"".join([*pieces, body[position:]])


def _codec(body: bytes) -> tuple[str, str]:
    encoding = _UTF_16.get(body[:2])
    return (encoding, "surrogatepass") if encoding else ("utf-8", "surrogateescape")


def _lines(text: str) -> list[str]:
    """`str.splitlines` would also split at characters that patch takes for text."""
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)
