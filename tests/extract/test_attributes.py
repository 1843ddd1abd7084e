import pytest

from linkdb.extract.attributes import parse_refresh, srcset


@pytest.mark.parametrize(
    ("value", "urls"),
    [
        ("a 1x,b 2x", ["a", "b"]),
        ("/w_8,h_8/a 1x,\n data:image/png;base64,AA 2x", ["/w_8,h_8/a", "data:image/png;base64,AA"]),
        (" , a,, b,", ["a", "b"]),
        ("a (1, 2) 1x, b", ["a", "b"]),
        (",,", []),
    ],
)
def test_srcset_splits_between_candidates_only(value, urls):
    assert srcset(value) == urls


@pytest.mark.parametrize(
    ("value", "url"),
    [
        ("0; URL = 'a b' rest", "a b"),
        ('1.5,url="a', "a"),
        ("0 a;b", "a;b"),
        ("0; urlish", "urlish"),
        ("180", None),
        ("0; url=", None),
        ("url=a", None),
        ("5x; url=a", None),
    ],
)
def test_a_refresh_needs_a_time_and_then_a_url(value, url):
    refresh = parse_refresh(value)
    assert (refresh and refresh.href) == url
