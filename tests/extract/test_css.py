import pytest

from linkdb.extract.css import read_sheet, references


@pytest.mark.parametrize(
    ("css", "hrefs"),
    [
        ("a { b: URL( x ), url('y') }", ["x", "y"]),
        (r"a { b: url(x\).png); c: \75rl(y); d: u\rl('\7a') }", ["x).png", "y", "z"]),
        ("a { b: url(data:a;b,{/*}) } c { d: url('e;}') }", ["data:a;b,{/*}", "e;}"]),
        ("a { b: image-set('x' 1x type('image/avif'), url(y) 2x) }", ["x", "y"]),
        ("@media print { @font-face { src: local('n'), url(x) format('woff') } }", ["x"]),
        ("/* ; url(no) */ a { content: '; url(no)'; b: myurl(no) }", []),
        ("@namespace s url(no); @supports (b: url(no)) { a { b: url(x) } }", ["x"]),
        (r"a { b: url(\d800 x) }", ["\ufffdx"]),
        ("a { b: url(); c: url(''); d: url(#paint) }", []),
        ("a { content: 'open\n; b: url(x) }", ["x"]),
    ],
)
def test_only_what_css_loads_is_a_link(css, hrefs):
    assert [reference.href for reference in references(css)] == hrefs


def test_imports_are_sheets_and_every_link_has_its_place():
    sheet = read_sheet(b'@import "a" print;\r\n@IMPORT url(b);\np {\n  top: 0; left: url(c) }', None)
    assert [(*links.kind[:3], links.hrefs, links.lines, links.columns) for links in sheet.links] == [
        (None, "import", "sheet", ["a", "b"], [1, 2], [8, 8]),
        (None, "url", "resource", ["c"], [4], [16]),
    ]


@pytest.mark.parametrize(
    ("encoding", "header", "rule"),
    [
        ("utf-16", "koi8-r", "koi8-r"),
        ("cp1251", "windows-1251", "koi8-r"),
        ("koi8-r", "no-such-label", "koi8-r"),
        ("utf-8", None, "utf-16"),
    ],
)
def test_the_encoding_is_by_bom_then_header_then_charset_rule(encoding, header, rule):
    sheet = read_sheet(f'@charset "{rule}"; a {{ b: url(ж) }}'.encode(encoding), header)
    assert sheet.links[0].hrefs == ["ж"]
