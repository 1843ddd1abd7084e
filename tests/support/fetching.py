"""Driving a fetcher as the crawl does, and servers that misbehave at the level of bytes."""

import time
from contextlib import asynccontextmanager

import pytest
import trio

from linkdb.transport.base import FetchError, Request
from tests.support.web import HANG_UP

KEEP_OPEN = b""


@asynccontextmanager
async def opened(fetcher, url, method="GET", **options):
    with trio.fail_after(10):
        response = await fetcher.fetch(Request(url, method, **{"allow_private": True} | options))
        try:
            yield response
        finally:
            await response.aclose()


async def get(fetcher, url, method="GET", **options):
    """The response, with its whole body as `.body`."""
    async with opened(fetcher, url, method, **options) as response:
        pieces = []
        while piece := await response.read():
            pieces.append(piece)
    response.body = b"".join(pieces)
    return response


async def failure(fetcher, url, **options):
    with pytest.raises(FetchError) as caught:
        await get(fetcher, url, **options)
    return caught.value


def raw(*parts, close=False):
    """A route that sends each part in a packet of its own, whatever the method."""

    def route(seen):
        for number, part in enumerate(parts):
            time.sleep(0.002 if number else 0)
            seen.socket.sendall(part)
        return HANG_UP if close else KEEP_OPEN

    return route


def connections(server):
    return len({seen.socket for seen in server.seen})
