import trio
from hypothesis import example, given, settings
from hypothesis import strategies as st

from linkdb.transport.base import FetchError
from linkdb.transport.http.connection import Connection

SCRAPS = [
    *(b"\r\n", b"\r\n\r\n", b"\n", b"\r", b" ", b"\t", b":", b",", b";", b"\0", b"\xff", b"0", b"2", b"ab"),
    *(b"\r\nContent-Length: ", b"\r\nTransfer-Encoding: ", b"chunked", b"\r\nConnection: upgrade"),
    *(b"\r\nUpgrade: x", b"HTTP/1.1 200 OK", b"HTTP/1.0 101", b"9" * 20),
]


class Recording:
    def __init__(self, data, step):
        self.packets = (data[start : start + step] for start in range(0, len(data), step))

    async def send(self, data):
        pass

    async def receive(self):
        return next(self.packets, b"")


async def outcome(data, step):
    connection = Connection(Recording(data, step))
    try:
        status, _ = await connection.request("GET", b"/", [(b"Host", b"site.test")])
        body = b""
        while piece := await connection.read():
            body += piece
    except FetchError as error:
        return error.reason
    return status, body


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SCRAPS)), st.lists(st.sampled_from(SCRAPS)))
@example([b"\r\nContent-Length: ", b"0" * 5000, b"2"], [b"ab"])
def test_any_answer_has_one_outcome_however_it_is_cut_into_packets(head, body):
    data = b"".join([b"HTTP/1.1 200 OK", *head, b"\r\n\r\n", *body])
    assert trio.run(outcome, data, 1) == trio.run(outcome, data, len(data))
