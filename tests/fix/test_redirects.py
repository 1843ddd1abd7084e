import pytest

from linkdb.fix.redirects import follow_permanent


def follow(url, final):
    return follow_permanent(
        "https://" + url, final if "://" in final else "https://" + final, "https://a.example/p/"
    )


@pytest.mark.parametrize(
    ("url", "final"),
    [
        ("a.example/old", "a.example/new"),
        ("a.example/", "www.a.example/"),
        ("a.example/docs", "a.example/docs/"),
        ("a.example/docs/index.html", "a.example/docs/"),
        ("a.example/fr/old", "a.example/fr/new"),
        ("a.example/old?x=1", "b.example/new?x=1"),
        ("a.example/login", "a.example/login/"),
        ("a.example/writers", "a.example/authors/"),
    ],
)
def test_a_plain_move_is_sure(url, final):
    assert follow(url, final) == ("https://" + final, "permanent redirect", True, ())


@pytest.mark.parametrize(
    ("url", "final", "doubt"),
    [
        ("a.example/retired/product", "a.example/", "to a front page"),
        ("a.example/old", "b.example/index.html", "to a front page"),
        ("a.example/en/old", "a.example/en/", "to a front page"),
        ("a.example/old", "a.example/p/", "to a front page"),
        ("a.example/docs/old", "a.example/docs/", "to a front page"),
        ("a.example/?p=7", "a.example/", "to a front page"),
        ("a.example/old", "a.example/users/sign_in", "to a sign-in"),
        ("a.example/old", "accounts.a.example/start", "to a sign-in"),
        ("a.example/docs/x", "a.example/en-US/docs/x", "to another language"),
        ("a.example/fr/x", "a.example/en/x", "to another language"),
        ("a.example/x", "de.a.example/x", "to another language"),
        ("a.example/x", "a.example/x?hl=de", "to another language"),
        ("a.example/x", "a.example/404.html", "to an error page"),
        ("doi.org/10.1/x", "b.example/paper", "from a permanent identifier"),
        ("a.example/latest/x", "a.example/3.2/x", "to one version"),
        ("a.example/x", "http://a.example/y", "to plain HTTP"),
        ("a.example/x", "a.example/y?session=1", "that adds a query"),
    ],
)
def test_a_doubtful_redirect_says_why(url, final, doubt):
    found = follow(url, final)
    assert found.grounds == f"permanent redirect {doubt}"
    assert not found.sure
