"""The response for a file, which is opened only if its body is read here."""

import os
from io import FileIO

from linkdb.transport.base import FetchError, Response
from linkdb.transport.folder.files import File, media_type, printable
from linkdb.transport.machine import raise_if_exhausted

PIECE_SIZE = 1 << 20


class FileResponse(Response):
    def __init__(self, file: File, *, withheld: bool) -> None:
        """Raises OSError."""
        path = file.path
        if not os.access(path, os.R_OK) and os.path.exists(path):
            raise PermissionError(path)
        self._left = os.stat(path).st_size
        self._stream: FileIO | None = None
        super().__init__(200, file=printable(path))
        self.headers = {"content-type": [media_type(file.name)], "content-length": [str(self._left)]}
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
