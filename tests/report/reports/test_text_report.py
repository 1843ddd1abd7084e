import os

import pytest

from tests.support.shop import Screen, crawl_folder, crawl_hostile, crawl_shop
from tests.support.web import page


def on_screen(crawl, monkeypatch, columns, **view):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((columns, 24)))
    crawl.write_report(screen := Screen(), **view)
    return screen.getvalue()


def test_each_problem_has_its_reason_chain_and_places(serve):
    site, crawl = crawl_shop(serve)
    entries = crawl.report().replace(site.origin, "").split("\n\n")
    assert entries[1].splitlines() == [
        "broken /moved-away",
        "    404 Not Found [http-error]",
        "    302 -> /lost",
        '    on /a:3  "to 2"',
    ]
    assert "note: 1 URL not checked (external): on another site; use --external" in entries[-2]
    assert entries[-1].splitlines()[-2:] == [
        "3 broken, 1 unverified, 1 redirect, 1 skipped",
        "Failed: 3 problems, and the crawl is not complete.",
    ]


def test_a_folder_shows_files_and_its_base_url():
    report = crawl_folder({"a.html": page(*["/gone"] * 8)}).report()
    assert 'on dist/a.html:2  "to 1"' in report and "and 3 more, on 1 page in all" in report
    assert report.startswith("broken /gone\n")
    assert "Crawled dist\n" in report
    published = crawl_folder({}, base_url="https://acme.example/").report()
    assert "Crawled dist as https://acme.example/" in published


@pytest.mark.parametrize("by_page", [False, True])
@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_made_up_host_is_not_shown(format, by_page):
    crawl = crawl_folder({"index.html": page("/gone", "/#lost")}, exists="nav")
    assert "site.invalid" not in crawl.report(format, by_page=by_page)


def test_a_clean_crawl_is_only_its_totals():
    lines = crawl_folder({"index.html": page("/")}).report().splitlines()
    assert lines[0] == "Crawled dist"
    assert "--base-url" in lines[1] and "--hosting" in lines[1]
    assert lines[3:] == ["0 broken, 0 unverified, 0 redirects, 0 skipped", "Passed: the crawl is complete."]


def test_a_failed_assertion_is_one_entry_for_all_its_pages():
    report = crawl_folder({f"{n}.html": page() for n in range(12)}, exists="nav").report()
    assert report.count("--exists 'nav'") == 1 and "and 2 more pages" in report


def test_old_faults_take_a_line_each_and_only_ten_are_listed():
    old = [f"/old{n}" for n in range(13)]
    crawl_folder({"index.html": page(*old)}, db="main.db")
    new, known, *_ = (
        crawl_folder({"index.html": page(*old, "/new")}, baseline="main.db").report().split("\n\n")
    )
    assert new.startswith("broken /new\n")
    assert [line.split()[0] for line in known.splitlines()] == ["known"] * 10 + ["and"]
    assert "and 3 more" in known


@pytest.mark.parametrize("format", ["text", "github", "junit", "csv"])
def test_a_vanished_page_says_why_it_has_no_place(format):
    crawl_folder({"index.html": page(), "old.html": page()}, db="main.db")
    os.remove("dist/old.html")
    assert "linked from no page" in crawl_folder({"index.html": page()}, baseline="main.db").report(format)


def test_colour_is_for_terminals_without_no_color(serve, monkeypatch):
    _, crawl = crawl_shop(serve)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in on_screen(crawl, monkeypatch, 200) and "\x1b[" not in crawl.report()
    monkeypatch.setenv("NO_COLOR", "1")
    assert on_screen(crawl, monkeypatch, 200) == crawl.report()


@pytest.mark.parametrize("by_page", [False, True])
def test_prose_is_wrapped_and_urls_are_not(monkeypatch, by_page):
    monkeypatch.setenv("NO_COLOR", "1")
    url = "/" + "long-name/" * 3 + "x" * 30
    crawl = crawl_folder({"index.html": page(url, "https://elsewhere.invalid/")})
    (long,) = [
        line for line in on_screen(crawl, monkeypatch, 50, by_page=by_page).splitlines() if len(line) > 50
    ]
    assert long.endswith(url)


@pytest.mark.parametrize("by_page", [False, True])
def test_crawled_text_cannot_drive_a_terminal_or_a_runner(by_page):
    report = crawl_hostile().report(by_page=by_page)
    assert "alert(1)" in report and "##[" not in report and not set(report) & set("\x1b\x08\u202e")
    assert not any(line.lstrip().startswith("::") for line in report.splitlines())
