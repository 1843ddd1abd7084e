import random

import pytest

from linkdb.fix.spelling import SpellingIndex, near_anchors, respellings


def test_a_typing_error_anywhere_is_found_among_many_names():
    chance = random.Random(1)
    names = ["site/docs/" + "".join(chance.choices("abcdefghijklmnop", k=10)) for _ in range(5000)]
    index = SpellingIndex(names)
    for at, name in enumerate(names[:20]):
        assert index.nearest(name[:at] + "z" + name[at + 1 :], 1) == [name]


def test_another_number_is_no_typing_error():
    assert SpellingIndex(["post-12", "post-14"]).nearest("post-13", 2) == []


def test_near_anchors_come_best_first():
    anchors = ["options", "option-1", "usage", "installation"]
    assert near_anchors("option", anchors) == ["options", "option-1"]
    assert near_anchors("install", anchors) == ["installation"]
    assert near_anchors("option-12", anchors) == []
    assert near_anchors("zebra", anchors) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("set_up", "setup"),
        ("colour-schemes", "color-schemes"),
        ("install", "installation"),
        ("running-tests", "running-the-tests"),
        ("python-3", "python-3-notes"),
    ],
)
def test_a_respelling(old, new):
    assert respellings(old, [new, "unrelated"]) == [new]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("flask.Request.get_data", "flask.Request.set_data"),
        ("enable-caching", "disable-caching"),
        ("version-1-2", "version-1-3"),
        ("version-1-2", "version-2-1"),
        ("version-1-12", "version-11-2"),
        ("id3", "id4"),
        ("usage", "usage-of-the-old-command-line"),
    ],
)
def test_similar_letters_with_another_meaning(old, new):
    assert respellings(old, [new]) == []
