import pytest

from linkdb.extract.extracts import parse_extract


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price=.price", ("price", ".price", None)),
        (" image = meta[property='og:image']@content ", ("image", "meta[property='og:image']", "content")),
        ("mail=a[href*='@']", ("mail", "a[href*='@']", None)),
    ],
)
def test_an_extract_is_a_name_a_selector_and_perhaps_an_attribute(text, expected):
    assert parse_extract(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [(".price", "NAME=CSS"), ("a[rel=me]", "NAME=CSS"), ("price=", "NAME=CSS"), ("p=a[", "invalid CSS")],
)
def test_a_faulty_extract_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_extract(text)
