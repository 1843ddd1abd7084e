from linkdb.fix.moves import Page, match_pages


def page(url, title, content_hash, anchors="", words=100, unique=True):
    return Page(url, title, title, words, content_hash, unique, frozenset(anchors.split()))


def test_the_same_text_is_the_same_page():
    assert match_pages([page("/a", "A", "1")], [page("/b", "B", "1"), page("/c", "A", "2")]) == {
        "/a": ("/b", True)
    }


def test_an_edited_page_is_known_by_its_title_or_its_anchors():
    old = [page("/a", "A", "1"), page("/b", "B", "2", "p q r")]
    new = [page("/x", "A", "3", words=110), page("/y", "New B", "4", "p q r")]
    assert match_pages(old, new) == {"/a": ("/x", True), "/b": ("/y", True)}


def test_a_page_may_move_while_its_anchors_are_respelt():
    old, new = page("/a", "A", "1", "colour parser"), page("/b", "A", "2", "color parsers")
    assert match_pages([old], [new]) == {"/a": ("/b", True)}


def test_anchors_tell_pages_of_one_title_apart():
    old = [page(f"/{name}", "Overview", name, name, unique=False) for name in "ab"]
    new = [page(f"/new/{name}2", "Overview", name * 2, name, unique=False) for name in "ab"]
    assert match_pages(old, new) == {"/a": ("/new/a2", True), "/b": ("/new/b2", True)}


def test_copies_are_not_chosen_between():
    old = [page("/tea", "Tea", "1")]
    assert match_pages(old, [page("/x", "Tea", "1"), page("/y", "Tea", "1")]) == {}
    assert match_pages(old, [page("/x/tea", "Tea", "1"), page("/y", "Tea", "1")]) == {
        "/tea": ("/x/tea", False)
    }


def test_a_title_alone_is_not_sure():
    unsure = {"/a": ("/b", False)}
    assert match_pages([page("/a", "T", "1", unique=False)], [page("/b", "T", "2", unique=False)]) == unsure
    assert match_pages([page("/a", "T", "1", "p q")], [page("/b", "T", "2", "r s")]) == unsure
    assert match_pages([page("/a", "T", "1")], [page("/b", "T", "2", words=20)]) == unsure


def test_empty_pages_are_not_the_same_page():
    assert match_pages([page("/a", None, "0", words=0)], [page("/b", None, "0", words=0)]) == {}
