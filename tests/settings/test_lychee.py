from pathlib import Path

import pytest

from linkdb.extract.formats import BASE_URL
from linkdb.patterns import matcher
from linkdb.settings.lychee import read_settings


def convert(text):
    Path("lychee.toml").write_text(text)
    return read_settings("lychee.toml")


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("host_request_interval = '50ms'", "delay", "50ms"),
        ("offline = true", "external", False),
        ("include_fragments = 'none'", "fragments", False),
        ("accept = '200..=204, 429,500..600'", "accept", [429, "5xx"]),
        ("accept = [200, '403', '410..=421']", "accept", [403, "41x", 420, 421]),
        ("scheme = ['https', 'file']", "scheme", ["https"]),
        (
            r"remap = ['^https://a\.test/(.*) https://b.test/$1']",
            "remap",
            ["https://a.test/=https://b.test/"],
        ),
        ("include = ['q']", "include", ["re:q"]),
        ("include = ['q']\nexclude = ['b']", "allow", ["re:q"]),
        ("exclude = ['#L[0-9]+']", "accept", ["re:#L[0-9]+=*"]),
    ],
)
def test_each_option_has_its_equal(text, key, value):
    options, left_out = convert(text)
    assert options[key] == value
    assert left_out == []


@pytest.mark.parametrize(
    ("line", "key", "matches", "does_not_match"),
    [
        ("exclude = ['(?i)^HTTPS?://']", "exclude", "https://a.test/", BASE_URL + "a.md"),
        ("exclude = ['^file://']", "exclude", BASE_URL + "a.md", "https://a.test/"),
        (r"exclude = ['(?<n>a)\z']", "exclude", "https://b.test/a", "https://a.test/"),
        ("", "exclude", "https://www.example.com/a", "https://example.company/"),
        ("exclude_path = ['./docs/old']", "no_read", BASE_URL + "docs/old/a.md", BASE_URL + "a/docs/old.md"),
        ("exclude_path = ['files']", "no_read", BASE_URL + "a/files/b.md", BASE_URL + "a.md"),
    ],
)
def test_patterns_match_what_they_did(line, key, matches, does_not_match):
    test = matcher(convert(line)[0][key])
    assert test(matches)
    assert not test(does_not_match)


def test_the_ignore_file_is_read_as_users_save_it():
    Path(".lycheeignore").write_bytes(b"\xef\xbb\xbf# why\r\n\r\n q.* \r\n")
    assert convert("")[0]["exclude"][0] == "re:q.*"
    assert read_settings(".lycheeignore") == convert("")


@pytest.mark.parametrize(
    "line",
    [
        "exclude = ['[[:alpha:]]']",
        "timeout = 0",
        "accept = ['x']",
        "remap = ['a+ b']",
        "cache = true",
        "new = 1",
    ],
)
def test_what_cannot_be_converted_is_named(line):
    (note,) = convert(line)[1]
    assert note.startswith(line.split()[0] + ": ")
