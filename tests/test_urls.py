import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb import urls


@pytest.mark.parametrize(
    ("href", "absolute"),
    [
        ("../c?q#f", "https://site.test/c?q#f"),
        (" \tc\nd ", "https://site.test/a/cd"),
        ("\\\\other.test\\x", "https://other.test/x"),
        ("https:c", "https://site.test/a/c"),
        ("%2e%2E/é", "https://site.test/%C3%A9"),
        ("HTTP://Bücher.test:80", "http://xn--bcher-kva.test/"),
        ("http://bad host/", None),
        ("//site.test:99999/", None),
    ],
)
def test_references_resolve_as_in_a_browser(href, absolute):
    assert urls.resolve("https://site.test/a/b", href) == absolute


@pytest.mark.parametrize(
    ("url", "stored"),
    [
        ("HTTPS://ann:pw@Site.test:443/a/../b?x#f", "https://site.test/b?x"),
        ("https://site.test/@ann?to=a@b", "https://site.test/@ann?to=a@b"),
        ("https://site.test/web/https://blog.test@2/x", "https://site.test/web/https://blog.test@2/x"),
        (
            "https://site.test/?next=https://blog.test&by=a@b",
            "https://site.test/?next=https://blog.test&by=a@b",
        ),
        ("/relative", None),
        ("", None),
    ],
)
def test_a_stored_url_lacks_only_its_fragment_and_credentials(url, stored):
    assert urls.normalise(url) == stored


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("https://site.test:8443/a%20b?c/d", ("https://site.test:8443", "site.test:8443", "/a%20b")),
        ("http://ann:pw@site.test:443/", ("http://site.test:443", "site.test", "/")),
        ("http://site.test:8080/", ("http://site.test:8080", "site.test:8080", "/")),
        ("http://[::80]/", ("http://[::80]", "[::80]", "/")),
        ("mailto:ann@site.test", ("", "", "")),
    ],
)
def test_origin_site_and_path(url, parts):
    assert (urls.origin(url), urls.site(url), urls.path(url)) == parts


@pytest.mark.parametrize("written", ["https://ann:pass@bad host/", "https://ann:pa/ss@x/", "//ann:pa#ss@x"])
def test_an_invalid_url_loses_its_password_and_stays_invalid(written):
    defused = urls.defused(written)
    assert "pa" not in defused
    assert urls.resolve("https://site.test/", defused) is None


@given(st.text("ab:/\\@?#%. [é", max_size=14))
def test_normalising_twice_changes_nothing(rest):
    once = urls.normalise("https://" + rest)
    assert once is None or urls.normalise(once) == once
