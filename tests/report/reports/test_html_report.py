from pathlib import Path

import pytest

import linkdb
from linkdb.report.reports import html_data
from tests.support.browser import browser  # noqa: F401
from tests.support.shop import crawl_folder, crawl_hostile, crawl_shop
from tests.support.web import answer, page


@pytest.fixture
def show(browser):  # noqa: F811
    """Opens a report, and fails the test if it loads anything, raises a dialog or logs an error."""
    tab, events = browser.new_page(), []
    tab.on("request", lambda request: request.url.startswith("file:") or events.append(request.url))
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


def search(tab, words):
    """The text of each entry that is drawn for them."""
    tab.get_by_label("Filter").fill(words)
    return tab.locator("article").all_inner_texts()


def many_pages(number):
    return crawl_folder({f"page-{n:03}.html": page("/gone") for n in range(number)})


def test_the_filter_takes_words_in_any_order_and_case(serve, show):
    tab = show(crawl_shop(serve)[1].report("html"))
    assert tab.locator("#count").inner_text() == "4 problems, 5 places"
    (entry,) = search(tab, "BROKEN moved")
    assert "/lost" in entry
    assert tab.locator("#count").inner_text() == "1 of 4 problems, 1 place"


def test_every_place_can_be_found_and_is_then_in_view(show):
    tab = show(many_pages(60).report("html"))
    assert "page-059" not in tab.locator("#rows").inner_text()
    (entry,) = search(tab, "page-059")
    assert "dist/page-059.html:2" in entry
    search(tab, "")
    tab.get_by_text("Show 57 more places").click()
    assert tab.locator("article li").count() == 60


def test_the_view_by_page_is_drawn_as_it_is_scrolled(show):
    tab = show(many_pages(60).report("html"))
    tab.get_by_text("By page").click()
    assert tab.locator("#count").inner_text() == "60 pages, 60 places"
    assert tab.locator("article").count() < 60
    tab.evaluate("scrollTo(0, document.body.scrollHeight)")
    tab.get_by_text("dist/page-059.html").wait_for()
    assert tab.locator("article").count() == 60


def test_back_restores_the_view_and_the_filter(serve, show):
    tab = show(crawl_shop(serve)[1].report("html"))
    tab.get_by_text("By page").click()
    before = search(tab, "locked")
    Path("other.html").write_text("<title>Other</title>")
    tab.goto(Path("other.html").absolute().as_uri())
    tab.go_back()
    assert tab.get_by_label("Filter").input_value() == "locked"
    assert tab.locator("article").all_inner_texts() == before


@pytest.mark.parametrize("words", ["café-menü", "CAFE-MENU", "caf%C3%A9", "kitchen hours"])
def test_addresses_are_read_and_searched_unescaped_and_so_are_titles(show, words):
    files = {
        "a.html": '<title>Kitchen hours</title><a href="/caf%C3%A9-men%C3%BC">x</a>',
        "b.html": page("/b"),
    }
    tab = show(crawl_folder(files, base_url="https://acme.example/").report("html"))
    (entry,) = search(tab, words)
    assert "https://acme.example/café-menü" in entry
    assert tab.locator("article a").first.evaluate("a => a.href").endswith("/caf%C3%A9-men%C3%BC")


def test_a_dead_sitemap_entry_says_where_it_was_found(serve, show):
    site = serve({"/": page()})
    entries = f"<urlset><url><loc>{site.url}dead</loc></url></urlset>"
    site.routes["/sitemap.xml"] = answer(body=entries, content_type="application/xml")
    tab = show(linkdb.crawl(site.url, sitemap=site.url + "sitemap.xml", workers=0).report("html"))
    (entry,) = search(tab, "dead")
    assert "listed in the sitemap" in entry


def test_right_to_left_text_reads_in_its_own_order_and_a_path_in_that_of_its_segments(show):
    tab = show(
        crawl_folder({"a.html": '<meta charset=utf-8><a href="/אב/גד">הו Python זח</a>'}).report("html")
    )
    left_edge = """(word) => {
        const walker = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(word));
        const range = new Range(), start = walker.currentNode.data.indexOf(word);
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + word.length);
        return range.getBoundingClientRect().left;
    }"""
    left = {word: tab.evaluate(left_edge, word) for word in ("אב", "גד", "הו", "Python", "זח")}
    assert left["אב"] < left["גד"]
    assert left["זח"] < left["Python"] < left["הו"]


def test_text_is_not_escaped_for_a_ci_log(show):
    tab = show(crawl_folder({"a.html": '<a href="/gone">::operator new</a>'}).report("html"))
    assert tab.locator("article q").inner_text() == "::operator new"


@pytest.mark.parametrize("by_page", [False, True])
def test_crawled_markup_stays_text_and_only_the_web_is_linked(show, by_page):
    crawl_hostile()
    tab = show(linkdb.open("crawl.db", show="broken,skipped").report("html", by_page=by_page))
    text = tab.locator("#rows").inner_text()
    assert "<script>alert(1)</script>" in text
    assert "javascript:" in text
    assert tab.locator("main script, a").count() == 0


def test_what_the_file_leaves_out_is_said_beside_the_filter(show, monkeypatch):
    crawl = many_pages(5)
    assert "--page page-001" in show(crawl.report("html", pages=["page-001"])).locator("#scope").inner_text()
    monkeypatch.setattr(html_data, "MAX_PLACES", 3)
    assert "leaves out 2 places" in show(crawl.report("html")).locator("#scope").inner_text()


@pytest.mark.parametrize("by_page", [False, True])
def test_it_fits_a_phone(show, by_page):
    tab = show(crawl_folder({"a.html": page("/" + "long" * 60)}).report("html", by_page=by_page))
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator("article .url", has_text="long").bounding_box()["width"] > 250


def test_it_lists_findings_where_scripts_are_blocked(browser):  # noqa: F811
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.set_content(many_pages(2).report("html"))
        assert "dist/page-001.html:2" in tab.locator("#rows").inner_text()
