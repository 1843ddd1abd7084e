"""Idle connections, kept for the next request on the same route."""

from collections import OrderedDict, deque

import trio

from linkdb.transport.http.connection import Connection
from linkdb.transport.http.dialer import Route

MAX_IDLE = 100
IDLE_SECONDS = 30.0


class Pool:
    """Each step takes constant time. With no task of its own, it expires connections as it is used."""

    def __init__(self) -> None:
        self._by_route: dict[Route, deque[Connection]] = {}
        self._by_age: OrderedDict[Connection, tuple[Route, float]] = OrderedDict()

    def take(self, route: Route) -> Connection | None:
        """The connection used last, which is the least likely to have been closed."""
        now = trio.current_time()
        while self._by_age and next(iter(self._by_age.values()))[1] <= now:
            self._close_oldest()
        while idle := self._by_route.get(route):
            connection = idle.pop()
            del self._by_age[connection]
            if not idle:
                del self._by_route[route]
            if connection.is_quiet():
                return connection
            connection.close()
        return None

    def give(self, route: Route, connection: Connection) -> None:
        self._by_route.setdefault(route, deque()).append(connection)
        self._by_age[connection] = (route, trio.current_time() + IDLE_SECONDS)
        if len(self._by_age) > MAX_IDLE:
            self._close_oldest()

    def clear(self) -> None:
        while self._by_age:
            self._close_oldest()

    def _close_oldest(self) -> None:
        _, (route, _) = self._by_age.popitem(last=False)
        self._by_route[route].popleft().close()
        if not self._by_route[route]:
            del self._by_route[route]
