"""A worker process: jobs come in on standard input, and visits go out on what was standard output."""

import gc
import os
from contextlib import aclosing, suppress

import trio

from linkdb.engine.channel import Outbox, batches
from linkdb.engine.desk import Desk
from linkdb.engine.job import Recipe
from linkdb.engine.visit import Visitor
from linkdb.errors import LinkdbError

_LINGER = 0.004


def main() -> None:
    pipes = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # what a task prints must not end up among the visits
    # Links make millions of tuples and no cycles, so frequent collection would find nothing.
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    trio.run(_serve, *pipes)


async def _serve(jobs: int, visits: int) -> None:
    outbox = Outbox()
    desks: list[Desk] = []

    async def send() -> None:
        with suppress(trio.BrokenResourceError):
            await outbox.send_to(
                trio.lowlevel.FdStream(visits), lambda: _LINGER * (desks[0].backlog > 16 if desks else 0)
            )
        os._exit(0)

    async with trio.open_nursery() as sender:
        sender.start_soon(send)
        try:
            await _work(jobs, outbox, desks)
        except* LinkdbError as errors:
            outbox.put(errors.exceptions[0])


async def _work(jobs: int, outbox: Outbox, desks: list[Desk]) -> None:
    visitor = None
    async with trio.open_nursery() as nursery, aclosing(batches(trio.lowlevel.FdStream(jobs))) as incoming:
        async for batch in incoming:
            for message in batch:
                if isinstance(message, Recipe):
                    visitor = Visitor(message)
                    desks.append(Desk(visitor.visit, nursery, lambda *delivery: outbox.put(delivery)))
                    outbox.put(None)
                elif len(message) == 2:
                    desks[0].hold(*message)
                else:
                    desks[0].submit(*message)
        nursery.cancel_scope.cancel()
    if visitor:
        await visitor.aclose()
    os._exit(0)
