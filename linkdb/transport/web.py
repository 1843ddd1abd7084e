"""Chooses the fetcher that answers a run's requests to the web."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from linkdb.errors import LinkdbError, describe
from linkdb.settings import plugins
from linkdb.settings.options import Settings
from linkdb.transport.base import Fetcher, FetchError, Request, Response

_FAILURES = (
    *("dns", "connection", "timeout", "tls", "missing-intermediate", "protocol", "proxy", "private-address"),
    *("truncated", "unreadable"),
)


def web_fetcher(settings: Settings) -> Fetcher:
    if settings.fetcher is None:
        from linkdb.transport.http.fetcher import HttpFetcher

        return HttpFetcher(settings.ca_file)
    return _UsersFetcher(settings.fetcher)


@contextmanager
def _blamed(complaint: str) -> Iterator[None]:
    """A mistake in a user's fetcher is one line, and no link's fault."""
    try:
        yield
    except Exception as error:
        if isinstance(error, FetchError) and error.reason in _FAILURES:
            raise
        raise LinkdbError(f"{complaint}: {describe(error)}") from error


class _UsersFetcher:
    def __init__(self, given: Any) -> None:
        self._name = given if isinstance(given, str) else plugins.name_of(given)
        found: Any = plugins.load(given) if isinstance(given, str) else given
        is_factory = isinstance(found, type) or not hasattr(found, "fetch")
        with _blamed(f"cannot make the fetcher {self._name}"):
            self._inner: Fetcher = found() if is_factory else found

    async def fetch(self, request: Request) -> Response:
        complaint = f"the fetcher {self._name} failed on {request.url}"
        with _blamed(complaint):
            response = await self._inner.fetch(request)
        if not isinstance(response, Response):
            raise LinkdbError(f"{complaint}: it gave {type(response).__name__}, not a linkdb.Response")
        return _UsersResponse(response, complaint)

    async def aclose(self) -> None:
        with _blamed(f"cannot close the fetcher {self._name}"):
            await self._inner.aclose()


class _UsersResponse(Response):
    def __init__(self, inner: Response, complaint: str) -> None:
        super().__init__(inner.status, file=inner.file, detail=inner.detail)
        self.headers, self._inner, self._complaint = inner.headers, inner, complaint

    async def read(self) -> bytes:
        with _blamed(self._complaint):
            return bytes(await self._inner.read())

    async def aclose(self) -> None:
        with _blamed(self._complaint):
            await self._inner.aclose()
