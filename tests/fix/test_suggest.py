"""What a finding's link probably meant."""

import shutil

import pytest

import linkdb
from linkdb.store.repairs import read_suggestions
from tests.support.web import moved

SITE = "https://acme.example/p/"


def page(title, *hrefs, ids=""):
    headings = "".join(f"<h2 id={name}>Part</h2>" for name in ids.split())
    links = "\n".join(f'<a href="{href}">link</a>' for href in hrefs)
    return f"<!doctype html><title>{title}</title><h1>{title}</h1><p>About {title}.{headings}\n{links}"


def suggestions(crawl, root):
    """The suggestion, its grounds and whether it is sure, by the address that is faulty."""
    with crawl:
        return {
            url.removeprefix(root) + (f"#{fragment}" if fragment else ""): (
                " ".join(one.removeprefix(root) for one in (found.url, *found.alternatives)),
                found.grounds,
                found.sure,
            )
            for (url, fragment), found in read_suggestions(crawl.db).items()
        }


@pytest.fixture
def crawl(write):
    def crawl_files(files, **options):
        shutil.rmtree("site", ignore_errors=True)
        write({f"site/{name}": content for name, content in files.items()})
        return suggestions(
            linkdb.crawl("site", base_url=SITE, hosting="plain", external=False, **options), SITE
        )

    return crawl_files


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("Guide.html", ("guide.html", "letter case", True)),
        ("img/Logo.PNG?v=2", ("img/logo.png?v=2", "letter case", True)),
        ("Index.html", ("", "letter case", True)),
        ("index.htm", ("", "index file", True)),
        ("guide", ("guide.html", "missing extension", True)),
        ("guide.md", ("guide.html", "wrong extension", True)),
        ("img/logo.jpg", ("img/logo.png", "wrong extension", False)),
        ("/guide.html", ("guide.html", "missing base path", True)),
        ("faq.html", ("help/faq.html shop/faq.html", "same file name", False)),
        ("giude.html", ("guide.html", "near spelling", False)),
        ("guide.html#Usage", ("guide.html#usage", "letter case", True)),
        ("guide.html#option", ("guide.html#options guide.html#option-1", "near spelling", False)),
        ("zebra.html", None),
        ("img/logo.js", None),
        ("guid.css", None),
        ("guide.html#zebra", None),
    ],
)
def test_grounds_within_one_crawl(crawl, href, expected):
    files = {"guide.html": page("Guide", ids="usage options option-1"), "img/logo.png": "x"}
    files |= {"help/faq.html": page("Help"), "shop/faq.html": page("Shop"), "index.html": page("Home", href)}
    assert next(iter(crawl(files).values()), None) == expected


def test_a_moved_page_mends_links_to_it_and_its_own(crawl):
    home = page("Home", "tea.html#colour")
    crawl({"index.html": home, "tea.html": page("Tea", "shop.html", ids="colour"), "shop.html": page("Shop")})
    after = {"index.html": home, "a/b.html": page("Tea", "shop.html", ids="color"), "shop.html": page("Shop")}
    expected = {
        "tea.html": ("a/b.html", "page moved", True),
        "tea.html#colour": ("a/b.html#color", "page moved", True),
        "a/shop.html": ("shop.html", "linking page moved", True),
    }
    assert crawl(after) == expected
    assert crawl(after) == expected, "the crawl after that still knows"


@pytest.mark.parametrize(
    ("here", "elsewhere", "expected"),
    [
        ("installing-it keep new", "", ("a.html#installing-it", "anchor moved", True)),
        (
            "install-mac install-linux keep",
            "",
            ("a.html#install-linux a.html#install-mac", "anchor moved", False),
        ),
        ("set-up keep", "", ("a.html#set-up", "anchor moved", True)),
        ("keep other", "install", ("b.html#install", "anchor moved", True)),
        ("xinstall xkeep", "", ("a.html#xinstall", "anchor moved", True)),
        ("uninstall keep new", "", ("a.html#uninstall", "anchor moved", False)),
        ("keep one two", "", None),
    ],
)
def test_a_moved_anchor(crawl, here, elsewhere, expected):
    home = {"index.html": page("Home", "a.html#install")}
    crawl(home | {"a.html": page("A", ids="install keep"), "b.html": page("B")})
    found = crawl(home | {"a.html": page("A", ids=here), "b.html": page("B", ids=elsewhere)})
    assert found.get("a.html#install") == expected


def test_a_moved_file_is_sure_if_its_size_is_the_same(crawl):
    home = {"index.html": page("Home", "a.pdf", "b.pdf")}
    crawl(home | {"a.pdf": "a", "b.pdf": "b"})
    assert crawl(home | {"files/a.pdf": "a", "files/b.pdf": "another"}) == {
        "a.pdf": ("files/a.pdf", "file moved", True),
        "b.pdf": ("files/b.pdf", "file moved", False),
    }


def test_a_removed_page_is_not_replaced_by_its_namesake(crawl):
    rest = {"index.html": page("Home", "tea.html"), "tea/index.html": page("Other")}
    crawl(rest | {"tea.html": page("Tea")})
    assert crawl(rest) == {"tea.html": ("tea/", "wrong extension", False)}


def test_only_a_permanent_redirect_is_suggested(serve):
    routes = {"/old": moved("/new#part"), "/now": moved("/new", 302), "/new": page("New", ids="part")}
    site = serve(routes | {"/": page("Home", "/old", "/now", "/New")})
    assert suggestions(linkdb.crawl(site.url), site.url) == {
        "old": ("new#part", "permanent redirect", True),
        "New": ("new", "letter case", True),
    }


def test_a_stray_slash_is_not_blamed_on_letter_case(serve):
    site = serve({"/": page("Home", "/new", "/new/"), "/new": page("New")})
    assert suggestions(linkdb.crawl(site.url), site.url) == {"new/": ("new", "trailing slash", True)}
