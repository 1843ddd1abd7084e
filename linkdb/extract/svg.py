"""The ids in an SVG file, which `<use href="icons.svg#name">` refers to."""

from linkdb.extract import xhtml
from linkdb.extract.encoding import XML_DECLARATION, decode
from linkdb.extract.events import Start
from linkdb.extract.model import Parsed


def read_svg_anchors(body: bytes) -> Parsed:
    """Raises Unreadable unless the file is well-formed XML, as browsers then draw none of it."""
    text, encoding = decode(body, None, XML_DECLARATION)
    ids = {event.attributes.get("id") for event in xhtml.events(text) if isinstance(event, Start)}
    return Parsed(anchors=sorted(filter(None, ids)), encoding=encoding)
