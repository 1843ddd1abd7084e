import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import linkdb
from linkdb.errors import LinkdbError
from linkdb.report.reports import markdown
from tests.support.shop import crawl_folder, crawl_hostile, crawl_shop
from tests.support.web import page


def errors(crawl):
    return [line for line in crawl.report("github").splitlines() if line.lstrip().startswith("::")]


def test_json_has_totals_run_hosts_notes_and_findings(serve):
    site, crawl = crawl_shop(serve)
    report = json.loads(crawl.report("json"))
    assert list(report) == ["totals", "run", "hosts", "notes", "findings"]
    assert report["run"]["settings"]["retries"] == 0 and report["run"]["stop_reason"]
    (host,) = report["hosts"]
    assert host["origin"] == site.origin
    assert host["requests"] == len(site.seen) + 1  # The server does not list the test for soft 404s.
    finding = report["findings"][1]
    (row,) = crawl.query("select * from findings where url = ?", [finding["url"]])
    assert row.items() <= finding.items()
    assert finding["found_on"] == [{"page": site.url + "a", "line": 3, "col": 1, "text": "to 2"}]
    assert [hop["status"] for hop in finding["hops"]] == [302, 404]
    assert [json.loads(line) for line in crawl.report("jsonl").splitlines()] == report["findings"]


def test_csv_and_markdown_have_a_row_for_each_finding(serve):
    site, crawl = crawl_shop(serve)
    rows = list(csv.DictReader(io.StringIO(crawl.report("csv"))))
    assert [row["fails"] for row in rows] == ["true", "true", "true", "false"]
    assert rows[0]["found_on"] == f'{site.url}:2 "to 1"\n{site.url}a:2 "to 1"'
    report = crawl.report("markdown")
    assert report.count("\n| broken | <http") == 3 and "**Failed: 3 problems" in report


def test_junit_and_github_list_what_fails_even_if_it_is_not_shown(serve):
    site, crawl = crawl_shop(serve, fail_on="redirect")
    (case,) = ElementTree.fromstring(crawl.report("junit").encode()).iter("testcase")
    assert (case.get("name"), case[0].get("type")) == (site.url + "old", "permanent")
    (error,) = errors(crawl)
    assert error.startswith(f"::error title=redirect (permanent)::{site.url}old%0Ait has moved for good")


def test_strict_is_a_failure_of_its_own(serve):
    _, crawl = crawl_shop(serve, fail_on="tls")
    suite = ElementTree.fromstring(crawl.report("junit").encode())[0]
    assert (suite.get("tests"), suite.findall(".//failure"), errors(crawl)) == ("1", [], [])
    strict = linkdb.open("crawl.db", strict=True)
    (failure,) = ElementTree.fromstring(strict.report("junit").encode()).iter("failure")
    (error,) = errors(strict)
    assert "unauthorized" in failure.text and "unauthorized" in error


def test_an_annotation_points_at_the_file_from_the_root_of_the_checkout(monkeypatch):
    crawl = crawl_folder({"a,b.html": page("/gone%20")})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd().parent))
    (error,) = errors(crawl)
    assert error.startswith(f"::error file={Path.cwd().name}/dist/a%2Cb.html,line=2,col=1,title=")
    assert "/gone%2520%0A" in error


def test_github_is_told_how_many_errors_it_does_not_annotate():
    *annotations, warning = errors(crawl_folder({"index.html": page(*range(12))}))
    assert [line.split()[0] for line in annotations] == ["::error"] * 12
    assert warning.startswith("::warning ")
    assert "worst 10 of 12 problems. The other 2 are left out" in warning


def test_junit_has_the_cause_in_the_body():
    report = crawl_folder({"index.html": page("/gone")}).report("junit")
    assert ElementTree.fromstring(report.encode()).find(".//failure").text.startswith("404 Not Found")


@pytest.mark.parametrize("by_page", [False, True])
def test_markdown_keeps_under_its_limit_and_counts_what_it_leaves_out(monkeypatch, by_page):
    monkeypatch.setattr(markdown, "MAX_BYTES", 2000)
    report = crawl_folder({"index.html": page(*(f"é{n}" for n in range(100)))}).report(
        "markdown", by_page=by_page
    )
    table, _, last_line = report.rstrip().rpartition("\n")
    assert len(table.encode()) <= 2000
    assert last_line.startswith(f"**{100 - table.count('| broken |')} more ")


def test_crawled_text_stays_text():
    crawl = crawl_hostile()
    assert [error[:13] for error in errors(crawl)] == ["::error file="] * 2
    failures = list(ElementTree.fromstring(crawl.report("junit").encode()).iter("failure"))
    assert len(failures) == 2 and "<script>alert(1)" in failures[0].text
    assert "<script>" not in crawl.report("markdown")


def test_the_editors_view_has_every_occurrence_page_by_page(serve):
    site, crawl = crawl_shop(serve)
    rows = json.loads(crawl.report("json", by_page=True).replace(site.origin, ""))
    assert [(row["page"], row["title"], row["line"], row["text"], row["url"]) for row in rows] == [
        ("/", "Page", 2, "to 1", "/gone"),
        ("/", "Page", 5, "to 4", "/locked"),
        ("/", "Page", 6, "to 5", "/a#nowhere"),
        ("/a", "Page A", 2, "to 1", "/gone"),
        ("/a", "Page A", 3, "to 2", "/moved-away"),
    ]
    assert rows[2]["problem"] == "the page has no such anchor"


def test_pages_are_chosen_by_url_or_file_and_a_typo_is_refused():
    crawl = crawl_folder({"a.html": page(*["/gone"] * 12), "b.html": page("/gone"), "clean.html": page()})
    counts = [len(json.loads(crawl.report("json", pages=[one]))) for one in ("/a.*", "dist/b.html", "clean")]
    assert counts == [12, 1, 0]
    with pytest.raises(LinkdbError, match="no page of the crawl matches --page typo"):
        crawl.report(pages=["typo"])
    with pytest.raises(LinkdbError, match="cannot print this as 'junit'"):
        crawl.report("junit", by_page=True)
