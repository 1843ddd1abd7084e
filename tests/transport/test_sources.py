import shutil
import subprocess
from pathlib import Path

import pytest

from linkdb.errors import LinkdbError
from linkdb.extract.formats import MARKDOWN, SCANNED_TEXT, resolve_in_sources
from linkdb.transport.base import FetchError, Request
from linkdb.transport.sources import BASE_URL, open_sources

FILES = ["README.md", "LICENSE", "docs/README.md", "docs/a b.rst", "docs/code.py", "build/made.md"]


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)
    for name in FILES:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name)
    Path(".gitignore").write_text("build/\n")
    Path("docs/logo.png").write_bytes(b"\x89PNG\0")


def pages(*inputs, stdin=None):
    return [url.removeprefix(BASE_URL) for url in open_sources(inputs, stdin).pages()]


async def fetch(address, *inputs):
    return await open_sources(inputs).fetch(Request(BASE_URL + address))


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ([], ["README.md", "docs/README.md", "docs/a%20b.rst"]),
        (["build"], ["build/made.md"]),
        (["**/*.md"], ["README.md", "docs/README.md"]),
        (["d*"], ["docs/README.md", "docs/a%20b.rst"]),
        (["docs/*"], ["docs/README.md", "docs/a%20b.rst", "docs/code.py"]),
        (["LICENSE", "./LICENSE", "docs/logo.png"], ["LICENSE"]),
    ],
)
def test_inputs_stand_for_the_documents_that_git_does_not_ignore(inputs, expected):
    assert pages(*inputs) == expected


def test_stdin_alone_reads_no_file():
    assert pages("-", stdin=b"text") == ["(stdin)"]


def test_an_empty_stdin_is_nothing_to_check():
    with pytest.raises(LinkdbError, match="stdin is empty"):
        pages("-", stdin=b"\n")


def test_a_folder_s_symbolic_links_are_not_read():
    Path("docs/link.md").symlink_to("../LICENSE")
    assert "docs/link.md" not in pages()


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.md", "no file"), ("x/*.md", "matches"), ("docs/logo.png", "nothing"), ("https://a.test/", "crawl")],
)
def test_nothing_to_check_is_an_error(name, message):
    with pytest.raises(LinkdbError, match=message):
        open_sources([name])


async def test_urls_start_at_the_repository_and_paths_at_the_current_folder(monkeypatch):
    monkeypatch.chdir("docs")
    assert pages() == ["docs/README.md", "docs/a%20b.rst"]
    response = await fetch("README.md")
    assert response.file == str(Path("../README.md"))
    assert await response.read() == b"README.md"
    assert await response.read() == b""
    await response.aclose()


async def test_a_folder_answers_with_its_readme():
    assert (await fetch("docs")).header("content-type") == MARKDOWN
    assert (await fetch("build/")).status == 200


async def test_other_files_are_scanned_only_when_named():
    assert (await fetch("LICENSE")).header("content-type") != SCANNED_TEXT
    assert (await fetch("LICENSE", "LICENSE")).header("content-type") == SCANNED_TEXT


async def test_letter_case_must_be_exact():
    response = await fetch("Docs/readme.md")
    assert response.status == 404
    assert str(Path("docs/README.md")) in response.detail


@pytest.mark.parametrize("address", ["gone.md", "LICENSE/a", "docs%2FREADME.md", "%00"])
async def test_what_is_not_listed_is_missing(address):
    assert (await fetch(address)).status == 404


async def follow(href, document="docs/README.md"):
    return await open_sources([]).fetch(Request(resolve_in_sources(BASE_URL + document, href)))


@pytest.mark.parametrize(
    ("href", "status"),
    [("../LICENSE", 200), ("/../LICENSE", 200), ("../LICENSE?../..", 200), ("a/../../../LICENSE", 404)],
)
async def test_a_link_may_not_climb_out_of_the_repository(href, status):
    assert (await follow(href)).status == status


async def test_a_relative_link_to_the_project_s_issues_is_skipped():
    with pytest.raises(FetchError, match="excluded"):
        await follow("../../../issues/new")


async def test_outside_a_repository_a_link_may_climb_above_the_current_folder(monkeypatch):
    shutil.rmtree(".git")
    monkeypatch.chdir("docs")
    assert (await follow("../LICENSE", "README.md")).status == 200
    assert (await follow("../code.py", "README.md")).status == 404
