import sys
from pathlib import Path

import pytest

from linkdb.errors import LinkdbError
from linkdb.settings import profiles
from linkdb.settings.options import OPTIONS, Header
from linkdb.settings.sources import Sources


def merged(config=None, names=(), keys=OPTIONS, **typed):
    return Sources(config, names).merged(keys, typed)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())


def test_one_settings_file_is_read():
    assert merged() == {}
    write("pyproject.toml", "[project]\nname = 'x'\n[tool.linkdb]\nmax_depth = 1\nretries = 1")
    assert merged() == {"max_depth": 1, "retries": 1}
    write("linkdb.toml", "\ufeff\r\n\r\nmax-depth = 2\r\n")
    assert merged() == {"max_depth": 2}
    assert merged("pyproject.toml") == {"max_depth": 1, "retries": 1}


def test_the_command_line_wins_over_profiles_and_those_over_the_file():
    write("linkdb.toml", "retries = 1\ndelay = 1\nworkers = 1")
    profiles.create("a", "retries = 2\ndelay = 2")
    assert merged(names=["a"], retries=3) == {"retries": 3, "delay": 2, "workers": 1}


def test_profiles_merge_lists_and_must_agree_on_the_rest():
    profiles.create("a", "exclude = ['x', 'y']\nmax-time = '1m'\nretries = 1")
    profiles.create("b", "exclude = 'z'\nmax-time = 60\nretries = 2")
    assert merged(names=["a", "b"], retries=0) == {"exclude": ("x", "y", "z"), "max_time": 60, "retries": 0}
    with pytest.raises(LinkdbError, match="a and b disagree on retries"):
        merged(names=["a", "b"])


def test_a_profile_s_headers_do_not_reach_another_s_targets():
    profiles.create("a", "targets = 'a.test'\nheader = 'T: 1'")
    profiles.create("b", "targets = 'b.test'")
    profiles.create("c", "targets = 'a.test/c'\nheader = 'T: 2'")
    assert merged(names=["a", "b"])["header"] == (Header("T", "1", "https://a.test"),)
    with pytest.raises(LinkdbError, match="disagree on the header T;"):
        merged(names=["a", "c"])


def test_paths_start_at_the_file_that_names_them():
    write("ci/a.toml", "targets = ['../dist', 'a.test']\ndb = 'x.db'\nfixtures = '*.py'\nsitemap = 'auto'")
    Path("dist").mkdir()
    assert merged("ci/a.toml") == {
        "targets": ("dist", "https://a.test/"),
        "db": "ci/x.db",
        "fixtures": ("ci/*.py",),
        "sitemap": ("auto",),
    }


@pytest.mark.parametrize("file", ["linkdb.toml", "pyproject.toml"])
@pytest.mark.parametrize(
    "line",
    [
        "tasks = ['job:size']",
        "fetcher = 'job:fetcher'",
        f"browser = '{sys.executable}'",
        "browser-sandbox = false",
        "fixtures = 'job.*'",
        "header = 'A: ${HOME}'",
        "remap = {'https://a.test/${HOME}' = 'https://b.test/'}",
        "db = '../a.db'",
        "db = '~/a.db'",
        "db = 'outside/a.db'",
        "source = 'outside'",
    ],
)
def test_a_file_that_was_only_found_is_not_trusted(file, line, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd().parent))
    Path("outside").symlink_to("..")
    write("job.py", "")
    write(file, f"[tool.linkdb]\n{line}")
    with pytest.raises(LinkdbError, match=f"{file}: {line.split()[0]}: .* --config {file}"):
        merged()
    assert len(merged(file)) == 1


def test_a_found_file_may_do_what_is_harmless():
    write("seo.toml", "")
    write(
        "linkdb.toml", "db = 'a/../b.db'\ntasks = []\nfixtures = 'seo.*'\nexclude = '$${HOME}'\nsource = '.'"
    )
    assert merged()["exclude"] == ("${HOME}",)


def test_a_variable_is_needed_only_with_its_key(monkeypatch):
    write("linkdb.toml", "strict = true\n[header.'a.test']\nT = 'x ${LINKDB_TOKEN} $${B}'")
    assert merged(keys=["strict"]) == {"strict": True}
    with pytest.raises(LinkdbError, match=r"linkdb\.toml: header: .* LINKDB_TOKEN is not set"):
        merged()
    monkeypatch.setenv("LINKDB_TOKEN", "t")
    assert merged()["header"] == (Header("T", "x t ${B}", "a.test"),)


def test_a_password_from_a_variable_cannot_change_the_host(monkeypatch):
    monkeypatch.setenv("LINKDB_PASSWORD", "1/2#@")
    write("linkdb.toml", "targets = 'https://ann:${LINKDB_PASSWORD}@a.test/'")
    assert merged()["targets"] == ("https://ann:1%2F2%23%40@a.test/",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max-dept = 1", "unknown option 'max-dept'; did you mean 'max-depth'"),
        ("max-depth = 1\nmax_depth = 2", "same option"),
        ("\nretries = ", "not valid TOML"),
        ("\nretries = x\n", "line 2"),
        ("max-pages = 0", "max-pages: expected"),
        ("[header.a.test]\nT = 'x'", "needs quotes"),
        ("email = '${A:-b}'", "only a variable's name"),
    ],
)
def test_a_mistake_names_the_file(text, message):
    write("a.toml", text)
    with pytest.raises(LinkdbError, match=f"a.toml.*{message}"):
        merged("a.toml")
