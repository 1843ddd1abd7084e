import pytest

from linkdb.crawler.session_ids import without_session_ids

SITE = "https://site.test"
ID = "7c1f0e55aa93b2d47c1f0e55aa93b2d4"


@pytest.mark.parametrize(
    ("path", "left"),
    [
        (f"/a;jsessionid={ID}.node1", "/a"),
        (f"/a;v=1;JSESSIONID={ID}/b?c=1", "/a;v=1/b?c=1"),
        (f"/a?PHPSESSID={ID}", "/a"),
        (f"/a?b=1&sid={ID}&c=%20", "/a?b=1&c=%20"),
        (f"/index.php?PHPSESSID={ID};topic=1.0", "/index.php?topic=1.0"),
        ("/a.cfm?CFID=12&CFTOKEN=34&b", "/a.cfm?b"),
        ("/a?Visit=1&b=2", "/a?b=2"),
        ("/a;visit=1", "/a"),
    ],
)
def test_session_ids_are_dropped(path, left):
    assert without_session_ids(SITE + path, ["visit"]) == SITE + left


@pytest.mark.parametrize(
    "path",
    ["/a", "/a?", "/a?sid=42", "/a?session=keynote", f"/a?id={ID}", "/a?b=1&&c;d", f"/a?to=%2F%3Fsid%3D{ID}"],
)
@pytest.mark.parametrize("names", [(), ["visit"]])
def test_other_parameters_stay_as_written(path, names):
    assert without_session_ids(SITE + path, names) == SITE + path
