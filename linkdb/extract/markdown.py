"""Markdown as GitHub shows it: its links, its inline HTML, its bare URLs and its heading anchors.

pyromark counts in UTF-8 bytes, and so does this module until `read_markdown` returns.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from linkdb.extract.markdown_anchors import heading_anchors
from linkdb.extract.plain_text import bare_urls
from linkdb.extract.source_text import HYPERLINK, IMAGE, Scan, SourceText, Written, blank

GITHUB = Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH

_KINDS = {"Link": HYPERLINK, "Image": IMAGE}
_BLOCKS_OF_TEXT = ("Paragraph", "TableCell", "Item")
_NO_SPAN = {"start": 0, "end": 0}
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t\r]*\n(?![ \t\r]*\n)(?:.*\n)*?(?:\1|\.\.\.)[ \t\r]*$", re.M)
_DEFINITION_LABEL = re.compile(rb"\[(?:\\.|[^\\\]])*+\]:", re.S)
_DESTINATION = re.compile(rb"[ \t]*+(?:\r?\n[ \t>]*+)?(?:<((?:\\.|[^\\>])*+)>|(\S*+))")
_ESCAPE_OR_PARENTHESIS = re.compile(rb"\\.|[()]")
_QUOTE_MARKERS = re.compile(rb"(?<=\n)[ \t>]+")
_UNLINKED_TEXT_TAG = re.compile(r"<(/?)(?:a|code|kbd|pre|samp|tt)[\s>]", re.I)
_RAW_TEXT_TAG = re.compile(
    r"<(iframe|noembed|noframes|plaintext|script|select|style|template|textarea|title|xmp)(?=[\s/>])", re.I
)
_REST_OF_WORD = re.compile(rb"[^\s<`]{0,2000}")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&amp;")
_WORTH_PARSING = re.compile(rb"=|<h[1-6]|<style", re.I)


class Markdown(NamedTuple):
    links: list[Written]
    headings: list[str]
    html_anchors: list[str]

    def as_scan(self) -> Scan:
        # GitHub gives the id `readme` to the box in which it shows the file.
        anchors = [*heading_anchors(self.headings), *self.html_anchors, "readme"]
        return Scan(self.links, anchors, self.headings[0].strip() if self.headings else None)


def scan(text: str) -> Scan:
    return read_markdown(without_front_matter(text)).as_scan()


def without_front_matter(text: str) -> str:
    # pyromark's own option would also take two rules further down for front matter.
    return _FRONT_MATTER.sub(blank, text, count=1) if text.startswith(("---", "+++")) else text


def read_markdown(text: str, options: Options = GITHUB) -> Markdown:
    reader = _Reader(text, options)
    reader.read()
    links = _in_characters(reader.links, reader.data)
    anchors: list[str] = []
    if reader.html and _WORTH_PARSING.search(reader.html):
        anchors = _read_html(reader, links)
    return Markdown(links, [heading for _, heading in sorted(reader.headings)], anchors)


def _read_html(reader: "_Reader", links: list[Written]) -> list[str]:
    """Add the HTML's links to `links` and its headings to the reader's. Return its anchors."""
    from linkdb.extract.html_source import read_markup

    html = SourceText(bytes(reader.html))
    markup = read_markup(without_unclosed_raw_text(html.text))
    spans = (offset for link in markup.links for offset in link[:2])
    at = html.byte_offsets([*spans, *(offset for offset, _ in markup.headings)])
    in_bytes = [Written(at[start], at[end], *rest) for start, end, *rest in markup.links]  # type: ignore[arg-type]
    links += _in_characters(in_bytes, reader.data)
    reader.headings += [(at[offset], heading.strip()) for offset, heading in markup.headings]
    return markup.anchors


def without_unclosed_raw_text(html: str) -> str:
    """A `<title>` that prose mentions would swallow all later HTML. GitHub shows it as text."""
    lower = html.lower()
    closed = {name for name in set(_RAW_TEXT_TAG.findall(lower)) if f"</{name}" in lower}
    return _RAW_TEXT_TAG.sub(lambda tag: tag[0] if tag[1].lower() in closed else blank(tag), html)


def _in_characters(links: list[Written], data: bytes) -> list[Written]:
    if data.isascii():
        return links
    at, previous, total = {}, 0, 0
    for offset in sorted({offset for link in links for offset in link[:2]}):
        total += len(data[previous:offset].decode())
        at[offset], previous = total, offset
    return [Written(at[link.start], at[link.end], link.kind, link.href, link.text) for link in links]


Event = tuple[Any, Any]


class _Reader:
    def __init__(self, text: str, options: Options) -> None:
        self._text = text
        self._options = options
        self._events: Iterator[Event] = pyromark.events_with_range(text, options=options, merge_text=True)
        self._definitions: dict[str, int] | None = None
        self._in_unlinked_html = False
        self._cell_end = self._last_url_end = 0
        self.data = text.encode()
        self.links: list[Written] = []
        self.headings: list[tuple[int, str]] = []
        self.html = bytearray()
        """The document with spaces in place of all but its HTML. Empty if it has none."""

    def read(self, until: str | None = None) -> tuple[str, int]:
        """Take events up to the end of the element `until`. Return their text, and where the last ends.

        This is the hot path: the commonest events come first, and most of them call no method.
        """
        words: list[str] = []
        last = _NO_SPAN
        for event, span in self._events:
            if "Text" in event:
                words.append(text := event["Text"])
                if self._in_unlinked_html:
                    self._keep_html(span["start"], span["end"])
                elif ("://" in text or "www." in text) and until not in _KINDS:
                    self._add_bare_urls(span["start"], span["end"])
            elif "End" in event:
                if until and until in event["End"]:
                    break
                if self._in_unlinked_html and event["End"] in _BLOCKS_OF_TEXT:
                    self._in_unlinked_html = False
            elif "Start" in event:
                if type(tag := event["Start"]) is dict:
                    words.append(self._take_element(tag, span["start"], span["end"], until))
                elif tag == "TableCell":
                    self._cell_end = span["end"]
            elif type(event) is str:
                words.append(" ")
            elif "Code" in event:
                words.append(event["Code"])
            elif "Html" in event:
                self._keep_html(span["start"], span["end"])
            elif "InlineHtml" in event:
                self._keep_html(span["start"], span["end"])
                if tag := _UNLINKED_TEXT_TAG.match(event["InlineHtml"]):
                    self._in_unlinked_html = not tag[1] and not event["InlineHtml"].endswith("/>")
            last = span
        return "".join(words) if until else "", last["end"]

    def _take_element(self, tag: dict[str, Any], start: int, end: int, parent: str | None) -> str:
        """Take all its events if it is an element that matters, and return its text."""
        if "Link" in tag:
            return self._add_link("Link", tag["Link"], start, end)
        if "Image" in tag:
            alt = self._add_link("Image", tag["Image"], start, end)
            return "" if parent == "Heading" else alt
        if "Heading" in tag:
            self.headings.append((start, self.read("Heading")[0]))
            self._in_unlinked_html = False
        elif "CodeBlock" in tag:
            for event, _ in self._events:
                if "End" in event:
                    break
        return ""

    def _add_link(self, name: str, link: Any, start: int, end: int) -> str:
        text, text_end = self.read(name)
        form, href, kind = link["link_type"], link["dest_url"], _KINDS[name]
        if form == "Inline":
            at = self.data.find(b"](", max(start, text_end), end) + 2
            is_plain = self.data[at : end - 1] == href.encode()
            span = (at, end - 1) if is_plain else self._destination(at)
        elif form in ("Autolink", "Email"):
            span, href = (start + 1, end - 1), href if form == "Autolink" else f"mailto:{href}"
        else:
            span = self._destination(self._definition(link["id"]))
        # A browser would read a backslash as a slash, but the renderer escapes it first.
        self.links.append(Written(*span, kind, href.replace("\\", "%5C"), text))
        return text

    def _destination(self, start: int) -> tuple[int, int]:
        """CommonMark, "link destination": in angle brackets, or up to a space or an unmatched parenthesis."""
        found = _DESTINATION.match(self.data, start)
        assert found
        if found[1] is not None:
            return found.span(1)
        depth = 0
        for mark in _ESCAPE_OR_PARENTHESIS.finditer(self.data, *found.span(2)):
            depth += (mark[0] == b"(") - (mark[0] == b")")
            if depth < 0:
                return found.start(2), mark.start()
        return found.span(2)

    def _definition(self, label: str) -> int:
        """The offset after the `[label]:` that defines a reference."""
        if self._definitions is None:
            self._definitions = {
                _label_key(name): found.end()
                for name, definition in pyromark.reference_definitions(
                    self._text, options=self._options
                ).items()
                if (found := _DEFINITION_LABEL.search(self.data, definition["span"]["start"]))
            }
        return self._definitions[_label_key(label)]

    def _add_bare_urls(self, start: int, end: int) -> None:
        """GitHub finds them before emphasis, so one that starts in this text may run on past it."""
        start = max(start, self._last_url_end)
        if start >= end:
            return
        rest = _REST_OF_WORD.match(
            self.data, end, self._cell_end if end <= self._cell_end else len(self.data)
        )
        text = self.data[start : rest.end() if rest else end].decode(errors="ignore")
        position = 0
        for url in bare_urls(text):
            start += len(text[position : url.start].encode())
            if start >= end:
                break
            position = url.start
            self._last_url_end = start + len(text[url.start : url.end].encode())
            self.links.append(Written(start, self._last_url_end, HYPERLINK, _unescape(url.href), ""))

    def _keep_html(self, start: int, end: int) -> None:
        self.html += b" " * (start - len(self.html))
        self.html += _QUOTE_MARKERS.sub(_blank_quote_markers, self.data[start:end])


def _unescape(url: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or "&", url)


def _blank_quote_markers(found: re.Match[bytes]) -> bytes:
    """A tag that is wrapped inside a block quote has the quote's markers in it. A lone `>` ends the tag."""
    return found[0] if found.end() == len(found.string) else b" " * len(found[0])


def _label_key(label: str) -> str:
    return " ".join(label.split()).casefold()
