import html
import re

import pytest

import linkdb
from linkdb.report.canned import canned
from linkdb.web.names import NAMES
from tests.support.web import Server, answer, moved, page

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
OLD, NEW = "my crawl.v1", "my crawl.v1_2"
NEW_PATH = "/my+crawl~2Ev1_2"


@pytest.fixture(scope="module")
def site():
    site = Server({"/": page("/gone"), "/gone": page()})
    yield site
    site.stop()


@pytest.fixture(scope="module")
def web(site, tmp_path_factory, client_of):
    """A client of two crawls whose files have the same awkward name."""
    files = [tmp_path_factory.mktemp(folder) / f"{OLD}.db" for folder in ("old", "new")]
    linkdb.crawl(site.url, db=str(files[0]), workers=0).close()
    text = html.escape(MARKUP)
    site.routes = {
        "/": f'<title>{text}</title><a href="/gone">{text}</a><a href="javascript:alert(1)">run</a>'
        + page("/a", "/a#lost", "/go", "/private", "/via", "/café-menü"),
        "/a": page("/gone").replace("Page", "abc\u202edef"),
        "/via": moved("/middle"),
        "/middle": moved("/a"),
        "/go": moved("javascript:alert(2)"),
        "/private": answer(401),
    }
    linkdb.crawl(site.url, db=str(files[1]), workers=0).close()
    with client_of(*files) as client:
        yield client


def test_every_link_of_the_overview_and_the_diff_answers(web):
    pages = [web.get("/-/overview", params={"crawl": NEW}).text, web.get("/-/diff").text]
    links = {html.unescape(href) for text in pages for href in re.findall(r'href="(/[^"]*)"', text)}
    assert {f"{NEW_PATH}/{name}" for name in (*canned(), *NAMES)} <= links
    assert {link: status for link in links if (status := web.get(link).status_code) != 200} == {}


def test_a_query_takes_its_parameters(web, site):
    rows = web.get(f"{NEW_PATH}/links-to.json", params={"url": site.url + "gone", "_shape": "array"}).json()
    assert [row["page"] for row in rows] == [site.url, site.url + "a"]


def test_findings_have_facets_and_internal_tables_are_not_listed(web):
    facets = web.get(f"{NEW_PATH}/findings.json").json()["facet_results"]
    assert {one["value"] for one in facets["verdict"]["results"]} == {"broken", "unverified", "redirect"}
    listed = web.get(f"{NEW_PATH}.json").json()
    assert {one["name"] for one in listed["tables"] + listed["views"]} == set(NAMES)


def test_what_is_not_served_is_a_404(web):
    for path in ("/-/overview?crawl=_internal", "/-/url?url=nothing", "/-/diff?old=nothing"):
        assert web.get(path).status_code == 404


def test_a_request_under_another_host_name_is_refused(web):
    assert web.get("/", headers={"Host": "rebound.example"}).status_code == 403
    assert web.get("/", headers={"Host": "localhost:9000"}).status_code == 200


def test_the_overview_leads_to_a_problem_and_to_its_pages(tab, site):
    tab.goto("/")
    assert tab.inner_text("#state").startswith("Passed: the crawl is complete.")
    tab.click(f"nav >> text={NEW}")
    assert "1 link not verified" in tab.inner_text("#state")
    tab.click(f"#worst >> text={site.url}gone")
    assert "Broken (http-error)" in tab.inner_text("#state")
    tab.go_back()
    tab.click("#worst >> text=2 pages")
    tab.wait_for_load_state()
    assert tab.locator("td.col-page").all_inner_texts() == [site.url, site.url + "a"]


def test_two_files_offer_their_diff(tab, site):
    tab.goto("/")
    tab.click(f"text=Compare with {NEW}")
    assert site.url + "gone" in tab.inner_text("#newly-broken")


def test_crawled_text_stays_text_and_nothing_is_loaded_from_outside(tab, web, site):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    about = f"/-/url?crawl={NEW}&url="
    with_markup = [about + site.url, f"{about}{site.url}gone", "/-/diff?links=on"]
    with_markup += [f"{NEW_PATH}/{name}" for name in ("pages", "links", "broken-by-page")]
    with_scripts = [about + "javascript:", f"{about}{site.url}go", f"{NEW_PATH}/hops", f"{NEW_PATH}/urls"]
    for path in with_markup + with_scripts:
        assert tab.goto(path).ok
        assert path in with_scripts or MARKUP in tab.inner_text("body")
        assert tab.locator(".content img, .content b").count() == 0
        assert set(tab.eval_on_selector_all("a[href]", "all => all.map(a => a.protocol)")) <= {
            "http:",
            "https:",
        }
    assert all(url.startswith((str(web.base_url), "data:")) for url in asked)


def test_a_query_takes_a_url_as_why_does(web, site):
    rows = web.get(f"{NEW_PATH}/links-to.json", params={"url": " /a ", "_shape": "array"}).json()
    assert len(rows) == 3  # one of them by a redirect


def test_a_bad_number_is_named_above_its_form(tab):
    tab.goto(f"{NEW_PATH}/slowest?limit=ten")
    assert tab.inner_text(".message-error") == "the parameter limit takes a whole number, not 'ten'"
    assert tab.input_value("[name=limit]") == "ten"


def test_a_number_column_is_filtered_by_its_form(tab):
    tab.goto(f"{NEW_PATH}/links")
    tab.select_option("[name=_filter_column]", "status")
    tab.fill("[name=_filter_value]", "404")
    tab.click("text=Apply")
    tab.wait_for_url("**status__exact=404*")
    assert tab.locator("td.col-status").all_inner_texts() == ["404"] * 3


@pytest.mark.parametrize(
    ("typed", "tone", "words"),
    [
        ("/a", "broken", "the page itself is ok"),
        ("/a#lost", "broken", "missing-fragment"),
        ("/a#never-linked", "broken", "no such anchor"),
        ("/middle", "redirect", "redirect"),
        ("/café-menü", "broken", "404"),
        ("/goone", "skipped", "Never seen"),
    ],
)
def test_the_url_page_gives_the_verdict_of_why(tab, typed, tone, words):
    tab.goto(f"/-/overview?crawl={NEW}")
    tab.fill("[name=url]", typed)
    tab.click("text=Look up")
    tab.wait_for_url("**/-/url*")
    assert typed in tab.inner_text("h1")
    assert tone in tab.get_attribute("#state", "class").split()
    assert words in tab.inner_text("#state")


def test_the_url_page_lists_links_that_arrive_by_a_redirect(tab, site):
    tab.goto(f"/-/url?crawl={NEW}&url=/a")
    assert tab.inner_text("#link h2") == "Linked from (3)"
    assert f"by way of {site.url}via" in tab.inner_text("#link")


def test_a_title_cannot_reverse_the_text_after_it(web):
    for path in ("/-/diff", f"/-/url?crawl={NEW}&url=/a", f"{NEW_PATH}/pages", f"{NEW_PATH}/meta"):
        assert "abcdef" in web.get(path).text


PAGES = ["/", "/-/diff", f"/-/overview?crawl={NEW}", f"/-/url?crawl={NEW}&url=/a", f"{NEW_PATH}/findings"]


@pytest.mark.parametrize("path", PAGES)
def test_on_a_phone_a_url_has_the_whole_width(tab, path):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(path)
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    widths = tab.eval_on_selector_all("td:has(.url), td.col-url", "all => all.map(td => td.offsetWidth)")
    assert min(widths, default=360) > 280


@pytest.mark.parametrize("path", PAGES)
def test_pages_follow_a_dark_scheme(tab, path):
    tab.emulate_media(color_scheme="dark")
    tab.goto(path)
    style = tab.evaluate(
        "(({color, backgroundColor}) => [color, backgroundColor])(getComputedStyle(document.body))"
    )
    text, background = (max(map(int, re.findall(r"\d+", colour))) for colour in style)
    assert background < 60 < 200 < text
