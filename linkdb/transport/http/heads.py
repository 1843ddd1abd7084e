"""The head of an HTTP/1 message: writing a request's, and finding, parsing and mending an answer's."""

import re
from collections.abc import Sequence
from contextlib import suppress

from httptools import HttpParserError, HttpResponseParser

from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError
from linkdb.transport.http.wire import Wire

MAX_HEAD_SIZE = 256 * 1024

Fields = list[tuple[bytes, bytes]]

_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"HTTP/([0-9]\.[0-9]|[23])[ \t]+([1-9][0-9][0-9])(?![0-9])", re.IGNORECASE)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"^([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:(.*)", re.MULTILINE)
_CONTROLS_TO_SPACES = bytes.maketrans(bytes([*range(32), 127]), b" " * 33)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def write_head(method: str, target: bytes, fields: Sequence[tuple[bytes, bytes]]) -> bytes:
    lines = b"\r\n".join(map(b": ".join, fields))
    head = b"%b %b HTTP/1.1\r\n%b\r\n\r\n" % (method.encode(), target, lines)
    if not head.count(b"\n") == head.count(b"\r") == len(fields) + 2:
        raise LinkdbError("a request header holds a line break; check --header and --user-agent")
    return head


async def read_head(wire: Wire) -> tuple[int, bytes, bytes]:
    """The status and head of the final answer, and whatever came after the head."""
    data, searched, allowed = b"", 0, MAX_HEAD_SIZE
    while True:
        if not searched and data[:1] != b"H":
            start = data.lstrip()  # Some servers end a body with a line break that they did not count.
            data, allowed = start, allowed - (len(data) - len(start))
        if data[:5].upper() != b"HTTP/"[: len(data)]:
            raise FetchError("protocol", "the server's answer is not HTTP")
        end = _END.search(data, max(searched - 2, 0))
        size = end.end() if end else len(data)
        if size > allowed:
            raise FetchError("protocol", f"the answer's headers are over {MAX_HEAD_SIZE // 1024} KB")
        if end:
            if not (line := _STATUS.match(data)):
                raise FetchError("protocol", "the answer has no valid status code")
            if (status := int(line[2])) >= 200:
                return status, data[:size], data[size:]
            data, searched, allowed = data[size:], 0, allowed - size
        elif more := await wire.receive():
            data, searched = data + more, size
        else:
            when = "in the middle of its headers" if data else "without answering"
            raise FetchError("connection", f"the server closed the connection {when}", inconclusive=True)


def parse_fields(head: bytes) -> Fields:
    """The fields of a head from `read_head`, with their names in lower case."""
    # Nearly every head is in strict form already, and mending one costs more than parsing it.
    with suppress(HttpParserError):
        fields = _parse_strictly(head)
        # Otherwise lines are folded, or there are transfer codings that browsers pass over.
        one_line_each = head.count(b"\n") == len(fields) + 2
        if one_line_each and dict(fields).get(b"transfer-encoding", b"chunked") == b"chunked":
            return fields
    try:
        return _parse_strictly(_mend(head))
    except HttpParserError as error:
        raise FetchError("protocol", "the answer's headers are not valid HTTP") from error


class _FieldList(Fields):
    def on_header(self, name: bytes, value: bytes) -> None:
        self.append((name.lower(), value.rstrip(b" \t")))


def _parse_strictly(head: bytes) -> Fields:
    fields = _FieldList()
    HttpResponseParser(fields).feed_data(head)
    return fields


def _mend(head: bytes) -> bytes:
    """A head from `read_head` in strict form, meaning what it would mean to a browser."""
    fields = [
        (name.lower(), value.translate(_CONTROLS_TO_SPACES).strip())
        for name, value in _FIELD.findall(_FOLD.sub(b" ", head))
    ]
    lines = [
        b"%b: %b" % field for field in fields if field[0] not in (b"content-length", b"transfer-encoding")
    ]
    lengths = _members(fields, b"content-length")
    if b"chunked" in _members(fields, b"transfer-encoding"):
        lines.append(b"transfer-encoding: chunked")
    elif len(lengths) > 1:
        raise FetchError("protocol", "the answer has Content-Length headers that disagree")
    else:
        lines += [b"content-length: " + length for length in lengths if length.isdigit() and len(length) < 19]
    version, status = head.split(None, 2)[:2]
    start = b"HTTP/1.%d %b " % (not version.endswith((b"1.0", b"0.9")), status[:3])
    return b"\r\n".join([start, *lines, b"", b""])


def _members(fields: Fields, name: bytes) -> set[bytes]:
    return {part.strip().lower() for key, value in fields if key == name for part in value.split(b",")}


def decode_fields(fields: Fields) -> dict[str, list[str]]:
    """The values of each field as UTF-8.

    A cookie keeps other bytes as surrogates, to be sent back as they came. Elsewhere they are
    percent-encoded, as a browser does to them in Location.
    """
    headers: dict[str, list[str]] = {}
    for name, value in fields:
        text = value.decode("utf-8", "surrogateescape")
        if not text.isascii() and name != b"set-cookie":
            text = _STRAY_BYTE.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:X}", text)
        headers.setdefault(name.decode(), []).append(text)
    return headers
