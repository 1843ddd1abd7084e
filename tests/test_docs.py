"""The manual names everything, its links arrive, and its examples print what it shows."""

import re
from pathlib import Path

import pytest

import linkdb
from linkdb.cli import main
from linkdb.cli.app import COMMANDS
from linkdb.reasons import REASONS
from linkdb.report.audit import check_queries
from tests.support.manual import ROOT, Examples

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
MANUAL = {name: (ROOT / name).read_text("utf-8") for name in PAGES}

NOT_RUN = re.compile(r"\[OPTIONS|--render|serve(?!.*--write)|-completion")
"""Synopses, and commands that need a browser, never end or change the shell's set-up."""
VARYING = re.compile(r"\b\d+(?:\.\d+)? s\b|\d{4}-\d\d-\d\d|\d{8}T\d{6}Z(?:-\d+)?")
"""Durations, dates, and the names of files in the history."""


def examples(text):
    """Each command of a page, with the output that a `console` block shows, or None in an `sh` block."""
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", text, re.DOTALL):
        block = block.replace("\\\n", " ")
        if language == "console":
            yield from (step.split("\n", 1) for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:])
        else:
            lines = (line for line in block.splitlines() if line.startswith("linkdb "))
            yield from ((line, None) for line in lines if not NOT_RUN.search(line))


def shows(shown, printed):
    """Whether the output is as shown, where a line of `...` stands for any lines."""
    lines = VARYING.sub("_", shown).splitlines()
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r" *\n" for line in lines)
    return re.fullmatch(pattern, VARYING.sub("_", printed))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed(name):
    assert f"| `linkdb {name}" in MANUAL["docs/commands.md"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_of_each_command_is_named(name, capsys):
    assert main([name, "--help"]) == 0
    usage = capsys.readouterr().out.replace("[no-]", "")
    options = set(re.findall(r"(?<![\w-])--(?!no-)[a-z][a-z-]+", usage))
    assert {option for option in options if not any(option in text for text in MANUAL.values())} == set()


@pytest.mark.parametrize("reason", REASONS)
def test_each_reason_is_explained(reason):
    assert f"| `{reason}` |" in MANUAL["docs/verdicts.md"]


@pytest.mark.parametrize("check", check_queries().values(), ids=check_queries())
def test_each_check_of_the_audit_is_listed_with_its_weight(check):
    assert f"| `{check.name}` | {check.weight} |" in MANUAL["docs/audit.md"]


def test_the_readme_lists_every_page():
    assert [name for name in PAGES[1:] if f"({name})" not in MANUAL["README.md"]] == []


def test_ci_runs_the_readme_s_test_command():
    (command,) = (line for line in MANUAL["README.md"].splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text("utf-8").splitlines()


def test_links_between_pages_arrive():
    with linkdb.check(*(ROOT / name for name in PAGES), external=False, workers=0) as checked:
        assert checked.totals.pages == len(PAGES)
        assert [finding.address for finding in checked.findings()] == []


@pytest.mark.parametrize("name", [name for name in PAGES if any(examples(MANUAL[name]))])
def test_the_examples_of_a_page_do_what_it_shows(name, serve):
    """They run in order. A guide starts with no crawl file, and a reference page may ask an earlier one."""
    world = Examples(serve)
    if name != "README.md" and "/guides/" not in name:
        world.add_earlier_crawls()
    for command, shown in examples(MANUAL[name]):
        code, printed = world.run(command)
        if shown is not None:
            assert shows(shown, printed), f"$ {command}\n{printed}"
            continue
        assert code in (0, 1), f"$ {command}\n{printed}"
        files = re.findall(r" (?:-o|--write-metadata) (\w\S+)", command)
        assert [file for file in files if not Path(file).stat().st_size] == []
        assert files or printed or command.startswith("linkdb profile"), f"{command} printed nothing"
