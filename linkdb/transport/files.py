"""What a built folder and source files share: a path's form in a URL, and a file as a response."""

import os
from io import FileIO
from urllib.parse import quote, unquote

from linkdb.transport.base import FetchError, Response
from linkdb.transport.machine import raise_if_exhausted

PIECE_SIZE = 1 << 20

_PLAIN_IN_PATHS = "/!$&'()*+,:;=@[]|"


def encode(path: str) -> str:
    return quote(path, safe=_PLAIN_IN_PATHS, errors="surrogateescape")


def decode(address: str) -> str:
    return unquote(address, errors="surrogateescape") if "%" in address else address


def printable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


class FileResponse(Response):
    def __init__(
        self, path: str, media_type: str, *, shown: str | None = None, withheld: bool = False
    ) -> None:
        """`shown` is the path for reports, if not `path`. Raises OSError."""
        if not os.access(path, os.R_OK) and os.path.exists(path):
            raise PermissionError(path)
        self._left = os.stat(path).st_size
        self._stream: FileIO | None = None
        super().__init__(200, file=printable(shown or path))
        self.headers = {"content-type": [media_type], "content-length": [str(self._left)]}
        self.path = None if withheld else path

    async def read(self) -> bytes:
        if self.path is None:
            raise FetchError(
                "unreadable", "it is a symbolic link to another type of file, outside the folder"
            )
        if not self._left:
            return b""
        try:
            self._stream = self._stream or FileIO(self.path)
            piece = self._stream.read(min(self._left, PIECE_SIZE))
        except OSError as error:
            raise_if_exhausted(error)
            raise FetchError("unreadable", f"the file cannot be read: {error.strerror}") from error
        if not piece:
            raise FetchError("truncated", "the file shrank while it was being read")
        self._left -= len(piece)
        return piece

    async def aclose(self) -> None:
        self._left = 0
        if self._stream:
            self._stream.close()
