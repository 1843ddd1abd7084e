import pytest

from linkdb.extract.html import read_anchors, read_page
from linkdb.extract.tree import build_tree

REFRESH = "<meta http-equiv=refresh content='0; url=/new/'>"
FORM = "<form><label>Name <input name=user></label><input type=PASSWORD><button>Go</button></form>"
ARTICLE = "<p>" + "Tomatoes like sun and water. " * 12


def read(markup):
    return read_anchors(build_tree(markup.encode(), "utf-8"))


@pytest.mark.parametrize(
    ("markup", "stub"),
    [
        (f"<title>/new/</title><link rel=canonical href=/new/>{REFRESH}", ("/new/", 0)),
        ("<meta http-equiv=refresh content='2;url=/b'><a href=/b>Redirecting to <code>/b</code>", ("/b", 2)),
        (
            f"<noscript>{REFRESH}</noscript><script>location.replace('/new/' + location.hash)</script>",
            ("/new/", 0),
        ),
        (f"<noscript>{REFRESH}</noscript><div id=app></div><script src=app.js></script>", None),
        (f"<template>{REFRESH}</template>", None),
        (REFRESH + ARTICLE, None),
        (REFRESH + "<a href=a>a</a>" * 9, None),
        ("<meta http-equiv=refresh content='900; url=/logout'><p>Your basket is empty", None),
        ("<meta http-equiv=refresh content=5>", None),
    ],
)
def test_a_stub_does_nothing_but_refresh(markup, stub):
    assert read(markup).stub == stub


def test_a_refresh_header_makes_a_stub_too():
    assert read_page(build_tree(b"Moved", None), refresh="1; url=/b").stub == ("/b", 1)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (FORM, True),
        (f"<nav>{ARTICLE}</nav>{FORM}", True),
        (f"<title>Anmelden</title>{ARTICLE}{FORM}", True),
        (f"<h1>Wiki</h1><h1>Permission Denied</h1>{ARTICLE}<h1>Login</h1>{FORM}", True),
        (
            "<title>Login required - Wiki</title><p>Please <a href=/login>log in</a> to view other pages.",
            True,
        ),
        (f"<title>Login required: what the error means</title>{ARTICLE}", False),
        (f"<h1>News</h1>{ARTICLE}<aside><h1>Log in</h1>{FORM}</aside>", False),
        (ARTICLE + FORM, False),
        (f"<h1>News</h1><aside>{FORM}</aside>", False),
        (f"<h1>Build a login form</h1>{ARTICLE * 5}{FORM}", False),
        ("<h1>Change password</h1><form><input type=password><input type=password></form>", False),
        ("<h1>Sign in</h1><p>How to sign in.", False),
    ],
)
def test_a_sign_in_page_is_there_to_ask_for_a_password(markup, expected):
    assert read(markup).sign_in_form is expected
