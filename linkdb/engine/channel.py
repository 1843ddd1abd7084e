"""Messages over a worker's pipes, pickled in batches."""

import pickle
import struct
from collections.abc import AsyncGenerator, Callable
from typing import Any

import trio

_LENGTH = struct.Struct("<Q")
_READ_SIZE = 1 << 18


class Outbox:
    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._filled = trio.Event()

    def put(self, message: object) -> None:
        self._messages.append(message)
        self._filled.set()

    async def send_to(self, stream: trio.abc.SendStream, linger: Callable[[], float] = lambda: 0) -> None:
        """Send what is put, for ever. `linger` says how long a batch can afford to wait for more."""
        while True:
            await self._filled.wait()
            if seconds := linger():
                await trio.sleep(seconds)
            batch = pickle.dumps(self._messages, pickle.HIGHEST_PROTOCOL)
            self._messages, self._filled = [], trio.Event()
            await stream.send_all(_LENGTH.pack(len(batch)) + batch)


async def batches(stream: trio.abc.ReceiveStream) -> AsyncGenerator[list[Any], None]:
    """Until the other end closes."""
    buffer = bytearray()
    while data := await stream.receive_some(_READ_SIZE):
        buffer += data
        while len(buffer) >= _LENGTH.size and len(buffer) >= (
            end := _LENGTH.size + _LENGTH.unpack_from(buffer)[0]
        ):
            with memoryview(buffer) as view:
                batch = pickle.loads(view[_LENGTH.size : end])
            del buffer[:end]
            yield batch
