"""Every format leads from a finding to its repair."""

import json
import re
from pathlib import Path

import pytest

import linkdb
from tests.support.asking import Asker
from tests.support.shop import crawl_folder
from tests.support.web import page

FORMATS = ["text", "csv", "json", "jsonl", "markdown", "html", "junit", "github"]
VIEWS = [*((name, False) for name in FORMATS), *((name, True) for name in FORMATS[:6])]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")


@pytest.fixture
def built():
    """A site with a misspelt anchor in its sources, crawled twice."""
    write({"docs/index.md": "# Home\n\n\n\nSee [setup](guide.md#instal).\n", "docs/guide.md": "# Guide\n"})
    site = {
        "index.html": '<h1>Home</h1>See <a href="guide.html#instal">setup</a>.',
        "guide.html": "<h1>Guide</h1><p id=install><p id=installs>",
    }
    crawl_folder(site).close()
    return crawl_folder(site, source="docs")


def test_each_format_has_the_source_the_suggestions_and_the_history(built):
    for format, by_page in VIEWS:
        report = built.report(format, by_page=by_page)
        for words in ("docs/index.md", "#install", "near spelling", "#installs"):
            assert words in report, (format, by_page)
        assert re.search("in 2 crawls in a row|failed.+crawls", report), (format, by_page)


def test_an_annotation_is_at_the_source_line_and_has_no_column_of_the_built_page(built):
    assert built.report("github").startswith("::error file=docs/index.md,line=5,title=")
    assert 'file="docs/index.md" line="5"' in built.report("junit")


def test_why_has_them_too(built, capsys):
    out = Asker(capsys).run("why", "guide.html#instal").out
    assert "in 2 crawls in a row" in out
    assert "Did you mean\n  /guide.html#install  near spelling\n  /guide.html#installs\n" in out
    assert 'Linked from\n  docs/index.md:5  "setup"' in out


def test_the_editors_view_may_be_asked_for_a_source_file(built):
    (row,) = json.loads(built.report("json", pages=["docs/index.md"]))
    assert row["source_line"] == 5


def test_a_place_in_the_sources_comes_before_one_in_the_theme():
    write({"docs/z.md": "# Z\n\n[gone](gone.html)\n"})
    theme = '<a href="gone.html">footer</a>'
    crawl = crawl_folder({"a.html": theme, "z.html": '<h1>Z</h1><a href="gone.html">gone</a>'}, source="docs")
    (finding,) = crawl.findings()
    assert [place.where for place in finding.found_on] == ["docs/z.md:3", "dist/a.html:1"]


def test_one_url_may_have_two_findings_with_their_own_places():
    crawl = crawl_folder({"a/index.html": page(), "index.html": page("a", extra='<img src="a">')})
    findings = crawl.findings("broken,redirect")
    assert [(one.reason, [place.line for place in one.found_on]) for one in findings] == [
        ("wrong-type", [3]),
        ("permanent", [2]),
    ]


def test_a_failed_absent_names_the_line_of_the_element():
    crawl = crawl_folder({"a.html": page(extra="\n<marquee></marquee>")}, absent="marquee")
    assert "on dist/a.html:3" in crawl.report()
    assert crawl.report("github").startswith("::error file=dist/a.html,line=3,")


def test_a_check_of_sources_shows_paths_in_every_format(capsys):
    write({"README.md": "[a](<docs/a b.md>) [b](docs/Guide.md)", "docs/guide.md": "# Guide"})
    with linkdb.check(db="crawl.db") as crawl:
        for format, by_page in VIEWS:
            report = crawl.report(format, by_page=by_page)
            assert "docs/a b.md" in report, (format, by_page)
            assert ".invalid" not in report, (format, by_page)
    for command in (["status"], ["find", "docs"], ["why", "docs/a b.md"]):
        out = Asker(capsys).run(*command, "-f", "csv").out
        assert "docs/a b.md" in out
        assert ".invalid" not in out


@pytest.mark.parametrize(
    ("options", "command"),
    [({}, "check with --db crawl.db, then run linkdb fix"), ({"db": "a.db"}, "run linkdb fix --db a.db")],
)
def test_the_report_says_how_to_apply_the_sure_repairs(options, command):
    write({"README.md": "[a](Guide.md) [b](unknowable.md)", "guide.md": "# Guide"})
    with linkdb.check(**options) as crawl:
        assert f"1 broken link has a sure repair: {command}\n" in crawl.report()
