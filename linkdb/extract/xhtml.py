"""XHTML, read as XML. expat does it, because it knows namespaces, entities and line numbers."""

from collections.abc import Iterator
from functools import cache
from html.entities import html5
from xml.parsers import expat

from linkdb.extract.events import Event, start
from linkdb.extract.model import Unreadable

_PIECE = 1 << 20


def events(text: str) -> Iterator[Event]:
    """Raises Unreadable unless the text is well-formed. Nothing outside it is ever opened."""
    ready: list[Event] = []
    parser = expat.ParserCreate(namespace_separator="}")
    parser.buffer_text = True
    room = 2 * len(text) + _PIECE

    def spend(size: int) -> None:
        nonlocal room
        room -= size
        if room < 0:
            raise Unreadable("its XML entities expand to far more than the page")

    def on_text(data: str) -> None:
        spend(len(data))
        ready.append(data)

    def on_start(tag: str, attributes: dict[str, str]) -> None:
        spend(len("<a/>") + len(attributes) + sum(map(len, attributes.values())))
        ready.append(start(tag, attributes, (parser.CurrentLineNumber, parser.CurrentColumnNumber)))

    def on_external(context: str | None, *_: str | None) -> int:
        # HTML, "parsing XML documents": browsers put the named characters in place of the DTD.
        if context is None:
            parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_NEVER)
            parser.ExternalEntityRefHandler = None
            parser.ExternalEntityParserCreate(None).Parse(_named_characters(), True)
        return 1

    parser.StartElementHandler = on_start
    parser.EndElementHandler = lambda _: ready.append(None)
    parser.CharacterDataHandler = on_text
    parser.ExternalEntityRefHandler = on_external
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    for offset in range(0, len(text) + 1, _PIECE):
        try:
            parser.Parse(text[offset : offset + _PIECE], offset + _PIECE > len(text))
        except expat.ExpatError as error:
            raise Unreadable(f"not well-formed XML: {error}") from error
        yield from ready
        ready.clear()


@cache
def _named_characters() -> str:
    # Escaped twice, since a replacement text is parsed again and some of these are `<` or `&`.
    return "".join(
        f'<!ENTITY {name[:-1]} "{"".join(f"&#38;#{ord(c)};" for c in value)}">'
        for name, value in html5.items()
        if name.endswith(";")
    )
