"""Where the faulty links of a built site are written in its sources."""

from pathlib import Path

import pytest

import linkdb

SITE = "https://acme.example/"


@pytest.fixture
def locate(write):
    def crawl(files, source="docs"):
        write(files)
        with linkdb.crawl("site", base_url=SITE, source=source, external=False) as crawled:
            query = """select source_file || ':' || source_line from links
                where verdict = 'broken' order by page, line"""
            return [place for (place,) in crawled.db.execute(query)]

    return crawl


def built(title, *links):
    return "\n".join([f"<h1>{title}</h1>", *(f'<a href="{href}">{text}</a>' for href, text in links)])


def test_links_are_paired_by_address_text_and_order(locate):
    source = "# A\n\n[one](gone.md)\n[it's](b.md#no)\n[one](gone.md)\n[r] [again][r]\n\n[r]: /dead\n"
    links = [("/dead", "menu"), ("gone.md", "one"), ("../b/#no", "it’s"), ("gone.md", "one")]
    page = built("A", *links, ("/dead", "r"), ("/dead", "again"))
    found = locate(
        {"docs/a.md": source, "docs/b.md": "# B", "site/a/index.html": page, "site/b/index.html": "B"}
    )
    assert found == [None, "docs/a.md:3", "docs/a.md:4", "docs/a.md:5", "docs/a.md:8", "docs/a.md:8"]


def test_a_theme_s_link_gets_no_place_in_code_or_prose(locate):
    source = f"# A\n\n`[footer](/gone)` {SITE}gone\n\n    [sample](/gone)\n"
    assert locate({"docs/a.md": source, "site/a.html": built("A", ("/gone", "footer"))}) == [None]


def test_a_link_that_the_theme_repeats_is_told_by_its_neighbours(locate):
    menu = [("/gone", "same"), *[("a.html", "menu")] * 4]
    files = {"docs/a.md": "# A\n\n[ok](#)\n[same](/gone)\n", "docs/b.md": "# B\n\n[same](/gone)\n"}
    files |= {"site/a.html": built("A", *menu, ("#", "ok"), ("/gone", "same"))}
    files |= {"site/b.html": built("B", *menu, ("/gone", "same"))}
    assert locate(files) == [None, "docs/a.md:4", None, None]


@pytest.mark.parametrize(
    ("page", "file", "front_matter"),
    [
        ("guide/set-up/index.html", "docs/02-guide/01_Set up.md", ""),
        ("guide/index.html", "docs/guide/_index.md", ""),
        ("index.html", "docs/README.md", ""),
        ("2024/05/01/news/index.html", "docs/posts/2024-05-01-news.md", ""),
        ("start.html", "docs/intro.md", "slug: /start"),
        ("welcome.html", "docs/intro.md", "title: Page"),
        ("fr/guide.html", "docs/guide.fr.md", ""),
        ("fr/guide.html", "docs/fr/guide.md", ""),
    ],
)
def test_a_page_is_matched_to_its_file(locate, page, file, front_matter):
    files = {"docs/en/guide.md": "[x](/gone)", file: f"---\n{front_matter or 'a: b'}\n---\n[x](/gone)\n"}
    assert locate(files | {f"site/{page}": built("Page", ("/gone", "x"))}) == [f"{file}:4"]


def test_files_that_fit_equally_are_not_chosen_between(locate):
    files = dict.fromkeys(("docs/one/a.md", "docs/two/a.md"), "# A\n[x](/gone)")
    assert locate(files | {"site/a.html": built("A", ("/gone", "x"))}) == [None]


def test_versions_of_a_page_are_told_apart_only_by_their_links(locate):
    old, new = built("A", ("/gone", "x")), built("A", ("/gone", "x"), ("#", "new"))
    files = {"docs/a.md": "# A\n[x](/gone) [new](#)", "versions/2/a.md": "# A\n[x](/gone)"}
    files |= {"site/docs/a.html": old, "site/docs/next/a.html": new}
    assert locate(files, source=".") == ["versions/2/a.md:2", "docs/a.md:2"]
    assert locate({"docs/a.md": files["versions/2/a.md"], "site/docs/next/a.html": old}, ".") == [None, None]


def test_links_whose_order_a_footnote_changes_are_not_guessed(locate):
    source = "# A\n\nText[^1]\n\n[^1]: [x](/gone)\n\n[x](/gone)\n"
    assert locate({"docs/a.md": source, "site/a.html": built("A", *[("/gone", "x")] * 2)}) == [None, None]


def test_a_reference_that_each_section_defines_again(locate):
    source = "# A\n\n[x]\n\n[x]: /gone\n\n## B\n\n[x] and [x]\n\n[x]: /gone\n"
    found = locate({"docs/a.md": source, "site/a.html": built("A", *[("/gone", "x")] * 3)})
    assert found == ["docs/a.md:5", "docs/a.md:11", "docs/a.md:11"]


def test_an_included_file_is_searched_and_the_built_site_is_not(locate):
    files = {"a.rst": "A\n===\n\n.. include:: parts/end.rst\n", "parts/end.rst": "\n`x <gone.html>`_\n"}
    assert locate(files | {"site/a.html": built("A", ("gone.html", "x"))}, source=".") == ["parts/end.rst:2"]


def test_sources_are_repaired_in_their_own_terms(locate):
    home = "# Home\n\n[tea](tea.md#cup) [url](/tea/) [anchor](shop.md#Hours)\n"
    shop = {
        "docs/index.md": home,
        "docs/shop.md": "# Shop",
        "site/shop/index.html": "<h1>Shop</h1><p id=hours>",
    }
    tea, others = "<h1>Tea</h1><p id=cup>Green", [("/tea/", "url"), ("shop/#Hours", "anchor")]
    locate(
        shop | {"site/index.html": built("Home", ("tea/#cup", "tea"), *others), "site/tea/index.html": tea}
    )
    Path("site/tea/index.html").unlink()
    after = {"docs/drinks/01-green.md": "# Tea", "site/drinks/green/index.html": tea}
    locate(after | {"site/index.html": built("Home", ("tea.md#cup", "tea"), *others)})
    with linkdb.open("crawl.db") as crawl:
        assert crawl.repairs().write() == {}
    expected = "# Home\n\n[tea](drinks/01-green.md#cup) [url](/drinks/green/) [anchor](shop.md#hours)\n"
    assert Path("docs/index.md").read_text() == expected
