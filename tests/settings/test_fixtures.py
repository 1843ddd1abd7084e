from pathlib import Path

import pytest

from linkdb.errors import LinkdbError
from linkdb.settings.fixtures import check_fixtures, load_fixtures

PAGES = {"https://a.test/p": {"title": ["Plans"], "og:image": ["a.gif", "b.png"]}}


def check(text, name="f.toml"):
    Path(name).write_bytes(text.encode())
    return check_fixtures(load_fixtures(["f.*"]), "https://a.test/docs/", PAGES.get)


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("meta.Title = 'Plans'", None),
        ("meta.title = 'plans'", "fixture-mismatch"),
        ("meta.title = { min_length = 5, max_length = 5 }", None),
        ("meta.title = { min_length = 6 }", "fixture-mismatch"),
        ("meta.title = { max_length = 4 }", "fixture-mismatch"),
        ("meta.'og:image' = { matches = 'png$' }", None),
        ("meta.'og:image' = { matches = 'jpg$' }", "fixture-mismatch"),
        ("meta.description = { max_length = 9 }", "fixture-missing-key"),
        ("", None),
    ],
)
def test_rules(rule, reason):
    assert [one.reason for one in check(f"\ufeff[[page]]\r\n\r\nurl = '/p'\r\n{rule}")] == [reason]


def test_urls_are_normalised_but_a_trailing_slash_counts():
    found = check("[[page]]\nurl = 'HTTPS://A.test:443/p#x'\n[[page]]\nurl = '../p/'")
    assert [one[::2] for one in found] == [
        ("https://a.test/p", None),
        ("https://a.test/p/", "fixture-no-page"),
    ]


def test_accents_compare_however_they_are_composed():
    Path("f.toml").write_text('[[page]]\nurl = "/"\nmeta.title = "e\\u0301"')
    (found,) = check_fixtures(load_fixtures(["f.toml"]), "https://a.test/", lambda url: {"title": ["\xe9"]})
    assert found.reason is None


def test_python_fixtures_take_predicates():
    found = check(
        "fixtures = [{'url': '/p', 'meta': {'title': str.istitle, 'og:image': str.isupper}}]", "f.py"
    )
    assert [(one.key, one.reason) for one in found] == [("title", None), ("og:image", "fixture-mismatch")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("other.toml", "", "matches no"),
        ("f.toml", "", "holds no fixtures"),
        ("f.toml", "[[pages]]", "did you mean 'page'"),
        ("f.toml", "[[page]]\nmeta.a = 'b'", "page 1: it needs a url"),
        ("f.toml", "[[page]]\nurl = '/'\nmeta.a = { minlength = 1 }", "meta.a: .*did you mean 'min_length'"),
        ("f.toml", "[[page]]\nurl = '/'\nmeta.a = { matches = '(' }", "regular expression"),
        ("f.py", "fixtures = [", "cannot load f.py: SyntaxError"),
        ("f.py", "raise SystemExit(0)", "cannot load f.py"),
        ("f.py", "fixtures = [{'url': '/p', 'meta': {'title': int}}]", "meta.title raised ValueError"),
    ],
)
def test_mistakes_are_named(name, text, message):
    with pytest.raises(LinkdbError, match=message):
        check(text, name)
