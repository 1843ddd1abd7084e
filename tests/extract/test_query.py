import pytest
from webencodings.labels import LABELS

from linkdb.extract.query import encode_query
from linkdb.extract.tree import build_tree


@pytest.mark.parametrize(
    ("href", "encoding", "encoded"),
    [
        ("/é?q=é&r=%41#é", "windows-1252", "/é?q=%E9&r=%41#é"),
        ("?日", "windows-1252", "?%26%2326085%3B"),
        ("?日", "Shift_JIS", "?%93%FA"),
        ("?表", "Shift_JIS", "?%95\\"),
        ("#a?é", "windows-1252", "#a?é"),
        ("mailto:a?subject=é", "windows-1252", "mailto:a?subject=é"),
        ("?é", "UTF-16LE", "?é"),
    ],
)
def test_only_a_web_query_takes_the_encoding_of_the_page(href, encoding, encoded):
    assert encode_query(href, encoding) == encoded


def test_every_encoding_that_a_page_can_have_is_known():
    for label in set(LABELS.values()) - {"utf-8", "utf-16le", "utf-16be", "replacement"}:
        encoding = build_tree(b"", label).encoding
        assert encoding == "replacement" or encode_query("?é日", encoding).isascii()
