import tomllib
from pathlib import Path

import pytest

from linkdb.cli import main
from linkdb.patterns import matcher
from linkdb.settings import profiles
from linkdb.settings.options import OPTIONS
from linkdb.settings.sources import Sources


def profile(*args):
    return main(["profile", *args])


def held(name):
    return tomllib.loads(profiles.path_of(name).read_text())


def test_a_profile_holds_what_was_typed_with_paths_that_work_anywhere(tmp_path):
    Path("dist").mkdir()
    assert (
        profile("create", "a", "dist", "-c", "4", "--max-time", "10m", "--no-external", "--no-recurse") == 0
    )
    assert held("a") == {
        "targets": [str(tmp_path / "dist")],
        "concurrency": 4,
        "max-time": "10m",
        "external": False,
        "mode": "page",
    }


def test_secrets_are_replaced_by_variables(capsys):
    headers = ["X-Token: hunter2", "Authorization: Bearer ${T}", "Cookie: a=hunter2; b=${B}"]
    targets = ["https://ann:hunter2@a.test/", "https://hunter2@b.test/", "https://ann:${P}@c.test/"]
    assert profile("create", "a", *targets, *(f"--header={header}" for header in headers)) == 0
    assert held("a") == {
        "targets": [
            "https://ann:${LINKDB_PASSWORD_A_TEST}@a.test/",
            "https://${LINKDB_PASSWORD_B_TEST}@b.test/",
            targets[2],
        ],
        "header": ["X-Token: ${LINKDB_X_TOKEN}", headers[1], "Cookie: ${LINKDB_COOKIE}"],
    }
    said = capsys.readouterr().err
    assert "LINKDB_X_TOKEN" in said and "hunter2" not in said


def test_editing_keeps_comments_and_spelling():
    profiles.create("a", "# Mine\nmax_pages = 1 # few\nretries = 1\nexclude = [\n  'x', # slow\n  'y',\n]\n")
    assert profile("edit", "a", "--max-pages", "2", "--unset", "retries") == 0
    assert profile("exclude", "add", "a", "z", "x") == 0
    assert profile("exclude", "remove", "a", "y") == 0
    assert held("a") == {"max_pages": 2, "exclude": ["x", "z"]}
    assert all(comment in profiles.path_of("a").read_text() for comment in ("# Mine", "# few", "# slow"))


def test_lists_names_and_places(capsys):
    profile("create", "a", "a.test", "b.test", "--allow", "x")
    assert profile("targets", "remove", "a", "https://a.test/") == profile("allow", "clear", "a") == 0
    assert profile("rename", "a", "b.2") == 0
    for args in (["list"], ["targets", "list", "b.2"], ["allow", "list", "b.2"], ["where", "b.2"]):
        profile(*args)
    assert capsys.readouterr().out.split() == ["b.2", "b.test", str(profiles.path_of("b.2"))]
    profile("show", "b.2")
    assert tomllib.loads(capsys.readouterr().out) == {"targets": ["b.test"], "allow": []}
    assert (profile("remove", "b.2"), profiles.names()) == (0, [])


@pytest.mark.parametrize(
    "args",
    [
        "create a c.test",
        "create ../c c.test",
        "create c",
        "create c c.test -c 0",
        "rename a b",
        "rename c d",
        "edit a",
        "edit a --retries 1 --timeout 0",
        "exclude add a re:(",
        "targets remove a a.test c.test",
        "import a.yaml",
    ],
)
def test_a_mistake_changes_nothing(args):
    profile("create", "a", "a.test")
    profile("create", "b", "b.test")
    Path("a.yaml").write_text("roots: [https://c.test/]")
    before = {path: path.read_text() for path in profiles.folder().iterdir()}
    assert profile(*args.split()) == 2
    assert {path: path.read_text() for path in profiles.folder().iterdir()} == before


def test_recluse_s_globs_match_as_they_did():
    Path("x.yaml").write_bytes(
        "\ufeff---\r\n:name: old\r\n:roots:\r\n- http://a.test/\r\n:email: w@a.test\r\n"
        ":internal_only: true\r\n:whitelist:\r\n"
        ":blacklist: ['*/tmp/*', 'http://a.test/a', '*/v[^1]?']\r\n".encode()
    )
    assert profile("import", "x.yaml") == 0
    options = Sources(None, ["old"]).merged(OPTIONS, {})
    excluded = matcher(options.pop("exclude"))
    assert options == {"targets": ("http://a.test/",), "email": "w@a.test", "external": False}
    paths = ["tmp/x", "a", "about", "v2x", "v1x"]
    assert [path for path in paths if excluded(f"http://a.test/{path}")] == ["tmp/x", "a", "v2x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("roots: [a\nb: c: d", "line 2"),
        ("- a", "not a recluse"),
        ("root: a", "'roots'"),
        ("name: a", "roots"),
    ],
)
def test_a_bad_recluse_file_is_named(text, message, capsys):
    Path("x.yaml").write_text(text)
    assert profile("import", "x.yaml") == 2
    said = capsys.readouterr().err
    assert "x.yaml" in said and message in said
