"""Chooses the fetcher that answers a run's requests to the web."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from linkdb.engine.job import Recipe
from linkdb.errors import LinkdbError
from linkdb.settings import plugins
from linkdb.transport.base import Fetcher, FetchError, Request, Response

_FAILURES = ("dns", "connection", "timeout", "tls", "protocol", "private-address", "truncated", "unreadable")


def web_fetcher(recipe: Recipe) -> Fetcher:
    if recipe.fetcher is None:
        from linkdb.transport.http.fetcher import HttpFetcher

        return HttpFetcher(recipe.ca_file)
    return _UsersFetcher(recipe.fetcher)


@contextmanager
def _blamed(complaint: str) -> Iterator[None]:
    """A mistake in a user's fetcher is one line, and no link's fault."""
    try:
        yield
    except Exception as error:
        if isinstance(error, FetchError) and error.reason in _FAILURES:
            raise
        raise LinkdbError(f"{complaint}: {plugins.describe(error)}") from error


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
        super().__init__(inner.status, file=inner.file)
        self.headers, self._inner, self._complaint = inner.headers, inner, complaint

    async def read(self) -> bytes:
        with _blamed(self._complaint):
            return bytes(await self._inner.read())

    async def aclose(self) -> None:
        with _blamed(self._complaint):
            await self._inner.aclose()
