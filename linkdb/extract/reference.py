"""html5lib, the reference parser. The one module that imports it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import html5lib
import webencodings

from linkdb.extract.events import Event, start
from linkdb.extract.model import Unreadable


def events(body: bytes, encoding: str) -> Iterator[Event]:
    """The tree that html5lib builds from a page in a known encoding."""
    text, _ = webencodings.decode(body, encoding)
    try:
        root = html5lib.parse(text)
    except (AssertionError, RecursionError) as error:
        raise Unreadable(f"html5lib gave up on this page ({type(error).__name__})") from error
    pending: list[Element | str | None] = [root]
    while pending:
        item = pending.pop()
        if item is None or isinstance(item, str):
            yield item
            continue
        if item.tail:
            pending.append(item.tail)
        # A comment's tag is a function.
        if isinstance(item.tag, str):
            yield start(item.tag, item.attrib)
            if item.text:
                yield item.text
            pending += [None, *reversed(item)]
