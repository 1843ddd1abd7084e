"""The request slots that all outside hosts share."""

import trio


class SharedSlots:
    """A free slot goes to the request that has waited least.

    That is the next request to a host that has just answered, so its connection is still open. If hundreds of
    hosts took turns instead, each connection would be closed before its host's next turn.
    """

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._waiting: dict[trio.Event, None] = {}

    async def __aenter__(self) -> None:
        if self._free:
            self._free -= 1
            return
        self._waiting[turn := trio.Event()] = None
        try:
            await turn.wait()
        except BaseException:
            if turn.is_set():
                self._release()
            else:
                del self._waiting[turn]
            raise

    async def __aexit__(self, *_: object) -> None:
        self._release()

    def _release(self) -> None:
        if self._waiting:
            turn, _ = self._waiting.popitem()
            turn.set()
        else:
            self._free += 1
