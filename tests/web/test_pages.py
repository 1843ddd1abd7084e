import html
import re

import httpx
import pytest

import linkdb
from linkdb.report.canned import canned
from linkdb.web.names import NAMES
from linkdb.web.server import serving
from tests.support.browser import browser  # noqa: F401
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
def web(site, tmp_path_factory):
    """A client of two crawls whose files have the same awkward name."""
    files = [tmp_path_factory.mktemp(folder) / f"{OLD}.db" for folder in ("old", "new")]
    linkdb.crawl(site.url, db=str(files[0]), workers=0).close()
    text = html.escape(MARKUP)
    site.routes = {
        "/": f'<title>{text}</title><a href="/gone">{text}</a><a href="javascript:alert(1)">run</a>'
        + page("/a", "/a#lost", "/go", "/private"),
        "/a": page("/gone"),
        "/go": moved("javascript:alert(2)"),
        "/private": answer(401),
    }
    linkdb.crawl(site.url, db=str(files[1]), workers=0).close()
    with serving(files, 0) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        yield client


@pytest.fixture
def tab(browser, web):  # noqa: F811
    tab = browser.new_page(base_url=str(web.base_url))
    yield tab
    tab.close()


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
    assert {one["value"] for one in facets["verdict"]["results"]} == {"broken", "unverified"}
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
    assert tab.inner_text("#state").startswith("Complete.")
    tab.click(f"nav >> text={NEW}")
    assert "1 finding could not be verified" in tab.inner_text("#state")
    tab.click(f"#worst >> text={site.url}gone")
    assert "the server answered with an error" in tab.inner_text("#state")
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
