"""A loopback server for pages made on demand, with a chosen delay, that tallies its traffic.

It shares the machine with the crawler, so it is a bare asyncio protocol that reads only the request line.
"""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import cast

# The HTML at a path, or None for a 404.
Pages = Callable[[str], str | None]

HEAD = b"HTTP/1.1 %s\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"


@dataclass
class Server:
    pages: Pages
    delay: float
    slow_paths: Mapping[str, float]
    """The delay of each path that has its own."""
    urls: list[str] = field(default_factory=list)
    requests: int = 0
    first_request: float = 0.0
    last_answer: float = 0.0
    waiting: int = 0
    most_waiting: int = 0
    waiting_by_host: Counter[str] = field(default_factory=Counter)
    most_waiting_on_a_host: int = 0
    cpu_seconds: float = 0.0  # known once it has stopped

    def asked(self, host: str) -> None:
        self.first_request = self.first_request or time.perf_counter()
        self.requests += 1
        self.waiting += 1
        self.waiting_by_host[host] += 1
        self.most_waiting = max(self.most_waiting, self.waiting)
        self.most_waiting_on_a_host = max(self.most_waiting_on_a_host, self.waiting_by_host[host])

    def answered(self, host: str) -> None:
        self.last_answer = time.perf_counter()
        self.waiting -= 1
        self.waiting_by_host[host] -= 1


class _Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.unread = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.host = transport.get_extra_info("sockname")[0]

    def data_received(self, data: bytes) -> None:
        *requests, self.unread = (self.unread + data).split(b"\r\n\r\n")
        for request in requests:
            method, path, _ = request.split(b" ", 2)
            self.server.asked(self.host)
            if delay := self.server.slow_paths.get(path.decode(), self.server.delay):
                asyncio.get_running_loop().call_later(delay, self.answer, method, path)
            else:
                self.answer(method, path)

    def answer(self, method: bytes, path: bytes) -> None:
        page = self.server.pages(path.decode())
        body = (page or "").encode()
        head = HEAD % (b"404 Not Found" if page is None else b"200 OK", len(body))
        self.server.answered(self.host)
        self.transport.write(head if method == b"HEAD" else head + body)


@contextmanager
def serve_pages(
    pages: Pages,
    *,
    delay: float = 0,
    slow_paths: Mapping[str, float] | None = None,
    hosts: Sequence[str] = ("127.0.0.1",),
) -> Iterator[Server]:
    server = Server(pages, delay, slow_paths or {})
    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(
        loop.create_server(lambda: _Connection(server), hosts, 0, backlog=1024)
    )
    server.urls = ["http://{}:{}/".format(*each.getsockname()) for each in listener.sockets]

    def run() -> None:
        loop.run_forever()
        server.cpu_seconds = time.thread_time()

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        listener.close()
        loop.close()
