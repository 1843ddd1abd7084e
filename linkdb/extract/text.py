"""Text as a visitor reads it: that of one element, and that of a whole page."""

import string
from hashlib import sha256

from linkdb.extract.tree import Comment, Element, Text, Tree

NOT_TEXT = frozenset({"script", "style", "template"})
_BLOCKS = frozenset(
    {
        *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "div"),
        *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5"),
        *("h6", "header", "hgroup", "hr", "legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre"),
        *("section", "summary", "table", "td", "th", "tr", "ul"),
    }
)
"""The elements that start a new line or cell, and so end a word (HTML, "Rendering")."""

_UNSEEN_TAGS = (*NOT_TEXT, "noscript", "noframes", "iframe", "title", "desc")

_HIDDEN = "[hidden]:not([hidden=until-found],[id^='S:'])"
"""React streams content into hidden elements with such ids, and its script then shows them."""

_SPACE_BYTES = string.whitespace.encode()
# In UTF-8, these bytes continue a character, or start a punctuation mark, a symbol or an emoji.
_NOT_LETTER_BYTES = string.punctuation.encode() + bytes([*range(0x80, 0xC0), 0xC2, 0xE2, 0xEF, 0xF0])
_CJK_BYTES = range(0xE3, 0xEA)
_BYTE_CLASSES = bytes(
    ord(" " if byte in _SPACE_BYTES else "C" if byte in _CJK_BYTES else "a") for byte in range(256)
)


def text_of(element: Element, skip: frozenset[str] = NOT_TEXT) -> str:
    """The text below an element, with a space around each block. White space is not collapsed."""
    pieces = []
    stack = [(iter(element), "")]
    while stack:
        children, edge = stack[-1]
        child = next(children, None)
        if child is None:
            pieces.append(edge)
            stack.pop()
        elif isinstance(child, Text):
            pieces.append(child.data)
        elif isinstance(child, Element) and child.tag not in skip:
            edge = " " if child.tag in _BLOCKS else ""
            pieces.append(edge)
            stack.append((iter(child), edge))
    return "".join(pieces)


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def visible_text(tree: Tree, without: str = "") -> str:
    """The text of the body, with a space at every tag, less the elements that `without` selects.

    Skipping elements in Python would take several times as long as parsing. So those that show no text are
    taken out of the tree while the parser's own iterator runs.
    """
    document = tree.document
    body = document.find("body")
    if body is None:
        return ""
    hidden = f":is({_HIDDEN},{without})" if without else _HIDDEN
    unseen = document.select(f"{hidden}:not({hidden} *)")
    for tag in _UNSEEN_TAGS:
        unseen += document.find_all(tag)
    placeholders = {element: Comment("") for element in unseen}
    for element, placeholder in placeholders.items():
        element.replace_with(placeholder)
    text = " ".join(body.stripped_strings)
    for element, placeholder in placeholders.items():
        placeholder.replace_with(element)
    return text.replace("\xa0", " ")


def count_words(text: str) -> int:
    """Punctuation alone is no word. Chinese and Japanese have no spaces, so each character counts as one."""
    classes = text.encode(errors="replace").translate(_BYTE_CLASSES, _NOT_LETTER_BYTES)
    spaced = classes.count(b" a") + classes.startswith(b"a")
    return spaced + classes.count(b"C") if b"C" in classes else spaced


def text_hash(text: str) -> str | None:
    """The same for texts that differ only in white space. None if there is no text."""
    dense = text.encode(errors="replace").translate(None, _SPACE_BYTES)
    return sha256(dense).hexdigest()[:16] if dense else None
