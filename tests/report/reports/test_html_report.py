from pathlib import Path

import pytest

import linkdb
from linkdb.report.reports import html
from tests.support.browser import browser  # noqa: F401
from tests.support.shop import crawl_hostile, crawl_shop


@pytest.fixture
def show(browser):  # noqa: F811
    """Opens a report, and fails the test if it loads anything, raises a dialog or logs an error."""
    tab, events = browser.new_page(), []
    tab.on("request", lambda request: request.url.endswith("/report.html") or events.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, events.append)

    def load(report):
        Path("report.html").write_text(report, "utf-8")
        tab.goto(Path("report.html").absolute().as_uri())
        return tab

    yield load
    tab.close()
    assert events == []


def test_it_has_totals_a_status_chart_and_the_settings(serve, show):
    tab = show(crawl_shop(serve)[1].report("html"))
    assert "3 broken" in tab.locator(".totals li").all_text_contents()
    assert tab.locator(".chart th").all_text_contents() == ["200 OK", "401 Unauthorized", "404 Not Found"]
    widths = [bar.bounding_box()["width"] for bar in tab.locator(".bar").all()]
    assert widths[0] > widths[2] > widths[1] > 0
    assert tab.locator("dt:text-is('retries') + dd").inner_text() == "0"


def test_the_filter_box_narrows_the_findings(serve, show):
    tab = show(crawl_shop(serve)[1].report("html"))
    assert tab.locator("#rows tbody tr:visible").count() == 4
    tab.get_by_label("Filter").fill("BROKEN moved")
    assert "/lost" in tab.locator("#rows tbody tr:visible").inner_text()
    assert tab.locator("#count").inner_text() == "1 of 4"


@pytest.mark.parametrize("by_page", [False, True])
def test_crawled_markup_stays_text_and_only_the_web_is_linked(show, by_page):
    crawl_hostile()
    tab = show(linkdb.open("crawl.db", show="broken,skipped").report("html", by_page=by_page))
    text = tab.locator("#rows").inner_text()
    assert "<script>alert(1)</script>" in text and "javascript:" in text
    assert (tab.locator("script").count(), tab.locator("a").count()) == (1, 0)


def test_it_says_what_it_leaves_out_of_a_huge_crawl(serve, monkeypatch):
    monkeypatch.setattr(html, "MAX_ROWS", 3)
    report = crawl_shop(serve)[1].report("html")
    assert report.count('class="badge') == 3 and "the first 3 and leaves out 1." in report
