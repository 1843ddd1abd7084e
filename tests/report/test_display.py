import pytest

from linkdb.report.display import readable


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("/caf%C3%A9-men%c3%bc#%E6%97%A5", "/café-menü#日"),
        ("/a%20b%2Fc%25", "/a%20b%2Fc%25"),
        ("/latin-1-%E9", "/latin-1-%E9"),
        ("/no-break%C2%A0space", "/no-break%C2%A0space"),
        ("/override%E2%80%AE", "/override%E2%80%AE"),
    ],
)
def test_only_escapes_of_visible_letters_are_undone(url, shown):
    assert readable(url) == shown
