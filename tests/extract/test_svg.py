import pytest

from linkdb.extract.model import Unreadable
from linkdb.extract.svg import read_svg_anchors


def test_a_sprite_file_gives_its_ids():
    body = '\ufeff<svg xmlns="http://www.w3.org/2000/svg"><symbol id="ü"><path id="a"/></symbol><g/></svg>'
    assert read_svg_anchors(body.encode()).anchors == ["a", "ü"]


def test_a_file_that_is_not_xml_is_unreadable():
    with pytest.raises(Unreadable, match="not well-formed"):
        read_svg_anchors(b"<svg><symbol id=a></svg>")
