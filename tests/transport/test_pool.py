"""When a connection is used again, and when it is let go."""

import errno
import resource
import socket
import threading

import pytest
import trio

from linkdb.errors import LinkdbError
from linkdb.transport.http import fetcher as http
from linkdb.transport.http import pool
from tests.support.fetching import connections, failure, get, opened, raw
from tests.support.web import HANG_UP, answer


class Watch:
    """A route that sends `data`, then waits for the client to hang up."""

    def __init__(self, data):
        self.data = data
        self.hung_up = threading.Event()

    def __call__(self, seen):
        try:
            seen.socket.sendall(self.data)
            seen.socket.recv(1)
        finally:
            self.hung_up.set()


@pytest.mark.parametrize("method", ["GET", "HEAD"])
async def test_one_connection_serves_request_after_request(fetcher, serve, method):
    chunks = answer(body=b"2\r\nhi\r\n0\r\n\r\n", Content_Length=None, Transfer_Encoding="chunked")
    server = serve({"/": "x" * 500_000, "/chunks": chunks, "/same": answer(304, Content_Length=9)})
    for path in ("", "chunks", "same", "missing", ""):
        await get(fetcher, server.url + path, method)
    assert (len(server.seen), connections(server)) == (5, 1)


async def test_requests_at_once_each_have_a_connection(fetcher, serve):
    together = threading.Barrier(4)
    server = serve({"/": lambda seen: str(together.wait(5))})
    for _ in range(3):
        async with trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(get, fetcher, server.url)
    assert (len(server.seen), connections(server)) == (12, 4)


async def test_a_connection_that_the_server_will_close_is_not_kept(fetcher, serve):
    old = b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n"
    server = serve({"/": answer(Connection="close"), "/old": old})
    for path in ("", "old", ""):
        await get(fetcher, server.url + path)
    assert connections(server) == 3


async def test_a_private_connection_is_not_lent_to_a_request_that_may_not_have_one(fetcher, serve):
    server = serve({"/": "hello"})
    await get(fetcher, server.url)
    assert (await failure(fetcher, server.url, allow_private=False)).reason == "private-address"
    assert len(server.seen) == 1


@pytest.mark.parametrize("late", [False, True])
async def test_a_small_unread_body_does_not_cost_the_connection(fetcher, serve, monkeypatch, late):
    monkeypatch.setattr(http, "SPARE_SECONDS", 5)
    data = answer(404, "x" * 5000)
    server = serve({"/": raw(data[:200], data[200:]) if late else data, "/next": "next"})
    async with opened(fetcher, server.url):
        pass
    assert (await get(fetcher, server.url + "next")).body == b"next"
    assert connections(server) == 1


@pytest.mark.parametrize("length", [5, 10**9, None])
async def test_an_unread_body_that_is_large_or_slow_is_not_waited_for(fetcher, serve, length):
    watch = Watch(answer(Content_Length=length))
    async with opened(fetcher, serve({"/": watch}).url):
        pass
    assert watch.hung_up.wait(5)


@pytest.mark.parametrize("sent", [b"HTTP/1.1 200", answer(body="hel", Content_Length=5)])
async def test_a_cancelled_request_leaves_no_connection_open(fetcher, serve, sent):
    watch = Watch(sent)
    server = serve({"/": watch})
    async with trio.open_nursery() as nursery:
        nursery.start_soon(get, fetcher, server.url)
        while not server.seen:
            await trio.sleep(0.02)
        nursery.cancel_scope.cancel()
    assert watch.hung_up.wait(5)


@pytest.mark.parametrize("last_words", [HANG_UP, answer(408, Connection="close"), b"the rest of some body"])
async def test_a_reused_connection_that_fails_is_replaced_at_no_cost(fetcher, serve, last_words):
    server = serve({"/": lambda seen: last_words if len(server.seen) == 2 else "hello"})
    assert [(await get(fetcher, server.url)).body for _ in range(2)] == [b"hello", b"hello"]
    assert (len(server.seen), connections(server)) == (3, 2)


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("GET", 204), ("GET", 304)])
@pytest.mark.parametrize("body", [b"<p>surplus", answer(500)])
async def test_a_body_that_should_not_be_there_does_not_answer_the_next_request(
    fetcher, serve, method, status, body
):
    server = serve({"/": raw(answer(status, body)), "/next": "next"})
    response = await get(fetcher, server.url, method)
    assert (response.status, response.body) == (status, b"")
    assert (await get(fetcher, server.url + "next")).body == b"next"


async def test_an_answer_sent_while_idle_is_not_taken_for_the_next(fetcher, serve):
    server = serve({"/": "hello"})
    await get(fetcher, server.url)
    server.seen[0].socket.sendall(answer(500))
    assert (await get(fetcher, server.url)).status == 200


async def test_the_oldest_idle_connection_makes_room(fetcher, serve, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE", 2)
    watches = [Watch(answer()) for _ in range(3)]
    for watch in watches:
        await get(fetcher, serve({"/": watch}).url)
    assert watches[0].hung_up.wait(5)
    assert not watches[1].hung_up.is_set()
    await fetcher.aclose()
    assert all(watch.hung_up.wait(5) for watch in watches)


async def test_idle_connections_expire(fetcher, serve, mock_clock):
    watch = Watch(answer())
    await get(fetcher, serve({"/": watch}).url)
    mock_clock.jump(pool.IDLE_SECONDS + 1)
    await get(fetcher, serve().url)
    assert watch.hung_up.wait(5)


def run_out(monkeypatch, code, until=lambda: False):
    """Makes new TCP connections fail with an errno."""
    connect = socket.socket.connect

    def short(sock, address):
        if sock.type == socket.SOCK_STREAM and not until():
            raise OSError(code, "no room")
        return connect(sock, address)

    monkeypatch.setattr(socket.socket, "connect", short)


async def test_idle_connections_are_given_up_when_descriptors_run_out(fetcher, serve, monkeypatch):
    server = serve({"/": "hello"})
    watch = Watch(answer())
    await get(fetcher, serve({"/": watch}).url)
    run_out(monkeypatch, errno.EMFILE, until=lambda: watch.hung_up.wait(0.1))
    assert (await get(fetcher, server.url)).body == b"hello"


@pytest.mark.parametrize("code", [errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL])
async def test_a_lasting_shortage_is_not_blamed_on_the_link(
    fetcher, closed_port, monkeypatch, autojump_clock, code
):
    run_out(monkeypatch, code)
    with pytest.raises(LinkdbError, match="this machine"):
        await get(fetcher, f"http://127.0.0.1:{closed_port}/")


@pytest.mark.parametrize("host", ["127.0.0.1", "unknown.test"])
async def test_a_real_lack_of_descriptors_names_the_remedy(fetcher, names, closed_port, autojump_clock, host):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        with pytest.raises(LinkdbError, match="ulimit -n"):
            await get(fetcher, f"http://{host}:{closed_port}/")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
