import io
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from linkdb.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def documents():
    Path("docs").mkdir()
    Path("docs/guide.md").write_text("# Set up\n\n[up](/README.md) [dead](../gone.md)\n")
    Path("README.md").write_text("[a](docs/guide.md#set-up) [b](docs/guide.md#Set-Up) [c](docs)\n")


def test_a_fault_is_shown_at_its_file_and_line(capsys):
    assert main(["check"]) == 1
    report = capsys.readouterr().out
    assert f"{Path('docs/guide.md')}:3" in report
    assert "files.invalid" not in report


def test_a_file_that_is_only_linked_to_is_read_for_its_anchors_alone():
    assert main(["check", "README.md"]) == 0
    Path("docs/guide.md").write_text("# Other\n")
    assert main(["check", "README.md"]) == 1


@pytest.mark.parametrize(
    ("fragment", "code"), [("Öffnen-API", 0), ("öffnen-api", 0), ("%C3%96ffnen-api-1", 0), ("Öffnen", 1)]
)
def test_a_fragment_may_keep_the_capitals_of_its_heading_in_any_alphabet(fragment, code):
    Path("README.md").write_text(f"# Öffnen API\n# Öffnen API\n[a](#{fragment})\n", encoding="utf-8")
    assert main(["check", "README.md"]) == code


def test_only_a_typed_db_leaves_a_file():
    Path("linkdb.toml").write_text("db = 'site.db'\ntargets = 'missing'\nbaseline = 'old.db'\nexists = 'h1'")
    before = set(os.listdir())
    assert main(["check", "README.md"]) == 0
    assert set(os.listdir()) == before
    assert main(["check", "README.md", "--db", "kept.db"]) == 0
    assert set(os.listdir()) - before == {"kept.db"}


def test_stdin_is_searched_for_urls(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"See https://a.test/b.")))
    assert main(["check", "-", "--no-external", "--show", "skipped", "-f", "json"]) == 0
    assert [found["url"] for found in json.loads(capsys.readouterr().out)["findings"]] == ["https://a.test/b"]


def test_each_pre_commit_hook_finds_the_fault():
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        files = ["docs/guide.md"] if hook.get("pass_filenames", True) else []
        assert main([*shlex.split(hook["entry"])[1:], *hook["args"], *files]) == 1


@pytest.mark.skipif(os.name == "nt", reason="needs bash")
def test_the_action_annotates_and_writes_a_summary_with_no_shell_in_its_arguments(tmp_path):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    environment = {
        "PYTHON": sys.executable,
        "ARGS": "check 'docs' --exclude \"$(touch ran)\"",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": "outputs",
        "GITHUB_STEP_SUMMARY": "summary",
    }
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "file=docs/guide.md,line=3" in result.stdout
    assert "gone.md" in Path("summary").read_text()
    assert Path("outputs").read_text() == "exit-code=1\n"
    assert not Path("ran").exists()
