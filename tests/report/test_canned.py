import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import linkdb
from linkdb.report.canned import canned
from linkdb.store import schema
from tests.report.test_audit import FOUND
from tests.support.web import Server, answer, moved, page

DOCS = Path(__file__).parents[2] / "docs"
TEA = "<meta name=description content=Tea>"


def titled(title, *hrefs, extra=""):
    return page(*hrefs, extra=extra).replace("Page", title)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canned")
    outside = ("https://far.test/1", "https://far.test/2", "https://near.test/")
    site = Server(
        {
            "/robots.txt": answer(body="User-agent: *\nDisallow: /private", content_type="text/plain"),
            "/": titled("Home", "/a", "/gone", "/old", "/members", "/private", "/sale", *outside, extra=TEA),
            "/a": titled("Same", "/gone", "/gone", "/deep#lost", extra=TEA + '<img src="/x.png">'),
            "/b": titled("Same", "/b", extra="<meta name=description content=Own>"),
            "/deep": titled("", "/doc.pdf", extra="<meta name=robots content=noindex>" + "word " * 999),
            "/alone": titled("Alone", "/alone", "/alone-too"),
            "/alone-too": moved("/alone"),
            "/old": moved("/older"),
            "/older": moved("/b", 302),
            "/sale": moved("/?from=sale"),
            "/?from=sale": titled("Sale"),
            "/members": answer(401),
            "/doc.pdf": answer(content_type="application/pdf"),
        }
    )
    (folder / "map.txt").write_text("\n".join(site.origin + path for path in ("/", "/a", "/b", "/alone")))
    path = folder / "crawl.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        linkdb.crawl(site.url, db=path, sitemap=[str(folder / "map.txt")], external=False, workers=0).close()
    site.stop()
    return path, site


def rows(crawled, name, columns, **parameters):
    path, site = crawled
    with linkdb.open(path) as crawl:
        found = crawl.query(name, {key: str(value).format(site.origin) for key, value in parameters.items()})
    return [
        " ".join(str(row[column]) for column in columns.split()).replace(site.origin, "") for row in found
    ]


ROWS = {
    "broken": ("url fragment page_count", ["/gone None 2", "/deep lost 1", "/x.png None 1"]),
    "broken-by-page": (
        "page line url",
        ["/ 3 /gone", "/a 2 /gone", "/a 3 /gone", "/a 4 /deep", "/a 5 /x.png"],
    ),
    "duplicate-descriptions": ("description url", ["Tea /", "Tea /a"]),
    "duplicate-titles": ("title page_count url", ["Same 2 /a", "Same 2 /b"]),
    "long-chains": ("url chain", ["/old 301 /old\n302 /older\n200 /b"]),
    "missing-descriptions": ("url", ["/?from=sale", "/alone"]),
    "missing-fragments": ("url fragment first_page", ["/deep lost /a"]),
    "missing-titles": ("url", ["/deep"]),
    "not-in-sitemap": ("url", ["/?from=sale"]),
    "orphans": ("url", ["/alone"]),
    "outside-hosts": ("host urls skipped", ["far.test 2 2", "near.test 1 1"]),
    "redirects": ("url final_url hop_count", ["/alone-too /alone 1", "/old /b 2", "/sale /?from=sale 1"]),
    "redirects-to-home": ("url", ["/sale"]),
    "skips-by-reason": ("reason urls", ["external 3", "robots 1"]),
    "status-counts": ("status urls external", ["200 10 0", "401 1 0", "404 2 0", "None 4 3"]),
    "unverified": ("url reason", ["/members unauthorized"]),
}
WITH_PARAMETERS = [
    ("broken-by-page", {"page": "/a"}, "line", ["2", "3", "4", "5"]),
    ("deepest", {"limit": 2}, "url clicks depth", ["/deep 2 1", "/?from=sale 1 1"]),
    ("largest", {"limit": 1}, "url", ["/deep"]),
    ("links-to", {"url": "{}/gone"}, "page line", ["/ 3", "/a 2", "/a 3"]),
    ("links-to", {"url": "{}/deep#lost"}, "page verdict", ["/a broken"]),
    ("links-to", {"url": "{}/deep#other"}, "page", []),
    ("links-to", {"url": "{}/b"}, "page url", ["/ /old", "/b /b"]),
    ("long-chains", {"hops": 1}, "url", ["/old", "/alone-too", "/sale"]),
    ("most-linked", {"limit": 1}, "url times_found", ["/gone 3"]),
    ("skipped", {"reason": "robots"}, "url stage", ["/private check"]),
]
ON_THEIR_OWN = {"mixed-content", "requests-per-host", "robots-decisions", "slowest"}


@pytest.mark.parametrize(
    ("name", "parameters", "columns", "expected"),
    [*((name, {}, *ROWS[name]) for name in ROWS), *WITH_PARAMETERS],
)
def test_rows(crawled, name, parameters, columns, expected):
    assert rows(crawled, name, columns, **parameters) == expected


def test_every_query_has_its_rows_checked():
    assert {*ROWS, *(case[0] for case in WITH_PARAMETERS), *ON_THEIR_OWN, *FOUND} == set(canned())


def test_requests_per_host(crawled):
    assert rows(crawled, "requests-per-host", "requests") == [str(len(crawled[1].seen) + 1)]  # a made-up URL


def test_robots_decisions(crawled):
    assert rows(crawled, "robots-decisions", "url allowed")[:2] == ["/private 0", "/ 1"]


def test_slowest(crawled):
    times = [int(ms) for ms in rows(crawled, "slowest", "response_ms")]
    assert (len(times), times) == (13, sorted(times, reverse=True))
    assert rows(crawled, "slowest", "response_ms", limit=2) == [str(ms) for ms in times[:2]]


def crawl_folder(files):
    for name, text in files.items():
        Path("dist", name).parent.mkdir(parents=True, exist_ok=True)
        Path("dist", name).write_text(text)
    return linkdb.crawl("dist", external=False, workers=0)


def test_mixed_content():
    html = """<a href="http://a.test/link"></a><img src="http://a.test/img"><img src="https://a.test/safe">
        <iframe src="http://a.test/frame"></iframe><link rel=canonical href="http://a.test/canonical">"""
    with crawl_folder({"index.html": page("a.html"), "a.html": html}) as crawl:
        assert [row["tag"] for row in crawl.query("mixed-content")] == ["img", "iframe"]


def test_orphans_in_a_folder_allow_for_every_address_of_a_file():
    files = {
        "index.html": page("by-name/index.html", "by-redirect", "query.html?x=1", "z.html"),
        "by-name/index.html": page(),
        "by-redirect/index.html": page(),
        "query.html": page(),
        "own/index.html": page("index.html", "./", "#top", "/own"),
        "a-late.html": page("#top"),
        "z.html": page("a-late.html"),
        "none.html": page(),
    }
    with crawl_folder(files) as crawl:
        assert [row["file"] for row in crawl.query("orphans")] == ["dist/none.html", "dist/own/index.html"]


@pytest.mark.parametrize("query", canned().values(), ids=canned())
def test_it_runs_in_plain_sqlite_on_public_names_with_the_parameters_that_it_declares(crawled, query):
    assert query.title and query.description.endswith(".")
    assert not re.search(r"\b_\w", query.sql)
    assert set(re.findall(r"(?<![\w']):(\w+)", query.sql)) == set(query.parameters)
    for name, parameter in query.parameters.items():
        assert parameter.default in (None, "all") or f"nullif(:{name}, ''), {parameter.default})" in query.sql
    with closing(sqlite3.connect(crawled[0])) as db:
        db.execute(query.sql, dict.fromkeys(query.parameters, "")).fetchall()


def test_a_file_that_is_not_sealed_gives_the_same_rows(crawled):
    Path("live.db").write_bytes(crawled[0].read_bytes())
    with closing(sqlite3.connect("live.db", isolation_level=None)) as db:
        schema.update(db)
    with linkdb.open(crawled[0]) as sealed, linkdb.open("live.db") as live:
        for name in canned():
            parameters = {"url": crawled[1].url + "gone"} if name == "links-to" else {}
            assert live.query(name, parameters) == sealed.query(name, parameters)


@pytest.mark.parametrize("query", canned().values(), ids=canned())
def test_the_manual_lists_it(query):
    (row,) = [
        line
        for line in (DOCS / "queries.md").read_text().splitlines()
        if line.startswith(f"| `{query.name}` ")
    ]
    assert query.description in row
    assert all(f"`{name}`" in row for name in query.parameters)


def test_the_manual_describes_every_public_column_and_no_other(crawled):
    sections = dict(
        re.findall(r"^## ([a-z_]+)\n(.*?)(?=^## )", (DOCS / "schema.md").read_text(), re.M | re.S)
    )
    described = {
        name: set(re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", text, re.M))))
        for name, text in sections.items()
    }
    with closing(sqlite3.connect(crawled[0])) as db:
        names = db.execute("select name from sqlite_master where type != 'index' and name not glob '_*'")
        assert described == {
            name: {column[1] for column in db.execute(f"pragma table_info({name})")}
            for (name,) in names
            if not name.startswith("sqlite_")
        }


@pytest.mark.parametrize("statement", re.findall(r"```sql\n(.*?)```", (DOCS / "schema.md").read_text(), re.S))
def test_the_manual_s_sql_finds_something(crawled, statement):
    with closing(sqlite3.connect(crawled[0])) as db:
        assert db.execute(statement).fetchall()
