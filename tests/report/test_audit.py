import gzip
import html
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import linkdb
from linkdb.report import audit, audit_html, canned
from tests.support.asking import Asker
from tests.support.web import Server, answer, moved

HOSTILE = html.escape("=1+1 <script>alert(1)</script> \x1b[2J ##[error]")


def document(title, *hrefs, head="", body=None):
    links = "".join(f'<a href="{href}">link</a>' for href in hrefs)
    return f"<title>{title}</title>{head}<body>{f'<h1>{title}</h1>' if body is None else body}{links}"


def canonical(href):
    return f'<link rel=canonical href="{href}">'


def alternates(**hrefs):
    return "".join(f'<link rel=alternate hreflang={lang} href="{href}">' for lang, href in hrefs.items())


NOINDEX = "<meta name=robots content=noindex>"
LINKED = {
    "/en": document("En", head=alternates(en="/en", de="/de", fr="/fr")),
    "/en?copy": document("En", head=canonical("/en") + alternates(en="/en", de="/de", fr="/fr")),
    "/de": document("De", head=alternates(en="/en", de="/de")),
    "/fr": document("Fr"),
    "/twin-1": document(HOSTILE),
    "/twin-2": document(HOSTILE),
    "/bare": document("Bare", body='Text <img src=/big.png><img src=/small.png alt="">'),
    "/two": document("Two", body="<h1>One</h1><h1>Two</h1>"),
    "/hidden": document("Hidden", head=NOINDEX + canonical("/hidden"), body="Text"),
    "/to-dead": document("To dead", head=canonical("/dead")),
    "/to-moved": document("To moved", head=canonical("/moved")),
    "/to-hidden": document("To hidden", head=canonical("/hidden")),
    "/moved": moved("/two"),
}
ROUTES = {
    **LINKED,
    "/": document("Home", *LINKED),
    "/x": document("X", "/y"),
    "/y": document("Y", "/x"),
    "/big.png": answer(body=b"x" * 300_000, content_type="image/png"),
    "/small.png": answer(body=b"x" * 3000, content_type="image/png"),
}
FOUND = {
    "bad-canonicals": ("url problem", ["/to-dead broken", "/to-hidden not indexable", "/to-moved redirects"]),
    "duplicate-content": ("url first_copy", ["/twin-1 /twin-1", "/twin-2 /twin-1"]),
    "duplicate-h1": ("url", ["/twin-1", "/twin-2"]),
    "duplicate-titles": ("url", ["/twin-1", "/twin-2"]),
    "heavy-images": ("url bytes", ["/big.png 300000"]),
    "hreflang-without-return": ("url hreflang named_by", ["/fr fr /en"]),
    "images-without-alt": ("url images_without_alt", ["/bare 1"]),
    "internal-redirects": ("url final_url", ["/moved /two"]),
    "missing-h1": ("url", ["/bare"]),
    "multiple-h1": ("url h1_count", ["/two 2"]),
    "orphans": ("url", ["/x", "/y"]),
    "sitemap-not-indexable": ("url", ["/hidden"]),
    "sitemap-redirects": ("url final_url", ["/moved /two"]),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder, site = tmp_path_factory.mktemp("audit"), Server(ROUTES)
    (folder / "map.txt").write_text("\n".join(site.origin + path for path in ("/x", "/hidden", "/moved")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        linkdb.crawl(site.url, db=folder / "crawl.db", sitemap=[str(folder / "map.txt")], workers=0).close()
    site.stop()
    return folder / "crawl.db", site.origin


@pytest.fixture
def ask(crawled, capsys):
    shutil.copy(crawled[0], "crawl.db")
    return Asker(capsys, crawled[1])


def audit_folder(files):
    for name, text in files.items():
        Path("dist", name).parent.mkdir(parents=True, exist_ok=True)
        Path("dist", name).write_text(text)
    with linkdb.crawl("dist", external=False, workers=0) as crawl:
        return {check.name: check for check in crawl.audit()}


@pytest.mark.parametrize("name", FOUND)
def test_a_check_finds_its_faults_and_nothing_else(ask, name):
    columns, expected = FOUND[name]
    rows = json.loads(ask.run("query", name, "-f", "json").out)
    assert [" ".join(str(row[column]) for column in columns.split()) for row in rows] == expected


def test_a_sound_folder_passes_with_its_aliases_and_its_error_page():
    head = "<meta name=description content={}>" + alternates(en="/index.html", de="/de/index.html")
    checks = audit_folder(
        {
            "index.html": document("Home", "/de/", head=head.format("Home")),
            "de/index.html": document("Start", "/", head=head.format("Start")),
            "old/index.html": '<meta http-equiv=refresh content="0; url=/de/">',
            "404.html": document("Not found", "/"),
        }
    )
    assert {name: check.examples for name, check in checks.items() if check.count} == {}


def test_a_check_that_needs_a_sitemap_is_not_passed_without_one(capsys):
    check = audit_folder({"index.html": document("Home")})["not-in-sitemap"]
    assert check.count == 0
    assert "no sitemap" in check.not_checked
    ran = Asker(capsys).run("audit", "--fail-on", "not-in-sitemap")
    assert ran.code == 0
    assert "not-in-sitemap, which was not checked" in ran.err


def test_source_documents_are_not_held_to_the_rules_for_web_pages():
    Path("README.md").write_text("# Title\n\n[gone](gone.md)\n")
    with linkdb.check("README.md", db="sources.db") as crawl:
        assert [check.name for check in crawl.audit() if check.count] == ["broken"]


def test_what_a_file_of_format_1_did_not_record_is_not_reported_as_missing():
    stored = Path(__file__).parents[1] / "web/format_1.db.gz"
    Path("crawl.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with linkdb.open() as crawl:
        checks = {check.name: check for check in crawl.audit()}
        assert crawl.query("missing-h1") == []
    assert {name for name in checks if checks[name].count} == {
        "broken",
        "missing-fragments",
        "missing-descriptions",
    }
    assert checks["missing-h1"].not_checked
    assert not checks["orphans"].not_checked


def test_one_file_adds_a_check(ask, monkeypatch, request):
    folder = shutil.copytree(canned._folder(), Path("queries"))
    header = "-- Short titles\n-- Titles of one letter.\n-- Audit (high): Say more.\n\n"
    (folder / "short.sql").write_text(header + "select url from pages where length(title) = 1")
    monkeypatch.setattr(canned, "_folder", lambda: folder)
    canned.canned.cache_clear()
    request.addfinalizer(canned.canned.cache_clear)
    assert "short: 2 (high)\n    Say more.\n    - /x\n    - /y\n" in ask.run("audit").out


@pytest.mark.parametrize("query", audit.check_queries().values(), ids=audit.check_queries())
def test_a_check_s_header_is_well_formed(query):
    assert query.weight in audit.WEIGHTS
    assert query.advice.endswith(".")
    assert set(query.needs) <= set(audit.NEEDS)
    assert all(parameter.default for parameter in query.parameters.values())


def test_the_text_puts_the_worst_first_and_names_every_check(ask):
    ran = ask.run("audit")
    assert ran.code == 0
    assert ran.out.startswith("bad-canonicals: 3 (high)\n")
    assert [name for name in audit.check_queries() if name not in ran.out] == []
    assert "more: linkdb query missing-descriptions" in ran.out
    assert "\x1b" not in ran.out
    assert "##[" not in ran.out


@pytest.mark.parametrize(
    ("names", "code"), [("orphans", 1), ("mixed-content", 0), ("mixed-content, Orphans", 1), ("high", 1)]
)
def test_it_fails_only_on_a_named_check_that_found_something(ask, names, code):
    assert ask.run("audit", "--fail-on", names).code == code


def test_an_unknown_check_is_refused_with_the_nearest_name(ask):
    assert "orphans" in ask.refusal("audit", "--fail-on", "orphan")


def test_json_has_counts_and_examples(ask):
    checks = {check["name"]: check for check in json.loads(ask.run("audit", "-f", "json").out)}
    assert checks["orphans"]["count"] == 2
    assert [row["url"] for row in checks["orphans"]["examples"]] == ["/x", "/y"]


def test_a_workbook_has_a_sheet_for_each_check_and_no_formula(ask):
    assert ask.run("audit", "-o", "audit.xlsx").code == 0
    book = openpyxl.load_workbook("audit.xlsx")
    assert set(book.sheetnames) == {"Summary", *audit.check_queries()}
    assert book["orphans"].max_row == 3
    assert book["duplicate-titles"]["A2"].data_type == "s"


def test_the_page_has_a_section_for_each_check_and_says_what_it_leaves_out(ask, monkeypatch):
    monkeypatch.setattr(audit_html, "MAX_ROWS", 2)
    page = ask.run("audit", "-f", "html").out
    assert [name for name in audit.check_queries() if f'<section id="{name}">' not in page] == []
    assert "The first 2 of 3 found" in page
    assert "<script" not in page


def test_a_link_header_states_translations_as_markup_does(serve):
    header = '</en>; rel="alternate"; hreflang="en", <fr>; HREFLANG=fr; rel=alternate, </api>; rel=alternate'
    german = answer(body=document("De", head="<base href=/other/>").encode(), link=header)
    english = document("En", head=alternates(de="/de"))
    site = serve({"/": document("Home", "/en"), "/en": english, "/de": german, "/fr": document("Fr")})
    with linkdb.crawl(site.url) as crawl:
        lacking = crawl.query("hreflang-without-return")
        assert [(row["url"], row["named_by"]) for row in lacking] == [(site.url + "fr", site.url + "de")]
        assert crawl.exit_code == 0


def test_a_query_says_when_the_crawl_lacks_what_it_needs(capsys):
    audit_folder({"index.html": document("Home")})
    ran = Asker(capsys).run("query", "not-in-sitemap")
    assert "Home" in ran.out
    assert "no sitemap" in ran.err
    assert Asker(capsys).run("query", "orphans").err == ""
