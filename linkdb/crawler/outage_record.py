"""What the client's outage checks ask of the crawl so far, and how they put failures back."""

from collections.abc import Callable

from linkdb.client.outage import FAILURES_IN_A_ROW
from linkdb.crawler.frontier import Frontier
from linkdb.crawler.scope import Scope
from linkdb.store import lookups, requeue
from linkdb.store.records import Answer


class OutageRecord:
    def __init__(self, scope: Scope, frontier: Frontier) -> None:
        self._scope = scope
        self._frontier = frontier

    def working_url(self, host: str) -> str | None:
        with self._frontier.in_file() as db:
            if url := lookups.working_url(db, host):
                return url
            # A few failures on a host that never worked are dead links, as to a retired subdomain.
            return self._scope.home_of(host) if lookups.url_count(db, host) >= FAILURES_IN_A_ROW else None

    def answering_outside_origins(self) -> list[str]:
        with self._frontier.in_file() as db:
            origins = lookups.answering_origins(db)
        return [origin for origin in origins if not self._scope.is_own_host(origin)]

    def take_back(self, host: str | None, since: float, failed: Callable[[Answer], bool]) -> None:
        def is_affected(failure: requeue.Failure) -> bool:
            is_there = failure.site == host if host else not failure.internal
            return is_there and failure.answer.at >= int(since) and failed(failure.answer)

        with self._frontier.in_file() as db:
            requeue.retry(db, requeue.failures(db, is_affected))
