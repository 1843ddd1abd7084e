"""A worker process: jobs come in on standard input, and visits go out on what was standard output."""

import gc
import os
from contextlib import aclosing, suppress

import trio

from linkdb.engine.channel import Outbox, batches
from linkdb.engine.desk import Desk
from linkdb.engine.visit import Visitor
from linkdb.errors import LinkdbError

_LINGER, _LINGER_BACKLOG = 0.005, 24
"""With this many jobs still to do, visits wait some seconds for others, and wake the coordinator less."""


def main() -> None:
    pipes = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # what a task prints must not end up among the visits
    # Links make millions of tuples and no cycles, so frequent collection would find nothing.
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    gc.enable()  # it was off for the imports
    trio.run(_Worker().serve, *pipes)


class _Worker:
    """Takes a `Recipe`, then the arguments of `Desk.submit` or `Desk.hold`.

    Gives None once it is ready, then tickets with their visits, or a `LinkdbError` that ends the crawl.
    """

    def __init__(self) -> None:
        self._outbox = Outbox()
        self._desk: Desk | None = None

    async def serve(self, jobs: int, visits: int) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._send, trio.lowlevel.FdStream(visits))
            try:
                await self._work(trio.lowlevel.FdStream(jobs))
            except* LinkdbError as errors:
                self._outbox.put(errors.exceptions[0])
            else:
                os._exit(0)

    async def _send(self, stream: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            await self._outbox.send_to(stream, self._linger)
        os._exit(0)

    def _linger(self) -> float:
        return _LINGER if self._desk and self._desk.backlog > _LINGER_BACKLOG else 0

    async def _work(self, stream: trio.abc.ReceiveStream) -> None:
        visitor = None
        async with trio.open_nursery() as nursery, aclosing(batches(stream)) as incoming:
            async for batch in incoming:
                if self._desk is None:
                    visitor = Visitor(batch.pop(0))
                    self._desk = Desk(visitor.visit, nursery, lambda *delivery: self._outbox.put(delivery))
                    self._outbox.put(None)
                for message in batch:
                    (self._desk.hold if len(message) == 2 else self._desk.submit)(*message)
            nursery.cancel_scope.cancel()
        if visitor:
            await visitor.aclose()
