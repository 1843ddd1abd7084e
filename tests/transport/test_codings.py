import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest
import trio
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from linkdb.extract.codings import PIECE_SIZE, DecodeError, Decoder, decode
from linkdb.transport.base import FetchError
from tests.support.fetching import failure, get, opened
from tests.support.web import answer

TEXT = b"<p>hello</p>" * 1000
CODERS = [
    ("gzip", lambda data: gzip.compress(data, 1)),
    ("X-Gzip", lambda data: gzip.compress(data[:7], 1) + gzip.compress(data[7:], 1) + b"\0junk"),
    ("gzip", lambda data: gzip.compress(data, 1)[:-8]),
    ("gzip", lambda data: b"\x1f\x8b\x08\x1e......\x02\0ab.html\0note\0.." + gzip.compress(data)[10:-3]),
    ("deflate", lambda data: zlib.compress(data, 1)),
    ("deflate", lambda data: zlib.compress(data, 1, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=2)),
    ("zstd", zstandard.compress),
    ("zstd", lambda data: zstandard.compress(data[:7]) + zstandard.compress(data[7:])),
    ("br, identity,gzip", lambda data: gzip.compress(brotli.compress(data, quality=2))),
]
each_coding = pytest.mark.parametrize(("name", "encode"), CODERS, ids=[name for name, _ in CODERS])


@each_coding
@given(body=st.binary(), step=st.integers(1, 40))
def test_a_body_decodes_however_it_is_cut_up(name, encode, body, step):
    data, decoder = encode(body * 20), Decoder([name])
    pieces = [piece for at in range(0, len(data), step) for piece in decoder.feed(data[at : at + step])]
    decoder.finish()
    assert b"".join(pieces) == body * 20


@each_coding
@pytest.mark.parametrize("size", [PIECE_SIZE, 3 * PIECE_SIZE + 1])
async def test_large_bodies_arrive_whole(fetcher, serve, name, encode, size):
    body = random.Random(1).randbytes(300_000).ljust(size)
    server = serve({"/": answer(body=encode(body), Content_Encoding=name)})
    assert (await get(fetcher, server.url)).body == body


@each_coding
async def test_a_bomb_is_decoded_only_as_far_as_it_is_read(fetcher, serve, name, encode):
    server = serve({"/": answer(body=encode(bytes(40 * PIECE_SIZE)), Content_Encoding=name)})
    async with opened(fetcher, server.url) as response:
        tracemalloc.start()
        sizes = [len(await response.read()) for _ in range(3)]
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert all(0 < size <= PIECE_SIZE for size in sizes)
    assert peak < 24 * PIECE_SIZE


@each_coding
async def test_a_stream_cut_short_is_truncated(fetcher, serve, name, encode):
    server = serve({"/": answer(body=encode(TEXT)[:-15], Content_Encoding=name)})
    assert (await failure(fetcher, server.url)).reason == "truncated"


@pytest.mark.parametrize("name", ["gzip", "deflate", "br", "zstd", "compress", "gzip," * 6])
async def test_a_wrong_or_unknown_coding_fails_only_when_the_body_is_read(fetcher, serve, name):
    server = serve({"/": answer(body=b"\xff" * 99, Content_Encoding=name)})
    async with opened(fetcher, server.url) as response:
        with pytest.raises(FetchError) as caught:
            await response.read()
    assert (response.status, caught.value.reason) == (200, "unreadable")


async def test_an_empty_body_needs_no_decoding(fetcher, serve):
    assert (await get(fetcher, serve({"/": answer(Content_Encoding="gzip")}).url)).body == b""


async def test_decoding_that_makes_nothing_can_be_cancelled(fetcher, serve):
    nothing = gzip.compress(gzip.compress(b"") * 5000)
    server = serve({"/": answer(body=nothing, Content_Encoding="gzip, gzip")})
    async with opened(fetcher, server.url) as response:
        with trio.CancelScope() as scope:
            scope.cancel()
            await response.read()
    assert scope.cancelled_caught


@each_coding
async def test_a_body_can_be_taken_encoded_and_decoded_later(fetcher, serve, name, encode):
    server = serve({"/": answer(body=encode(TEXT), Content_Encoding=name)})
    async with opened(fetcher, server.url) as response:
        data, codings = await response.read_encoded()
        while piece := (await response.read_encoded())[0]:
            data += piece
    assert data == encode(TEXT)
    assert decode(data, codings, len(TEXT)) == TEXT
    with pytest.raises(DecodeError, match="too-large"):
        decode(data, codings, len(TEXT) - 1)
    with pytest.raises(DecodeError, match="truncated"):
        decode(data[: len(data) // 2], codings, len(TEXT))
