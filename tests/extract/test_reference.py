from hypothesis import given, settings
from hypothesis import strategies as st

from linkdb.extract.html import read_page
from linkdb.extract.tree import build_tree

# html5lib predates `template` and today's `select`, and reopens formatting elements in a `textarea`.
TAGS = ["a", "a", "b", "p", "div", "img", "link", "table", "td", "li", "script", "style", "title", "iframe"]
TAGS += ["form", "video", "source", "object", "area", "base"]
NAMES = ["href", "HREF", "src", "srcset", "id", "name", "style", "rel", "alt", "action", 'q"', "{a}b"]
VALUES = ["", "/a", "b?c=1&copy=2", "&amp;é", "a 1x, b 2x", "top:url(u)", "stylesheet", "#f", "\0"]

attribute = st.builds(" {}='{}'".format, st.sampled_from(NAMES), st.sampled_from(VALUES))
piece = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS), st.lists(attribute, max_size=4).map("".join)),
    st.builds("<a href='{}'>".format, st.sampled_from(VALUES)),
    st.builds("</{}>".format, st.sampled_from(TAGS)),
    st.sampled_from(["text", "<!--", "-->", "<", "&lt;", "p{top:url(s)}", "<x<y id=odd>"]),
)


def seen_by(parser, markup):
    page = read_page(build_tree(markup.encode(), "utf-8", parser=parser))
    links = {(links.kind, href) for links in page.links for href in links.hrefs}
    return links, page.anchors


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(piece, max_size=25).map("".join))
def test_both_parsers_find_the_same_links(markup):
    assert seen_by("fast", markup) == seen_by("html5lib", markup)
