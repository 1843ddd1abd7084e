import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb.errors import LinkdbError
from linkdb.patterns import as_text, matcher


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        ("/go/", "https://a.test/x/go/1", "https://a.test/gone"),
        ("*.zip", "https://a.test/x/a.zip", "https://a.test/a.zip.html"),
        ("/old/*", "https://a.test/old/x/y", "https://a.test/new/old/x"),
        ("/*.pdf", "https://a.test/a.pdf?v=1", "https://a.test/?f=a.pdf"),
        ("*?a[0]=*", "https://a.test/?a[0]=1", "https://a.test/xa0=1"),
        (r"re:/\d+$", "https://a.test/12", "https://a.test/12a"),
        ("/café/*", "https://a.test/caf%C3%A9/x", "https://a.test/cafe/x"),
        (re.compile("ABC", re.I), "https://a.test/abc", "https://a.test/ab"),
        (lambda url: url.count("/") > 3, "https://a.test/a/b", "https://a.test/a"),
    ],
)
def test_each_kind_of_pattern(pattern, hit, miss):
    matches = matcher(["never-there", pattern])
    assert (matches(hit), matches(miss)) == (True, False)


def test_no_patterns_match_nothing():
    assert not matcher([])("https://a.test/")


def test_a_bad_expression_is_named():
    with pytest.raises(LinkdbError, match=r"'re:\(' is not a valid regular expression"):
        matcher(["re:("])


def test_an_expression_keeps_its_flags_as_text():
    assert matcher([as_text(re.compile("a b  # spaced", re.I | re.X))])("https://x.test/AB")


@given(st.lists(st.text("ab?[].", max_size=2), min_size=2, max_size=4), st.text("ab?[].", max_size=6))
def test_only_the_star_is_wild(pieces, url):
    expected = re.fullmatch(".*".join(map(re.escape, pieces)), url) is not None
    assert matcher(["*".join(pieces)])(url) == expected
