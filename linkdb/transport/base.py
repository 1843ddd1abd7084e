"""The fetcher seam: one request in, one response out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol


class Request(NamedTuple):
    url: str
    """Absolute, with no fragment and no credentials."""
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    """All that the crawl wants sent. A fetcher adds only what its protocol needs."""
    allow_private: bool = False
    """Whether the host may have an address that is not global."""
    insecure: bool = False
    """Whether to take any certificate."""
    page: bool = False
    """Whether an HTML answer will be read as one of the site's own pages."""


class Response:
    """An answer whose body is at hand. To stream one, override `read` and `aclose`."""

    def __init__(
        self,
        status: int,
        headers: Mapping[str, str] | Iterable[tuple[str, str]] = (),
        body: bytes = b"",
        *,
        file: str | None = None,
        detail: str | None = None,
    ) -> None:
        self.status = status
        self.headers: dict[str, list[str]] = {}
        """The values of each field, by its name in lower case."""
        for name, value in headers.items() if isinstance(headers, Mapping) else headers:
            self.headers.setdefault(name.lower(), []).append(value)
        self.file = file
        """The file on disk that answered, if one did."""
        self.detail = detail
        """Why it is an error, where more is known than the status says."""
        self.path: str | None = None
        """A file that holds just the body. A worker may read that in place of `read`."""
        self._body = body

    def header(self, name: str) -> str | None:
        """The last value of a field, given its name in lower case."""
        values = self.headers.get(name)
        return values[-1] if values else None

    async def read(self) -> bytes:
        """The next piece of the body, free of any content coding; empty at its end."""
        piece, self._body = self._body, b""
        return piece

    async def read_encoded(self) -> tuple[bytes, Sequence[str]]:
        """As `read`, but a piece may be left in its content codings, which are given with it."""
        return await self.read(), ()

    async def aclose(self) -> None:
        """Let go of whatever was not read."""


class FetchError(Exception):
    """No usable answer came. `reason` is a reason code; `detail` tells a person what to mend."""

    def __init__(self, reason: str, detail: str, *, inconclusive: bool = False) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail
        self.inconclusive = inconclusive
        """Whether a working link can fail so, as by a reset. A refusal or an unknown name is conclusive."""


class Fetcher(Protocol):
    async def fetch(self, request: Request) -> Response:
        """Answer once the headers are in, or raise `FetchError`. Never follow a redirect."""

    async def aclose(self) -> None:
        """Called once, at the end of the crawl."""
