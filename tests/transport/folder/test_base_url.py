import pytest

from linkdb.transport.folder.base_url import PLACEHOLDER
from tests.support.folders import build

DOCS = "https://acme.test/docs/"


def canonical(url):
    return f'<link rel=canonical href="{url}">'


def stub(url):
    return canonical(url) + f'<meta http-equiv=refresh content="0; url={url}">'


def sitemap(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def infer(files):
    return build(files={"index.html": "", "a.html": "", "d/index.html": ""} | files, base_url=None)


@pytest.mark.parametrize(
    ("file", "url"),
    [
        *(("index.html", DOCS + end) for end in ("", "index.html", "index", "home.html", "?lang=en")),
        ("index.html", DOCS.removesuffix("/")),
        *(("a.html", DOCS + end) for end in ("a.html", "a", "a/")),
        *(("d/index.html", DOCS + end) for end in ("d/", "d", "d/index.html")),
    ],
)
def test_a_pages_own_path_is_taken_off_its_canonical_link(file, url):
    assert infer({file: canonical(url)}).base_url == DOCS


@pytest.mark.parametrize(
    ("files", "base_url", "source"),
    [
        ({"a.html": f'<meta property=og:url content="{DOCS}a">'}, DOCS, "og:url"),
        ({"sitemap.xml": sitemap(DOCS + "a.html", DOCS + "gone/")}, DOCS, "sitemap.xml"),
        ({"sitemap.xml": sitemap(DOCS)}, DOCS, "sitemap.xml"),
        ({"sitemap.xml": sitemap(DOCS + "d/")}, DOCS, "sitemap.xml"),
        ({"CNAME": "\ufeffAcme.test\r\n"}, "https://acme.test/", "CNAME"),
        ({"index.html": stub(DOCS + "d/")}, DOCS, "canonical links"),
        (
            {"index.html": canonical(DOCS + "d/"), "d/index.html": canonical(DOCS + "d/")},
            DOCS,
            "canonical links",
        ),
        (
            {"a.html": canonical(DOCS + "a"), "sitemap.xml": sitemap(DOCS)},
            DOCS,
            "canonical links and sitemap.xml",
        ),
        ({"a.html": canonical("/docs/a")}, PLACEHOLDER + "docs/", "canonical links"),
    ],
)
def test_the_base_url_comes_with_its_source(files, base_url, source):
    site = infer(files)
    assert site.base_url == base_url
    assert site.explanation.startswith(f"base URL from {source};")


@pytest.mark.parametrize(
    "files",
    [
        {"a.html": canonical("a.html")},
        {"a.html": canonical(DOCS + "b.html")},
        {"a.html": canonical("https://magazine.test/2020/a"), "b.html": ""},
        {"index.html": stub("https://elsewhere.test/")},
        {"sitemap.xml": "<urlset><url><loc>None</loc></url>", "CNAME": "not a domain"},
        {"index.html": '<script src="/js/x.js"></script>', "x.js": ""},
    ],
)
def test_what_does_not_fit_the_files_tells_nothing(files):
    assert infer(files).base_url == PLACEHOLDER


def test_a_folder_named_like_the_base_path_does_not_shorten_it():
    files = {
        "index.html": canonical(DOCS),
        "docs/index.html": "",
        "sitemap.xml": sitemap(DOCS, DOCS + "docs/"),
    }
    assert infer(files).base_url == DOCS


def test_scripts_and_style_sheets_tell_the_base_path():
    page = '<script src="/proj/x.js"></script><link rel=stylesheet href="/proj/x.css"><a href="/d/">'
    assert infer({"index.html": page, "x.js": "", "x.css": ""}).base_url == PLACEHOLDER + "proj/"


def test_a_cname_that_the_pages_outvote_gets_a_note():
    site = infer({"index.html": canonical(DOCS), "a.html": canonical(DOCS + "a"), "CNAME": "new.test"})
    assert site.base_url == DOCS
    assert "CNAME names new.test" in next(iter(site.notes()))


def test_the_front_page_wins_a_tie_with_an_article_from_elsewhere():
    assert infer({"index.html": canonical(DOCS), "a.html": canonical("https://m.test/a")}).base_url == DOCS
