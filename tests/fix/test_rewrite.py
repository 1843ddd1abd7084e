"""A new address keeps the manner of the old one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb import urls
from linkdb.fix import rewrite

SITE = "https://acme.example"
PAGE = SITE + "/docs/guide/a.html"


def rewritten(href, target, url=None):
    url = url or urls.resolve(PAGE, href).partition("#")[0]
    target = urls.resolve(SITE, target)
    return rewrite.harmless(
        rewrite.new_href(href, url, target, rewrite.new_path(href, url, target, PAGE)), href
    )


@pytest.mark.parametrize(
    ("href", "target", "expected"),
    [
        ("B.html#x", "/docs/guide/b.html", "b.html#x"),
        ("./old.html", "/docs/guide/new.html", "./new.html"),
        ("./old.html", "/docs/new/", "../new/"),
        ("old/", "/docs/guide/", "./"),
        ("old.html", "/docs/guide/a:b.html", "./a:b.html"),
        ("/old?b=1&a=2#x", "/new?b=1&a=2", "/new?b=1&a=2#x"),
        ("/index.php?id=3", "/about", "/about"),
        ("//acme.example/old", "/new", "//acme.example/new"),
        ("http://acme.example/old", "/new", SITE + "/new"),
        ("old.html", "https://other.example/new", "https://other.example/new"),
        ("/old", SITE + "//other.example/", SITE + "//other.example/"),
        ("#instal", "/docs/guide/a.html#install", "#install"),
        ("#faq", "/docs/b.html#faq", "../b.html#faq"),
        ("b.html#x:~:text=y", "/docs/guide/b.html#z", "b.html#z:~:text=y"),
        ("my img/A b.png", "/docs/guide/my%20img/a%20b.png", "my img/a b.png"),
        ("caf%c3%a9/X", "/docs/guide/caf%C3%A9/x", "caf%c3%a9/x"),
        ("É.html", "/docs/guide/%C3%A9.html", "é.html"),
        ("old", "/docs/guide/it's_(new)", "it's_(new)"),
        ("old", "/docs/guide/a)b(", "a%29b%28"),
    ],
)
def test_only_what_must_change_does(href, target, expected):
    assert rewritten(href, target) == expected


def test_a_base_element_is_respected():
    assert (
        rewritten("../img/old.png", "/assets/pics/new.png", SITE + "/assets/img/old.png") == "../pics/new.png"
    )


def test_a_base_path_that_the_generator_adds_is_left_to_it():
    assert rewritten("/old", "/project/new", SITE + "/project/old") == "/new"


@pytest.mark.parametrize(
    ("raw", "href", "new", "expected"),
    [
        ("old?a=1&amp;b=2&#38;c#x", "old?a=1&b=2&c#x", "new?a=1&b=2&c#y", "new?a=1&amp;b=2&#38;c#y"),
        ("old?a=1&b=2", "old?a=1&b=2", "new?a=1&b=2", "new?a=1&b=2"),
        ("old", "old", "new?a&copy=1", "new?a&amp;copy=1"),
        (r"a\_b/Old.md", "a_b/Old.md", "a_b/old.md", r"a\_b/old.md"),
        (r"caf\u00e9\/X.md", "café/X.md", "café/x.md", r"caf\u00e9\/x.md"),
        ("caf\udce9/x", "café/x", "café/à", "caf\udce9/%C3%A0"),
        ("www.a.example", "http://www.a.example", "https://a.example/", "https://a.example/"),
    ],
)
def test_escapes_stay(raw, href, new, expected):
    assert rewrite.respell(raw, href, new, is_html=True) == expected


SEGMENTS = st.lists(st.sampled_from(["docs", "guide", "a.html", "x:y", "%C3%A9", "a%20b"]), max_size=4)


@given(st.sampled_from(["", "./", "../", "/", "../../"]), SEGMENTS, st.sampled_from(["", "/"]))
def test_the_new_address_leads_to_the_target(start, segments, end):
    target = SITE + ("/" + "/".join(segments) + end).replace("//", "/")
    new = rewritten(start + "old.html", target)
    assert urls.resolve(PAGE, new) == target
    assert new.startswith("/") == (start == "/")
