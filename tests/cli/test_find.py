import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.web import page


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("/a", "/a#one", "/old/x.pdf", "mailto:ann@example.com", "/logo@2x.png"),
            "/a": page("/old/x.pdf", "/old/y", "/@ann", "#two"),
        }
    )


@pytest.fixture
def ask(site, capsys):
    linkdb.crawl(site.url, workers=0, exclude=["/old/"]).close()
    return Asker(capsys, site.origin)


@pytest.mark.parametrize("pattern", ["x.pdf", "*.pdf", "/old/x*", r"re:\.pdf$"])
def test_unchecked_links_are_found_by_any_kind_of_pattern(ask, pattern):
    assert ask.rows("find", pattern) == [("/old/x.pdf", "/"), ("/old/x.pdf", "/a")]


def test_groups(ask):
    assert ask.rows("find", "/old/", "*.pdf", "--group-by", "url") == [
        ("/old/x.pdf", "/\n/a"),
        ("/old/y", "/a"),
    ]
    assert ask.rows("find", "/old/", "--group-by", "page") == [
        ("/", "/old/x.pdf"),
        ("/a", "/old/x.pdf\n/old/y"),
    ]


def test_finding_nothing_gives_the_header_and_no_failure(ask):
    assert ask.run("find", "zzz", "-f", "csv")[:2] == (0, "Matching URLs,Pages\r\n")
    assert ask.run("find", "zzz", "-f", "csv", "--group-by", "page").out == "Page,Matching URLs\r\n"


def test_a_pattern_may_name_a_fragment(ask):
    assert ask.rows("find", "/a#one") == [("/a#one", "/")]
    assert len(ask.rows("find", "#one", "*/a")) == 3


@pytest.mark.parametrize(
    "pattern", ["mailto:ann@example.com", "MAILTO:*ann*", "re:^tel:.*555", "ann@example.com", "*@example.com"]
)
def test_an_address_that_was_not_stored_is_refused(ask, pattern):
    assert "--keep-contacts" in ask.refusal("find", pattern)


@pytest.mark.parametrize(
    ("pattern", "found"), [("mailto:", 1), ("mailto:*", 1), ("@ann", 1), ("logo@3x.png", 0), ("hotel:x", 0)]
)
def test_what_only_looks_like_an_address_is_searched_for(ask, pattern, found):
    assert len(ask.rows("find", pattern)) == found


def test_kept_contacts_are_found(site, capsys):
    linkdb.crawl(site.url, workers=0, keep_contacts=True).close()
    assert Asker(capsys, site.origin).rows("find", "mailto:ann*") == [("mailto:ann@example.com", "/")]


def test_a_bad_pattern_is_refused(ask):
    assert "regular expression" in ask.refusal("find", "re:(")
