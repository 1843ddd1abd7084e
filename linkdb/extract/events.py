"""A document as a flat series of events: how another parser's result reaches `tree`."""

from collections.abc import Mapping
from typing import NamedTuple

XLINK = "http://www.w3.org/1999/xlink"


class Start(NamedTuple):
    tag: str
    attributes: Mapping[str, str]
    position: tuple[int, int] | None = None


Event = Start | str | None
"""An element opens, some text, or the innermost element closes."""


def start(tag: str, attributes: Mapping[str, str], position: tuple[int, int] | None = None) -> Start:
    """A `Start` from names of the form `namespace}local`, spelled as the HTML parser spells them."""
    return Start(tag.rpartition("}")[2], {_attribute(name): v for name, v in attributes.items()}, position)


def _attribute(name: str) -> str:
    namespace, _, local = name.removeprefix("{").rpartition("}")
    if not namespace:
        return name
    return f"xlink:{local}" if namespace == XLINK else f"xml:{local}"
