"""The manual names everything, its links arrive, and its commands run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from linkdb.cli import main
from linkdb.cli.app import COMMANDS
from linkdb.reasons import REASONS
from tests.support.web import page

ROOT = Path(__file__).parent.parent
MANUAL = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def examples(text):
    """The linkdb commands in a page's shell blocks, less those that need a browser or never end."""
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("linkdb ") and not re.search(
                r"\[OPTIONS|--render|serve(?!.*--write)|-completion", line
            ):
                yield line


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed(name):
    assert f"| `linkdb {name}" in MANUAL[ROOT / "docs/commands.md"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_of_each_command_is_named(name, capsys):
    assert main([name, "--help"]) == 0
    options = set(re.findall(r"(?<![\w-])--(?!no-)[a-z][a-z-]+", capsys.readouterr().out))
    assert {option for option in options if not any(option in text for text in MANUAL.values())} == set()


@pytest.mark.parametrize("reason", REASONS)
def test_each_reason_is_explained(reason):
    assert f"| `{reason}` |" in MANUAL[ROOT / "docs/verdicts.md"]


def test_the_readme_lists_every_page():
    readme = MANUAL[ROOT / "README.md"]
    assert [path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in readme] == []


def test_ci_runs_the_readme_s_test_command():
    (command,) = (line for line in MANUAL[ROOT / "README.md"].splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text("utf-8").splitlines()


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_links_between_pages_arrive(path):
    lost = []
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", MANUAL[path]):
        target = (path.parent / file).resolve() if file else path
        headings = re.findall(r"^#+ (.*)", MANUAL.get(target, "").lower(), re.MULTILINE)
        slugs = {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
        if not target.exists() or (anchor and anchor not in slugs):
            lost.append((file, anchor))
    assert lost == []


@pytest.mark.parametrize("path", [p for p in MANUAL if any(examples(MANUAL[p]))], ids=lambda path: path.name)
def test_the_commands_in_the_manual_run(path, serve, capsys):
    routes = {"*": page("/docs/", "/docs/old"), "/sitemap.xml": "<urlset><url><loc>/</loc></url></urlset>"}
    live, staging = serve(routes), serve(routes)
    for folder in ("dist", "site"):
        shutil.copytree(ROOT / "examples/site", folder)
    Path("seo").mkdir()
    Path("seo/home.toml").write_text('[[page]]\nurl = "/"\nmeta.title = "Page"')
    Path("linkdb.toml").write_text("workers = 0")
    assert main(["crawl", live.url + "docs/"]) == 0
    for earlier in ("main.db", "last.db", "production.db", "staging.db"):
        shutil.copy("crawl.db", earlier)
    assert main(["crawl"]) == 0

    for example in examples(MANUAL[path]):
        line = example.replace("https://staging.example.com", staging.origin)
        arguments = shlex.split(line.replace("https://example.com", live.origin), comments=True)[1:]
        assert main(arguments) in (0, 1), (example, capsys.readouterr().err)
