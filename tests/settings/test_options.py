import json
import re
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdb.errors import LinkdbError
from linkdb.settings.options import OPTIONS, Accept, Header, Settings, make_settings, overlay, stored
from linkdb.settings.plugins import load

READ = [
    ("targets", "Example.com", ("https://example.com/",)),
    ("targets", ["localhost:8000/a#top"], ("https://localhost:8000/a",)),
    ("targets", "http://ann:pw@a.test", ("http://ann:pw@a.test/",)),
    ("targets", Path("."), (".",)),
    ("sitemap", ["auto", "a.test/map.xml"], ("auto", "https://a.test/map.xml")),
    ("base_url", "https://a.test/docs", "https://a.test/docs/"),
    ("remap", "https://A.test=http://b.test/v2", (("https://a.test/", "http://b.test/v2/"),)),
    ("remap", "https://a.test/?p=1=https://b.test/?q=2", (("https://a.test/?p=1", "https://b.test/?q=2"),)),
    ("remap", {"a.test/x": "b.test/y"}, (("https://a.test/x", "https://b.test/y"),)),
    ("exclude", "/one/", ("/one/",)),
    ("mode", "SITE", "site"),
    ("max_time", "1h30m", 5400),
    ("max_age", timedelta(days=2), 172800),
    ("delay", "250ms", 0.25),
    ("timeout", "600", 600),
    ("max_page_size", "1.5 kb", 1536),
    ("workers", "0", 0),
    ("accept", [403, "a?b=c=4XX"], (Accept(None, "403"), Accept("a?b=c", "4xx"))),
    ("accept", re.compile("x"), (Accept(re.compile("x"), "*"),)),
    ("fail_on", "broken, External:timeout", ("broken", "external:timeout")),
    ("header", "X-A:  b: c ", (Header("X-A", "b: c"),)),
    ("header", {"A": "1", "B.test:443": {"C": "2"}}, (Header("A", "1"), Header("C", "2", "b.test"))),
    ("header", {"http://b.test:81/": ["C: 2"]}, (Header("C", "2", "http://b.test:81"),)),
]


@pytest.mark.parametrize(("key", "raw", "final"), READ)
def test_values_reach_a_final_form_that_reads_as_itself(key, raw, final):
    assert getattr(make_settings({key: raw}), key) == final
    assert getattr(make_settings({key: final}), key) == final


@pytest.mark.parametrize(
    ("key", "raw", "cause"),
    [
        ("targets", "./missing/", "no folder"),
        ("targets", "dist", "no folder"),
        ("targets", "index.html", "no folder"),
        ("targets", Path("example.com"), "no folder"),
        ("targets", __file__, "is a file"),
        ("targets", "ftp://a.test/", "not an http"),
        ("sitemap", "map.xml", "no file"),
        ("remap", "https://a.test/", "FROM=TO"),
        ("concurrency", 0, "from 1 to 1000"),
        ("concurrency", True, "whole number"),
        ("max_pages", 10**30, "whole number"),
        ("timeout", 601, "at most 600"),
        ("timeout", "nan", "above 0"),
        ("max_time", float("inf"), "above 0"),
        ("max_time", "10 parsecs", "1h30m"),
        ("max_page_size", "0", "32MB"),
        ("external", "no", "true or false"),
        ("exclude", "", "empty"),
        ("exclude", "re:(", "regular expression"),
        ("fail_on", "brokn", "did you mean 'broken'"),
        ("show", "intern:broken", "did you mean 'internal'"),
        ("accept", "a.test=chalenge", "did you mean 'challenge'"),
        ("accept", "4x", "not a status"),
        ("exists", "a[", "selector"),
        ("ca_file", "none.pem", "no file"),
        ("user_agent", "a\r\nb", "one line"),
        ("tasks", "module.function", "module:attribute"),
        ("exlude", "x", "did you mean 'exclude'"),
    ],
)
def test_a_mistake_names_the_option_and_the_cause(key, raw, cause):
    with pytest.raises(LinkdbError, match=f"{key}.*{cause}"):
        make_settings({key: raw})


@given(
    st.sampled_from(list(OPTIONS)),
    st.recursive(
        st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.binary(max_size=2),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
        max_leaves=4,
    ),
)
def test_any_value_is_refused_in_one_line_or_can_be_stored(key, raw):
    try:
        settings = make_settings({key: raw})
    except LinkdbError as error:
        assert str(error).startswith(key)
    else:
        assert key in json.loads(json.dumps(stored(settings), allow_nan=False))


def test_a_folder_wins_over_a_host_of_its_name():
    Path("example.com").mkdir()
    assert make_settings({"targets": "example.com"}).targets == ("example.com",)


@pytest.mark.parametrize(
    "options",
    [
        {"header": "Bearer hunter2"},
        {"header": "Bearer hunter2: x"},
        {"header": "X: hunter2\nY: z"},
        {"targets": "ftp://ann:hunter2@a.test/"},
        {"targets": "https://ann:hunter2/x@a.test/"},
        {"targets": "ann:hunter2@a.test"},
        {"remap": "https://ann:hunter2@a.test/"},
    ],
)
def test_no_message_shows_a_secret(options):
    with pytest.raises(LinkdbError) as caught:
        make_settings(options)
    assert "hunter2" not in str(caught.value)


def test_no_secret_is_stored_or_shown():
    url = "https://ann:hunter2@a.test/"
    settings = make_settings(
        {"targets": url, "sitemap": url, "base_url": url, "remap": f"{url}={url}", "header": "X: hunter2"}
    )
    assert "hunter2" not in json.dumps(stored(settings)) + repr(settings) + repr(settings.header)
    assert stored(settings)["header"] == ["X"]


def test_what_is_given_now_lies_over_what_was_stored():
    old = {"exclude": [re.compile("A", re.I), len], "accept": ["a=403", len], "remap": "a.test=b.test"}
    kept = json.loads(json.dumps(stored(make_settings(old | {"retries": 5, "delay": 1}))))
    settings = overlay(kept, make_settings({"delay": 0, "targets": (), "retries": None}))
    assert (settings.retries, settings.delay, settings.given) == (5, 0, {"delay"})
    assert (settings.exclude, settings.accept) == (("re:(?i)A",), (Accept("a", "403"),))
    assert settings.remap == (("https://a.test/", "https://b.test/"),)


def test_a_crawl_file_cannot_bring_code_to_run():
    kept = {"fetcher": "a:b", "tasks": ["a:b"], "fixtures": ["a.py"], "browser": "/bin/sh", "db": "other.db"}
    assert overlay(kept, Settings()) == Settings()


def test_seams_load_from_the_current_folder(monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    Path("my_seams.py").write_text("class A:\n    b = 7")
    assert load("my_seams:A.b") == 7
    with pytest.raises(LinkdbError, match="cannot load my_seams:c: AttributeError"):
        load("my_seams:c")


def test_every_option_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/options.md").read_text()
    flags = [(option.flags or [f"--{key.replace('_', '-')}"])[-1] for key, option in OPTIONS.items()]
    assert [flag for flag in flags[1:] if not re.search(f"{flag}[ `]", manual)] == []


@pytest.mark.parametrize("typed", ["GitHub.com", " github.com/a/tree ", "https://github.com:443/a?b#c"])
def test_a_host_may_be_pasted_in_any_form(typed):
    assert make_settings({"robots_ignore": typed}).robots_ignore == ("github.com",)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("robots_ignore", "*"),
        ("robots_ignore", "a.test,b.test"),
        ("extract", ".price"),
        ("extract", "price=[["),
        ("source", "missing"),
        ("urls", "missing.txt"),
    ],
)
def test_hosts_selectors_and_paths_are_checked_at_once(key, value):
    with pytest.raises(LinkdbError, match=f"^{key}: "):
        make_settings({key: value})


def test_extracts_may_be_a_table():
    assert make_settings({"extract": {"price": ".price@content"}}).extract == ("price=.price@content",)


def test_a_token_in_a_target_is_neither_stored_nor_shown():
    settings = make_settings({"targets": "https://a.test/?access_token=hunter2"})
    assert stored(settings)["targets"] == ["https://a.test/?access_token=hidden"]
    with pytest.raises(LinkdbError, match="access_token=hidden"):
        make_settings({"base_url": "https://a.test/?access_token=hunter2"})
