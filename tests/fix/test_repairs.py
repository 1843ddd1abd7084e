"""`linkdb fix`: what it changes, and what it leaves alone."""

import io
import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.web import moved


@pytest.fixture
def check(ask, write):
    def check_files(files):
        write({"guide.md": "# Install\n## Options\n## Option 1\n"} | files)
        ask.run("check", "--allow-private", "--db", "crawl.db")

    return check_files


NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": "markdown", "source": ["é\n", '[a](Guide.md "t")']}]}, indent=1
)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.md", "\ufeffé [a](Guide.md#install)\r\n[b][r] [c][r]\r\n\r\n[r]: <./Guide.md> 'title'".encode()),
        ("a.md", "é [a](Guide.md)\n".encode("latin-1")),
        ("a.md", "é [a](Guide.md)\r\n".encode("utf-16")),
        (
            "a.html",
            "<meta charset=latin1>é<a\nHREF='Guide.md?a=1&amp;b=2'>x</a><a href=Guide.md>".encode("latin-1"),
        ),
        ("a.ipynb", NOTEBOOK.encode()),
    ],
)
def test_only_the_address_changes(check, ask, name, body):
    check({name: body})
    Path(name).chmod(0o751)
    assert ask.run("fix", "--write").code == 0
    assert Path(name).read_bytes() == body.replace(b"G", b"g")
    assert Path(name).stat().st_mode & 0o777 == 0o751
    assert not list(Path().glob(".linkdb*"))


def test_the_diff_applies_and_the_rest_follows_it(check, ask):
    before = b"[a](Guide.md) `Guide.md`\r\n[b](guid.md) [c](zebra.md)"
    check({"my notes.md": before})
    ran = ask.run("fix")
    assert ran.code == 1
    assert Path("my notes.md").read_bytes() == before
    assert ran.out.endswith(
        "Not repaired:\nmy notes.md:2: zebra.md (broken)\n"
        "my notes.md:2: guid.md (broken)\n    perhaps guide.md (near spelling)\n"
    )
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=ran.out.encode(), check=True)
    assert Path("my notes.md").read_bytes() == before.replace(b"(Guide", b"(guide")


def test_doubtful_redirects_are_left(check, ask, serve):
    routes = {"/old": moved("/new"), "/now": moved("/new", 302), "/gone": moved("/")}
    site = serve(routes | {"/new": "<p id=x>", "/": "Home"})
    before = f"{site.url}old#x <{site.url}now> [a]({site.url}gone)\n"
    check({"a.md": before})
    out = ask.run("fix", "--write").out
    assert Path("a.md").read_text() == before.replace("old#x", "new#x")
    assert "(temporary redirect)" in out
    assert "(permanent redirect to a front page)" in out


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("what\ny\n2\n", "[a](guide.md)\n[b](guide.md#option-1)\n"),
        ("\n1\n", "[a](guid.md)\n[b](guide.md#options)\n"),
        ("y\nq\n", "[a](guide.md)\n[b](guide.md#option)\n"),
        ("", "[a](guid.md)\n[b](guide.md#option)\n"),
    ],
)
def test_interactive_asks_about_each_unsure_repair(check, ask, monkeypatch, answers, expected):
    check({"a.md": "[a](guid.md)\n[b](guide.md#option)\n"})
    monkeypatch.setattr("sys.stdin", io.StringIO(answers))
    ask.run("fix", "--interactive")
    assert Path("a.md").read_text() == expected


def test_a_file_that_has_changed_is_skipped(check, ask, write):
    check({"a.md": "[a](Guide.md) one"})
    write({"a.md": "[a](Guide.md) two"})
    assert "it has changed since it was checked" in ask.run("fix", "--write").out
    assert Path("a.md").read_text() == "[a](Guide.md) two"


def test_a_folder_s_pages_and_style_sheets_are_edited(ask, write):
    home = (
        '<link rel=stylesheet href=a.css><img srcset="A.png 1x, A.png 2x"><a href="Docs/index.html">A.png</a>'
    )
    write({"site/index.html": home, "site/a.css": "p{background:url('A.png')}", "site/a.png": "x"})
    write({"site/docs/index.html": "Docs"})
    ask.run("crawl", "site")
    assert ask.run("fix", "--write").code == 0
    assert Path("site/index.html").read_text() == home.replace("A.png ", "a.png ").replace("Docs", "docs")
    assert Path("site/a.css").read_text() == "p{background:url('a.png')}"


def test_nothing_outside_the_tree_is_written(ask, write, monkeypatch):
    page = '<a href="B.html">b</a>'
    write({"work/site/a.html": page, "work/site/b.html": "b", "work/other.html": page, "far/a.html": page})
    monkeypatch.chdir("work")
    ask.run("crawl", "site")
    for folder, file in (("site", "other.html"), ("..", "../far/a.html")):
        with closing(sqlite3.connect("crawl.db")) as db, db:
            db.execute("update _crawl set scope = json_set(scope, '$.folder', ?)", (folder,))
            db.execute("update _document set file = ? where link_count", (file,))
            db.execute("update _checksum set file = ?", (file,))
        assert "it is outside" in ask.run("fix", "--write").out
        assert Path(file).read_text() == page


def test_a_symbolic_link_out_of_the_tree_is_not_followed(ask, write):
    page = '<a href="/B.html">b</a>'
    write({"site/b.html": "b", "far/a.html": page})
    os.symlink("../far", "site/linked")
    ask.run("crawl", "site")
    assert "it is outside" in ask.run("fix", "--write").out
    assert Path("far/a.html").read_text() == page


def test_control_characters_stay_out_of_the_terminal(check, ask):
    check({"a.md": "\x1b[2J [a](Guide.md) [b](<x\x1b[2J.md>)\n"})
    assert "\x1b" not in ask.run("fix").out


def test_redirect_rules_come_from_the_baseline(ask, write):
    write({"old/index.html": "Home", "old/tea.html": "<h1>Tea</h1>", "old/sale.html": "<h1>Sale</h1>"})
    write({"new/index.html": "Home", "new/drinks/index.html": "<h1>Tea</h1>"})
    ask.run("crawl", "old", "--db", "old.db")
    ask.run("crawl", "new", "--baseline", "old.db")
    assert (
        ask.run("fix", "--redirects", "netlify").out
        == "/tea.html /drinks/ 301\n# /sale.html has no successor\n"
    )


def test_mistakes_get_one_line(check, ask):
    assert "linkdb check --db crawl.db" in ask.refusal("fix")
    check({})
    assert "leave out --write" in ask.refusal("fix", "--redirects", "nginx", "--write")
    assert "netlify" in ask.refusal("fix", "--redirects", "iis")
    assert "no earlier crawl" in ask.refusal("fix", "--redirects", "nginx")
    assert "no folder" in ask.refusal("fix", "--within", "nowhere")


@pytest.mark.parametrize(
    ("name", "text", "path"),
    [
        ("a.md", "[a]({}) and ({}).", "it's_(new)"),
        ("a.html", '<a href="{}">', "it's_(new)"),
        ("a.html", "<a href='{}'>", "it%27s_(new)"),
        ("a.html", "<style>a {{ background: url({}) }}</style>", "it%27s_%28new%29"),
    ],
)
def test_the_new_address_is_escaped_only_where_its_place_needs_it(check, ask, serve, name, text, path):
    site = serve({"/old": moved("/it's_(new)"), "/it's_(new)": "New"})
    check({name: text.format(*[site.url + "old"] * 2)})
    ask.run("fix", "--write")
    assert Path(name).read_text() == text.format(*[site.url + path] * 2)


def test_a_list_s_redirects_need_no_repair(ask, write, serve):
    site = serve({"/old": moved("/new"), "/new": "New"})
    write({"map.csv": f"{site.url}old,{site.url}new\n"})
    ask.run("crawl", "--urls", "map.csv", "--allow-private")
    assert "map.csv" not in ask.run("fix").out


def test_a_dead_rule_is_left_to_its_author(ask, write):
    write({"site/index.html": "Home", "site/new.html": "New", "site/_redirects": "/old /New.html\n"})
    assert "sure repair" not in ask.run("crawl", "site").out
    assert "does not edit lists of URLs or redirect rules" in ask.run("fix").out


def test_no_repair_is_promised_for_a_link_of_the_theme(ask, write):
    write({"site/index.html": "<a href=New.html>x</a>", "site/new.html": "New", "docs/index.md": "Home"})
    assert "sure repair" not in ask.run("crawl", "site", "--source", "docs").out
    assert "sure repair" in ask.run("crawl", "site").out


def test_a_relative_link_is_written_from_the_page_s_base(ask, write):
    text = '<base href="/shop/"><a href="../Guide.html">a</a> <a href="../shop/Tea.html">b</a>'
    write({"site/index.html": text, "site/guide.html": "Guide", "site/shop/tea.html": "Tea"})
    ask.run("crawl", "site")
    ask.run("fix", "--write")
    assert Path("site/index.html").read_text() == text.replace("G", "g").replace("../shop/Tea", "tea")


def test_a_file_that_moved_up_has_its_links_brought_back_into_the_tree(check, ask):
    check({"a/b/tea.md": "# Tea\n\n[a](../../guide.md) [b](r%26d.md)\n", "a/b/r&d.md": "# Lab"})
    Path("a/b/tea.md").rename("a/tea.md")
    check({})
    ask.run("fix", "--write")
    assert Path("a/tea.md").read_text() == "# Tea\n\n[a](../guide.md) [b](b/r%26d.md)\n"


@pytest.mark.parametrize(("hosting", "mended"), [("plain", "new.html"), ("cloudflare", "new")])
def test_a_moved_page_is_found_by_any_address_that_led_to_it(ask, write, hosting, mended):
    write({"site/index.html": "<a href=r%26d.html>x</a>", "site/r&d.html": "<title>Lab</title>Our lab"})
    ask.run("crawl", "site", "--hosting", hosting)
    Path("site/r&d.html").rename("site/new.html")
    ask.run("crawl", "site", "--hosting", hosting)
    ask.run("fix", "--write")
    assert Path("site/index.html").read_text() == f"<a href={mended}>x</a>"


def test_letter_case_is_repaired_on_a_host_that_drops_the_extension(ask, write):
    write({"site/index.html": "<a href=Tea.html>x</a>", "site/tea.html": "Tea"})
    assert "/tea (letter case)" in ask.run("crawl", "site", "--hosting", "cloudflare").out
    ask.run("fix", "--write")
    assert Path("site/index.html").read_text() == "<a href=tea>x</a>"
