import pytest

from linkdb.extract.facts import MAX_H1
from linkdb.extract.html import read_page
from linkdb.extract.tree import build_tree

URL = "https://example.com/docs/page"


def facts(markup, url=URL, **headers):
    headers = {name.replace("_", "-"): [value] for name, value in headers.items()}
    return read_page(build_tree(markup.encode(), "utf-8"), url=url, headers=headers).facts


def test_headings_language_and_images():
    found = facts(
        "<html lang=' de-AT '><h1> One<br>t<b>w</b>o </h1><h1>Again</h1><img src=a><img src=b alt=''>"
        "<template><h1>No</h1><img src=c></template>"
    )
    assert found.h1 == "One two"
    assert found.h1_count == 2
    assert found.lang == "de-AT"
    assert found.images_without_alt == 1


@pytest.mark.parametrize(
    ("markup", "h1"),
    [
        ("<p>", None),
        ("<h1>C# <a href=#c>¶</a><button>Copy</button>", "C#"),
        ("<h1><img alt=Logo>", "Logo"),
        ("<h1>" + "x" * 9999, "x" * MAX_H1),
    ],
)
def test_the_heading_is_what_a_reader_would_copy(markup, h1):
    assert facts(markup).h1 == h1


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<title>no</title><ul><li>one<li>two</ul><table><td>three<td>four</table>", 4),
        ("<p><b>one</b>, two&nbsp;three — ¶ it's", 4),
        ("<p>one<script>no</script><style>no</style><noscript>no</noscript><i hidden>no</i>", 1),
        ("<p>Loading</p><div hidden id=S:0>streamed content</div>", 3),
        ("<p>Привет, мир", 2),
        ("<p>你好世界", 4),
    ],
)
def test_words_are_those_that_a_visitor_sees(markup, words):
    assert facts(markup).words == words


def test_the_hash_is_of_the_visible_text_alone():
    plain = facts("<p>one two").content_hash
    assert (
        facts("<title>T</title><div>o<b>ne</b>\n <a href=x>two</a><script>1</script>").content_hash == plain
    )
    assert facts("<p>one too").content_hash != plain
    assert facts("<img src=a>").content_hash is None


def test_reading_the_text_leaves_the_tree_as_it_was():
    tree = build_tree(
        b"<p>a<noscript><i hidden>\n<script src=s></script></i></noscript>b<style></style>", None
    )
    before = tree.document.html
    page = read_page(tree, want_text=True)
    assert page.text == "a b"
    assert tree.document.html == before
    assert read_page(tree, want_text=True) == page


@pytest.mark.parametrize(
    ("markup", "header", "indexable", "nofollow"),
    [
        ("", "", True, False),
        ("<meta name=ROBOTS content='NoIndex,follow'>", "", False, False),
        ("<meta name=googlebot content=none>", "", False, True),
        ("<meta name=robots content='max-image-preview: none, nofollow'>", "", True, True),
        ("<meta name=otherbot content=noindex>", "", True, False),
        ("", "max-snippet: 9, noindex", False, False),
        ("", "googlebot: noindex, nofollow", False, True),
        ("", "otherbot: noindex, nofollow", True, False),
    ],
)
def test_robots_rules_come_from_markup_and_headers(markup, header, indexable, nofollow):
    found = facts(markup, x_robots_tag=header)
    assert found.indexable is indexable
    assert found.nofollow is nofollow


@pytest.mark.parametrize(
    ("markup", "header", "canonical"),
    [
        ("<link rel=Canonical href='page#top'>", "", URL),
        ("<base href=/new/><link rel=canonical href=page>", "", "https://example.com/new/page"),
        ("", '</a,b>; title="x, y"; rel=next, </c>; REL="alternate canonical"', "https://example.com/c"),
        ("", "</canonical>; rel=preload", None),
    ],
)
def test_a_page_whose_canonical_is_another_is_not_indexable(markup, header, canonical):
    found = facts(markup, link=header)
    assert found.canonical == canonical
    assert found.indexable is (canonical in (URL, None))


def test_a_folder_with_no_base_url_may_name_any_host_as_canonical():
    markup = "<link rel=canonical href=https://example.com/project/guide/>"
    assert facts(markup, "https://site.invalid/guide/index.html").indexable
    assert not facts(markup, "https://site.invalid/copy.html").indexable
