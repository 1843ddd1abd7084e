"""The pages of a folder's crawl that has more rows than Datasette shows at once."""

import csv
import io
from contextlib import chdir
from pathlib import Path

import pytest

import linkdb
from tests.support.web import page

DEAD = 1200


def build(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(scope="module")
def web(tmp_path_factory, client_of):
    """`old` has one page. `themed` adds five with a menu, which they lose in `new`."""
    folder = tmp_path_factory.mktemp("folder")
    with chdir(folder):
        build({"dist/index.html": page()})
        linkdb.crawl("dist", db="old.db", exists=["h1"]).close()
        build({f"dist/{number}.html": page(extra="<nav id=menu>") for number in range(5)})
        linkdb.crawl("dist", db="themed.db").close()
        build({f"dist/{number}.html": page() for number in range(5)})
        build({"dist/0.html": page(*(f"/dead-{n:04}" for n in range(DEAD)), extra="<a href=/>=1+1</a>")})
        build({"dist/guide.html": page(), "dist/1.html": page("guid.html"), "dist/2.html": page("guid.html")})
        build({"src/1.md": "# One\n\nSee [to 1](guid.html).\n"})
        linkdb.crawl("dist", db="new.db", source="src").close()
        build({f"large/{number}.html": "<a href=gone>x</a>" * 10_001 for number in range(10)})
        linkdb.crawl("large", db="large.db").close()
    with client_of(*(folder / f"{name}.db" for name in ("old", "themed", "large", "new"))) as client:
        yield client


def rows(response):
    return list(csv.reader(io.StringIO(response.raise_for_status().text)))


@pytest.mark.parametrize(
    "path",
    [
        "/new/findings.csv?_size=max",
        "/new/links.csv?status=404&_sort_desc=url&_next=100&_stream=on&page__contains=0.html",
        "/new/broken.csv",
        "/new.csv?sql=select+url+from+findings+where+status+=+:status&status=404",
    ],
)
def test_a_download_has_every_row(web, path):
    assert sum("/dead-" in ",".join(row) for row in rows(web.get(path))) == DEAD


def test_a_download_keeps_the_filter_order_and_columns_and_has_no_formula(web):
    assert rows(web.get("/new/links.csv?_col=text&_sort_desc=line&page=dist/0.html&line__gt=1200")) == [
        ["text"],
        ["'=1+1"],
        ["to 1200"],
    ]
    assert rows(web.get("/new.csv?sql=select+1+union+select+2+limit+1&_header=off")) == [["1"]]


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/new.csv?sql=select+missing", "no such column"),
        ("/new.csv?sql=delete+from+runs", "must be a SELECT"),
        ("/new/slowest.csv?limit=ten", "whole number"),
        ("/new.csv?sql=select+json(iif(line+<+1100,1,'x'))+from+links+order+by+line", "malformed JSON"),
        ("/new.csv", "Name a table"),
    ],
)
def test_a_download_that_fails_says_why(web, path, words):
    response = web.get(path)
    assert response.status_code == 400
    assert words in response.text


def test_a_failed_assertion_fails_the_overview(tab):
    tab.goto("/")
    assert tab.inner_text("#state").startswith("Failed: 1 problem.")
    assert tab.inner_text("#failed td") == "dist/index.html"
    assert {"1\nfailed check", "1\npage", "1\nURL"} <= set(tab.locator(".tile").all_inner_texts())


def test_the_overview_has_the_audit_a_suggestion_and_the_source(tab):
    tab.goto("/-/overview?crawl=new")
    worst = tab.inner_text("#worst tr")
    assert "src/1.md:3" in worst
    assert "did you mean /guide.html" in worst
    tab.click("#audit >> text=Duplicate titles")
    tab.wait_for_url("**/new/duplicate-titles")


@pytest.mark.parametrize(
    "path",
    ["/-/overview?crawl=new", "/-/url?crawl=new&url=/dead-0000", "/-/diff", "/new/broken", "/new/links"],
)
def test_the_file_to_edit_stands_in_place_of_a_made_up_url(tab, path):
    tab.goto(path)
    text = tab.inner_text(".content").partition("CREATE VIEW")[0]
    assert "dist/0.html" in text
    assert "site.invalid" not in text
    assert tab.locator("a[href^='https://site.invalid']").count() == 0


def test_a_filter_takes_the_path_that_a_cell_shows_and_its_sql_can_be_edited(tab):
    tab.goto("/new/links?url=/guid.html")
    assert tab.locator("td.col-page").all_inner_texts() == ["dist/1.html", "dist/2.html"]
    tab.click("text=View and edit SQL")
    tab.wait_for_url("**/new?sql=*")
    assert tab.locator("td.col-page").all_inner_texts() == ["dist/1.html", "dist/2.html"]


def test_the_audit_of_a_large_crawl_comes_after_the_page(tab, web):
    assert "Running the checks" in web.get("/-/overview?crawl=large").text
    tab.goto("/-/overview?crawl=large")
    tab.click("#audit >> text=Broken links")
    tab.wait_for_url("**/large/broken")


def test_the_diff_folds_an_anchor_of_the_theme(tab):
    tab.goto("/-/diff?old=themed&change=")
    assert tab.locator("#anchor-removed td:first-child").all_inner_texts() == [
        "/0.html#menu and on 4 more pages"
    ]


def test_the_diff_filters_every_row_and_has_a_way_back(tab):
    tab.goto("/-/diff")
    tab.fill("[name=filter]", "DEAD-119 404")
    tab.press("[name=filter]", "Enter")
    tab.wait_for_url("**filter=DEAD*")
    assert tab.locator(".changes td:first-child").count() == 10
    tab.click("text=All changes")
    tab.click("#newly-broken >> text=1,181 more")
    tab.click("text=701 more")
    tab.wait_for_url("**start=500*")
    assert tab.inner_text(".changes .url") == "/dead-0500"
    tab.click("text=Previous")
    tab.wait_for_url("**start=0*")
    assert tab.inner_text(".changes .url") == "/dead-0000"


def test_an_unknown_kind_of_change_is_not_called_no_changes(web):
    assert web.get("/-/diff?change=broken").status_code == 404
