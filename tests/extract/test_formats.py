import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb.extract.formats import (
    CSS,
    HTML,
    MARKDOWN,
    MDX,
    NOTEBOOK,
    RESTRUCTURED_TEXT,
    SCANNED_TEXT,
    addresses,
    read_source,
    type_of_source,
)
from linkdb.extract.model import Unreadable


def hrefs(text, media_type=MARKDOWN):
    return [address.href for address in addresses(media_type, text.encode())]


def written(body, media_type=MARKDOWN):
    return [body[address.start : address.end] for address in addresses(media_type, body)]


def anchors(text, media_type=MARKDOWN):
    return set(read_source(media_type, text.encode()).anchors) - {"readme"}


def notebook(*cells):
    return json.dumps({"cells": [{"source": source, "cell_type": kind} for kind, source in cells]}, indent=1)


@pytest.mark.parametrize(
    ("name", "media_type"), [("a/B.MD", MARKDOWN), ("a.htm", HTML), ("md", None), ("a.md/LICENSE", None)]
)
def test_the_extension_gives_the_type(name, media_type):
    assert type_of_source(name) == media_type


@pytest.mark.parametrize(
    ("text", "href", "as_written"),
    [
        ("é [a](b.md 'title')", "b.md", "b.md"),
        ("[a](<b c.md>)", "b c.md", "b c.md"),
        ("([a](b(1).md))", "b(1).md", "b(1).md"),
        (r"[a](b\_c&amp;d)", "b_c&d", r"b\_c&amp;d"),
        (r"[a](docs\b.md)", "docs%5Cb.md", r"docs\b.md"),
        ("[`](x)`](b.md)", "b.md", "b.md"),
        ("[](b.md)", "b.md", "b.md"),
        ("[a]()", "", ""),
        ("> [a](\n> b.md)", "b.md", "b.md"),
        ("[a][É  f] [É f]\n\n[é F]:\n  <b.md>", "b.md", "b.md"),
        ("<https://a.test/b>", "https://a.test/b", "https://a.test/b"),
        ("<me@a.test>", "mailto:me@a.test", "me@a.test"),
        ("é (https://a.test/b_(c)).", "https://a.test/b_(c)", "https://a.test/b_(c)"),
        ("**https://a.test/__init__.py**", "https://a.test/__init__.py", "https://a.test/__init__.py"),
        ("www.a.test/?a&amp;b", "http://www.a.test/?a&b", "www.a.test/?a&amp;b"),
        ("|a|b|\n|-|-|\n|https://a.test/|c|", "https://a.test/", "https://a.test/"),
        ("[https://a.test/](b.md)", "b.md", "b.md"),
        ("é <a title='href=x' HREF=b?c&amp;d>https://a.test/</a>", "b?c&d", "b?c&amp;d"),
        ('> é <img\n> src="é.png">', "é.png", "é.png"),
        ('é\r\n\r\n<p>\r\n<img src="b.png">\r\n</p>', "b.png", "b.png"),
        ("A <title> tag, and <img src=b.png>", "b.png", "b.png"),
        ("a[^1]\n\n[^1]: [b](b.md)", "b.md", "b.md"),
    ],
)
def test_each_form_of_link_has_its_address_and_span(text, href, as_written):
    assert set(hrefs(text)) == {href}
    assert set(written(text.encode())) == {as_written.encode()}


@pytest.mark.parametrize(
    "text",
    [
        "`[a](b) https://a.test/`",
        "```\n[a](b) https://a.test/\n```",
        "    [a](b) https://a.test/",
        "a <!-- [a](b) <img src=c> https://a.test/ -->",
        "<!--\n\n[a](b)\n\n-->",
        "---\nurl: https://a.test/\n---",
        "+++\r\nurl = 'https://a.test/'\r\n+++\r\n",
        "a <code>https://a.test/</code>",
        "[unused]: b.md",
        "The https:// scheme",
    ],
)
def test_what_github_does_not_link_is_left_out(text):
    assert hrefs(text) == []


def test_text_between_two_rules_is_no_front_matter():
    assert hrefs("a\n\n---\n[b](c)\n---\n") == ["c"]


def test_a_place_is_where_the_address_is_written():
    parsed = read_source(MARKDOWN, "# T\n\n[é\nb](c) [![d](e)][f]\n\n[f]: g\n".encode())
    rows = [(each.kind.tag, *row) for each in parsed.links for row in zip(*each[1:], strict=True)]
    assert rows == [("a", "c", "é b", 4, 3), ("a", "g", "d", 6, 5), ("img", "e", "d", 4, 12)]
    assert parsed.title == "T"


def test_headings_get_github_s_anchors():
    text = "# Set `up` & *run*!\n<h2>Notes</h2>\n\nNotes\n-----\n# 🚀 Go\n# हिन्दी Ü\n# ![x](y) [A_b](c)\n"
    assert anchors(text) == {"set-up--run", "notes", "notes-1", "-go", "हिन्दी-ü", "हिन्दी-Ü", "-a_b"}


def test_html_and_explicit_ids_are_anchors():
    assert anchors("# A {#b}\n<a name=c></a> <i id=d></i>") == {"a-b", "b", "c", "d"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(encoding, newline):
    body = "---\na: b\n---\n# É\n\né [a](é.md) <img src=b>\n".replace("\n", newline).encode(encoding)
    assert [address[:4] for address in addresses(MARKDOWN, body)] == [("é.md", "a", 6, 6), ("b", "", 6, 21)]
    assert written(body)[0].decode(encoding.replace("16", "16-le")) == "é.md"
    assert "é" in read_source(MARKDOWN, body).anchors


def test_mdx_has_markdown_inside_its_jsx_and_no_links_in_its_code():
    text = """import A from 'https://no.test/a'

{/* [a](no) */}
<Tabs values={[{a: "https://no.test/"}]}>
    <Tab id="first">[a](one)
        ## Inside
        [b](<two>) `<img src="no">`
        ```js
        a[0](no)
        ```
        <img src={no} /> <a href="three">c</a>
    </Tab>
</Tabs>
"""
    assert hrefs(text, MDX) == ["one", "two", "three"]
    assert anchors(text, MDX) == {"first", "inside"}


def test_a_notebook_s_links_are_placed_in_its_json():
    text = notebook(("code", ["a[0](no)"]), ("markdown", ["# My Title\n", '"😀" [a](é.md) $x[0](no)$']))
    (address,) = addresses(NOTEBOOK, text.encode())
    assert address.href == "é.md"
    assert text.splitlines()[address.line - 1][address.column :].startswith(r"\u00e9.md)")
    assert written(text.encode(), NOTEBOOK) == [rb"\u00e9.md"]
    assert anchors(text, NOTEBOOK) == {"my-title", "My-Title"}


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [1]}', notebook(("markdown", [1]))])
def test_other_json_is_unreadable_as_a_notebook(text):
    with pytest.raises(Unreadable):
        read_source(NOTEBOOK, text.encode())


def test_restructured_text_has_no_links_in_code_or_comments():
    text = """My Title
========

See `this <https://a.test/
one>`_, ``https://no.test/`` and https://a.test/two. Run::

    curl https://no.test/

.. code-block:: sh

   curl https://no.test/

.. a comment on https://no.test/
.. _label:
.. _name: https://a.test/three
.. note::

   https://a.test/four
"""
    assert hrefs(text, RESTRUCTURED_TEXT) == [f"https://a.test/{n}" for n in ("one", "two", "three", "four")]
    assert anchors(text, RESTRUCTURED_TEXT) == {"my-title", "label"}


@pytest.mark.parametrize("form", ["{}.", "<{}>", '"{}"', "'{}',", "[a]({})b", "[{}]", "见{}。好", "{}&gt;"])
def test_a_url_in_plain_text_ends_before_the_punctuation(form):
    assert hrefs(form.format("http://[::1]:80/a?b[]=c"), SCANNED_TEXT) == ["http://[::1]:80/a?b[]=c"]


def test_html_addresses_have_spans_in_the_page_s_encoding():
    page = (
        '<meta charset=latin1>é<a href=" é&#46;html ">\r\n<img srcset="a.png 1x, a.png 2x"><style>a{b:url(c)}'
    )
    body = page.encode("latin-1")
    assert written(body, HTML) == [b"\xe9&#46;html", b"a.png", b"a.png", b"c"]
    assert len({address.start for address in addresses(HTML, body)}) == 4


def test_style_sheet_addresses_have_spans():
    assert written("/*é*/@import 'a';\r\nb{c:url( 'd' ) url(e)}".encode(), CSS) == [b"a", b"d", b"e"]


def test_a_reference_is_one_link_however_often_it_is_used():
    body = b"[a][c] [b][c]\n\n[c]: d"
    assert read_source(MARKDOWN, body).links[0].hrefs == ("d",)
    assert [address.text for address in addresses(MARKDOWN, body)] == ["a", "b"]


def test_front_matter_gives_the_title():
    assert read_source(MARKDOWN, b"---\na: b\ntitle: 'C'\n---\n# D").title == "C"


PIECES = [
    "[",
    "]",
    "(",
    ")",
    "![",
    "]: ",
    "<a href=",
    ">",
    "<",
    "`",
    "\n",
    "\n\n",
    "> ",
    "    ",
    "|",
    "\\",
    "é",
]
PIECES += ["ß", "a", "*", "# ", "https://a.test/", "&amp;", "\0", "\r", "\t", '"', "::", "|-|\n", "<h1>"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_spans_inside_the_file(text):
    for media_type in (MARKDOWN, MDX, RESTRUCTURED_TEXT, SCANNED_TEXT, HTML, NOTEBOOK):
        body = (notebook(("markdown", text)) if media_type == NOTEBOOK else text).encode()
        assert all(0 <= each.start <= each.end <= len(body) for each in addresses(media_type, body))


def test_mdx_passes_over_runs_of_backticks_that_close_nothing():
    runs = "".join("a" + "`" * length for length in range(900, 2, -1))
    assert hrefs(f"{runs} <a href=one>x</a> `<a href=code>` `` ` <a href=code> ``", MDX) == ["one"]
