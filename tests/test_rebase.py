from types import SimpleNamespace
from urllib.parse import quote

import pytest

from linkdb.rebase import Move, between

LIVE, PREVIEW = "https://example.com/docs/", "http://localhost:8000/pr-7/"
MOVE = Move({LIVE: PREVIEW})


def crawl(*targets):
    return SimpleNamespace(targets=targets, landings=targets, root=targets[0] if len(targets) == 1 else None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (LIVE + "a?b=c", PREVIEW + "a?b=c"),
        ("https://example.com/docs", "http://localhost:8000/pr-7"),
        ("https://example.com/docs-old/", "http://localhost:8000/docs-old/"),
        ("https://example.com/logo.png", "http://localhost:8000/logo.png"),
        ("https://example.com.au/docs/", "https://example.com.au/docs/"),
        ("https://example.com:8443/docs/", "https://example.com:8443/docs/"),
        ("mailto:", "mailto:"),
    ],
)
def test_an_address_moves_with_its_root_or_its_origin(old, new):
    assert MOVE.url(old) == new


def test_a_root_with_no_slash_moves_to_the_top_of_a_site():
    assert Move({LIVE: "http://localhost/"}).url(LIVE[:-1]) == "http://localhost/"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        lambda url: quote(url, safe=""),
        lambda url: quote(url, safe=":"),
        lambda url: quote(url, safe="").lower(),
        lambda url: quote(quote(url, safe=""), safe=""),
        lambda url: url.partition(":")[2],
        lambda url: quote(url.partition(":")[2], safe=""),
    ],
)
@pytest.mark.parametrize("outer", ["https://social.example/share?u=", "{root}login?next="])
def test_an_address_inside_another_moves_in_its_own_spelling(spell, outer):
    old, new = (f"{outer.format(root=root)}{spell(root + 'a')}&x=1" for root in (LIVE, PREVIEW))
    assert MOVE.url(old) == new


@pytest.mark.parametrize("inner", ["https://example.com.au/", "https://example.com:81/", "example.com/docs/"])
def test_another_host_inside_an_address_stays(inner):
    for url in (f"https://social.example/?u={inner}", f"https://social.example/?u={quote(inner, safe='')}"):
        assert MOVE.addresses(url) == (url,)


def test_an_address_may_also_name_production_on_both_sites():
    assert MOVE.addresses(f"{LIVE}?u={LIVE}") == (
        f"{PREVIEW}?u={PREVIEW}",
        f"{PREVIEW}?u={LIVE}",
        f"{LIVE}?u={LIVE}",
    )


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("//example.com/docs/i.png", "//localhost:8000/pr-7/i.png", True),
        ("//example.com/docs/i.png", "//localhost:8000/pr-7/j.png", False),
        ("/docs/a", "/pr-7/a", True),
        ("See https://example.com now", "See http://localhost:8000 now", True),
        (f"0; url={LIVE}", f"5; url={PREVIEW}", False),
        (LIVE, None, False),
    ],
)
def test_meta_values_are_the_same_but_for_the_move(old, new, same):
    assert MOVE.same_text(old, new) is same


@pytest.mark.parametrize(
    ("old", "new", "roots"),
    [
        (["http://a/x/", "http://a/y/"], ["http://b/y/", "http://b/x/"], {"http://a/": "http://b/"}),
        (["http://a/x/", "http://a/y/"], ["http://a/7/x/", "http://a/7/y/"], {"http://a/": "http://a/7/"}),
        (["http://a/x/", "http://a/y/"], ["http://a/x/", "http://a/z/"], {}),
        (["http://a/x/"], ["http://b/x/", "http://b/y/"], {"http://a/": "http://b/"}),
        (["http://a/", "http://b/"], ["http://c/", "http://a/"], {"http://b/": "http://c/"}),
        (["http://a/", "http://b/"], ["http://a/"], {}),
        (
            ["http://a:1/", "http://a:2/"],
            ["http://a:4/", "http://a:3/"],
            {"http://a:1/": "http://a:4/", "http://a:2/": "http://a:3/"},
        ),
        (
            ["http://www.a/", "http://docs.a/"],
            ["http://docs-test.a/", "http://www-test.a/"],
            {"http://www.a/": "http://www-test.a/", "http://docs.a/": "http://docs-test.a/"},
        ),
        ([], ["http://a/"], {}),
    ],
)
def test_several_targets_pair_up(old, new, roots):
    assert between(crawl(*old), crawl(*new)).roots == roots


def test_several_targets_move_to_the_origin_that_they_led_to():
    live = crawl("http://a/x/", "http://a/y/")
    live.landings = ["https://www.a/x/", "https://www.a/y/"]
    assert between(live, crawl("http://b/x/", "http://b/y/")).url("https://www.a/x/1") == "http://b/x/1"
