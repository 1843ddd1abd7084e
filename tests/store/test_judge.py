"""Verdicts that depend on the link as well as on its URL, and the views of what a response held."""

from pathlib import Path

import pytest

import linkdb
from tests.support.memory import OTHER, SITE, Web, fails, reply, text, to
from tests.support.web import page

PNG = b"\x89PNG\r\n\x1a\n" + bytes(100)
LOADS = ['<img src="{}">', '<script src="{}"></script>', '<link rel="stylesheet" href="{}">']


@pytest.mark.parametrize("tag", LOADS)
def test_a_file_that_is_answered_with_a_page_has_the_wrong_type(tag):
    html = page("/x", extra=tag.format("/x") + tag.format("/hop") + tag.format(OTHER + "/x"))
    file = Web({"/": html, "/hop": to("/x"), "*": page()}).crawl()
    assert file.findings == dict.fromkeys(["/x", "/hop"], ("broken", "wrong-type"))
    assert file.column("select verdict from links where tag = 'a'") == ["ok"]


@pytest.mark.parametrize(
    ("tag", "body"), list(zip(LOADS, [PNG, "document.write('<html>')", "p { color: red }"], strict=True))
)
def test_a_file_that_is_only_labelled_as_a_page_is_fine(tag, body):
    assert Web({"/": page(extra=tag.format("/x")), "/x": reply(body=body)}).crawl().findings == {}


@pytest.mark.parametrize(
    "tag", ['<iframe src="/x"></iframe>', '<object data="/x"></object>', '<embed src="/x">']
)
def test_what_can_show_a_page_may_be_answered_with_one(tag):
    assert Web({"/": page(extra=tag), "/x": page()}).crawl().findings == {}


@pytest.mark.parametrize(
    ("ids", "found", "missing"),
    [
        ("12 34", ["12-34"], ["12-35", "11-34", "12-", "12-34-34"]),
        ("L5 L7", ["L5-L7", "L5-7"], ["L5-L8", "L4-L7"]),
        ("step 2 part1", [], ["step-2", "part1-2"]),
    ],
)
def test_a_range_of_lines_is_there_if_both_its_ends_are(ids, found, missing):
    source = page(extra="".join(f'<a id="{name}"></a>' for name in ids.split()))
    file = Web({"/": page(*(f"/source#{name}" for name in found + missing)), "/source": source}).crawl()
    assert file.findings == {f"/source#{name}": ("broken", "missing-fragment") for name in missing}


@pytest.mark.parametrize("external", [True, False])
def test_a_resource_on_localhost_is_broken_but_a_hyperlink_there_may_be_an_instruction(external):
    html = page("http://localhost:3000/", extra='<img src="http://localhost:3000/a.png">')
    file = Web(
        {
            "/": html,
            "*": fails("private-address"),
            "http://localhost:3000/robots.txt": fails("private-address"),
        }
    ).crawl(external=external)
    assert file.findings == {"http://localhost:3000/a.png": ("broken", "local-address")}


def test_a_site_on_localhost_may_load_from_another_port():
    web = Web({"http://localhost:8000/": page(extra='<img src="http://localhost:3000/a.png">')})
    assert web.crawl("http://localhost:8000/", external=False).findings == {}


def test_a_file_link_and_a_misspelt_scheme_are_broken_and_other_schemes_are_skipped():
    file = Web({"/": page("file:///C:/notes.html", "htps://other.test/", "ftp://other.test/")}).crawl()
    assert file.findings == {
        "file:///C:/notes.html": ("broken", "local-address"),
        "htps://other.test/": ("broken", "misspelt-scheme"),
    }
    assert file.skips == {"ftp://other.test/": "scheme"}


@pytest.mark.parametrize(
    ("route", "verdict"),
    [
        *((reply(status), "broken") for status in (404, 410)),
        *((reply(status), "unverified") for status in (400, 402, 406, 428, 500, 503)),
        (fails("tls"), "broken"),
        (fails("missing-intermediate"), "unverified"),
    ],
)
def test_another_site_is_broken_only_if_a_visitor_would_fail_too(route, verdict):
    assert Web({"/": page(OTHER + "/x"), OTHER + "/x": route}).crawl().url(OTHER + "/x")[0] == verdict


def test_headers_has_the_sites_own_headers_that_are_no_secret():
    fields = {"Cache_Control": "no-store", "ETag": '"1"', "Set_Cookie": "id=hunter2", "X_Token": "hunter2"}
    web = Web({"/": reply(200, page("/hop", OTHER + "/"), **fields), OTHER + "/": reply(**fields)})
    web.serve({"/hop": to("/", Strict_Transport_Security="max-age=1")})
    assert sorted(web.crawl().rows("select url, name, value from headers")) == [
        ("/", "cache-control", "no-store"),
        ("/", "etag", '"1"'),
        ("/hop", "strict-transport-security", "max-age=1"),
    ]
    assert b"hunter2" not in Path("crawl.db").read_bytes()


def test_bytes_is_the_size_that_was_read_or_else_announced():
    html = page("/hop", extra='<img src="/a.png"><img src="/unsized.png"><img src="/gone.png">')
    web = Web({"/": html, "/hop": to("/"), "/a.png": reply(200, PNG, "image/png", Content_Length=len(PNG))})
    web.serve({"/unsized.png": reply(200, PNG, "image/png"), "/gone.png": reply(404, "x", Content_Length=1)})
    sizes = dict(web.crawl().rows("select url, bytes from urls"))
    assert sizes == {
        "/": len(html),
        "/hop": len(html),
        "/a.png": len(PNG),
        "/unsized.png": None,
        "/gone.png": None,
    }


@pytest.fixture
def moved_site():
    return Web(
        {"/a": to("/new-a"), "/b": to("/"), "/": page("/unlisted"), "/new-a": page(), "/stays": page()}
    )


def test_a_listed_url_must_end_at_its_destination(moved_site):
    rows = ["old,new", "/a,/new-a", "/b,/new-b", "/stays,/new-c", "/gone,/new-d"]
    Path("moves.csv").write_text("\n".join(rows))
    file = moved_site.crawl(targets=[], urls="moves.csv", base_url=SITE)
    assert sorted(file.rows("select line, url, reason from links where verdict = 'broken'")) == [
        (3, "/b", "wrong-destination"),
        (4, "/stays", "wrong-destination"),
        (5, "/gone", "http-error"),
    ]
    assert set(file.column("select page from links")) == {"moves.csv"}
    assert file.pages == set()
    assert "/unlisted" not in moved_site.paths()


def test_a_list_whose_urls_are_all_skipped_is_an_error_that_keeps_the_earlier_crawl(moved_site):
    Path("list.txt").write_text(f"{SITE}/stays\n{SITE}/gone")
    assert set(moved_site.crawl(targets=[], urls="list.txt", exclude=["/stays"]).findings) == {"/gone"}
    before = Path("crawl.db").read_bytes()
    with pytest.raises(linkdb.LinkdbError, match="no URL was checked"):
        moved_site.crawl(targets=[], urls="list.txt", exclude=["/stays", "/gone"])
    assert Path("crawl.db").read_bytes() == before


def test_a_recheck_reads_a_list_as_it_is_now(moved_site):
    Path("list.txt").write_text(f"{SITE}/stays\n{SITE}/gone")
    moved_site.crawl(targets=[], urls="list.txt")
    Path("list.txt").write_text(f"{SITE}/stays\n{SITE}/also-gone")
    assert set(moved_site.crawl(targets=[], urls="list.txt", recheck=True).findings) == {"/also-gone"}


def test_a_document_of_the_baseline_that_has_vanished_is_found_with_no_link_to_it():
    html = page("/manual.pdf", "/kept.txt", "/was-gone.pdf", extra='<img src="/hashed-1.png">')
    files = {
        "/manual.pdf": reply(200, "%PDF", "application/pdf"),
        "/hashed-1.png": reply(200, PNG, "image/png"),
    }
    Web({"/": html, "/kept.txt": text("x"), **files}).crawl(db="old.db")
    file = Web({"/": page(), "/kept.txt": text("x")}).crawl(baseline="old.db")
    assert file.findings == {"/manual.pdf": ("broken", "http-error")}
