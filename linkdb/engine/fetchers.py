"""Chooses the fetcher that answers a run's requests to the web."""

from typing import Any

from linkdb.engine.job import Recipe
from linkdb.errors import LinkdbError
from linkdb.fetch.base import Fetcher, FetchError, Request, Response
from linkdb.settings import seams

_FAILURES = ("dns", "connection", "timeout", "tls", "protocol", "private-address", "truncated", "unreadable")


def web_fetcher(recipe: Recipe) -> Fetcher:
    if recipe.fetcher is None:
        from linkdb.fetch.http import HttpFetcher

        return HttpFetcher(recipe.ca_file)
    return _UsersFetcher(recipe.fetcher)


class _UsersFetcher:
    """Turns the mistakes of a user's fetcher into one line each."""

    def __init__(self, given: Any) -> None:
        self._name = given if isinstance(given, str) else seams.name_of(given)
        found: Any = seams.load(given) if isinstance(given, str) else given
        try:
            self._inner: Fetcher = (
                found() if isinstance(found, type) or not hasattr(found, "fetch") else found
            )
        except Exception as error:
            raise LinkdbError(f"cannot make the fetcher {self._name}: {seams.describe(error)}") from error

    async def fetch(self, request: Request) -> Response:
        try:
            response = await self._inner.fetch(request)
        except Exception as error:
            if isinstance(error, FetchError) and error.reason in _FAILURES:
                raise
            raise LinkdbError(
                f"the fetcher {self._name} failed on {request.url}: {seams.describe(error)}"
            ) from error
        if not isinstance(response, Response):
            raise LinkdbError(
                f"the fetcher {self._name} gave {type(response).__name__}, not a linkdb.Response"
            )
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()
