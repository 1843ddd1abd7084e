from pathlib import Path

import openpyxl
import pytest

from linkdb.crawler import list_rows
from linkdb.crawler.url_list import read_url_list
from linkdb.errors import LinkdbError

SITE = "https://a.test"


def read(text, name="list.csv", encoding="utf-8", base_url=None):
    """Each entry as `line url destination`. `~` stands for the site."""
    Path(name).write_bytes(text.replace("~", SITE).encode(encoding))
    return entries(name, base_url)


def entries(name, base_url=None):
    return [
        f"{link.line} {link.href} {link.destination or ''}".replace(SITE, "~").strip()
        for link in read_url_list(name, base_url).links
    ]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_a_plain_list_keeps_the_separators_inside_its_urls(name):
    text = "# mine\n~/a\n\n  ~/map/@1,2,3z \n~/b;v=1\n~/c d.pdf\n~/e#part"
    assert read(text, name) == ["2 ~/a", "4 ~/map/@1,2,3z", "5 ~/b;v=1", "6 ~/c d.pdf", "7 ~/e#part"]


def test_a_text_file_is_not_split_just_because_every_url_has_a_comma():
    assert read("~/a,1\n~/b,2\n", "list.txt") == ["1 ~/a,1", "2 ~/b,2"]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", ", ", "   "])
@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_a_second_column_is_the_destination(separator, name):
    text = "~/old,~/new\n~/prices,/pricing\n~/gone\n".replace(",", separator)
    assert read(text, name) == ["1 ~/old ~/new", "2 ~/prices ~/pricing", "3 ~/gone"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_title_a_header_and_other_columns_are_passed_over(encoding):
    text = "Café map, for ~\r\n\r\n#;Alt;Neu;Wer\r\n"
    text += '1;"~/a;b";/c;"two\r\nlines"\r\n2;~/d,e;n/a;Zoë\r\n;Total;;\r\n'
    assert read(text, encoding=encoding) == ["4 ~/a;b ~/c", "6 ~/d,e"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("New URL,Old URL,Hits", "2 ~/b ~/a"),
        ("redirect_to,redirect_from,n", "2 ~/b ~/a"),
        ("Target,Address,n", "2 ~/b ~/a"),
        ("URL,Found on,n", "2 ~/a"),
    ],
)
def test_headings_say_which_column_is_which(header, expected):
    assert read(f"{header}\n~/a,~/b,7\n") == [expected]


def test_headings_choose_among_three_columns_of_addresses():
    assert read("Staging,Old URL,New URL\n~/s,~/a,~/b\n") == ["2 ~/a ~/b"]


def test_a_destination_under_its_heading_needs_no_slash():
    assert read("Old URL,New URL\n~/a,b.html\n") == ["2 ~/a ~/b.html"]


def test_malformed_entries_stay_at_their_rows():
    text = "URL\nnot a url\nhtp://a.test/\n~/a\nhttp://[\n/path\n"
    assert read(text) == ["2 not a url", "3 htp://a.test/", "4 ~/a", "5 http://[", "6 /path"]


def test_a_bare_host_means_https():
    assert read("a.test\na.test/b\n", "list.txt") == ["1 ~", "2 ~/b"]


def test_paths_are_resolved_against_the_base_url():
    assert read("from,to\n/a,/b\n", base_url=SITE + "/") == ["2 ~/a ~/b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column of URLs"),
        ("name,age\nAda,36\n", "no column of URLs"),
        ("~/a,~/b,~/c\n", "columns 1, 2, 3, and it is unclear"),
        ("New URL,Final URL\n~/a,~/b\n", "'New URL', 'Final URL', and it is unclear"),
        ("Address,Canonical\n~/a,~/b\n", "'Address', 'Canonical', and it is unclear"),
        ("/a,/b\n", "--base-url"),
        ('~/a,one\n~/b,"two\n~/c,three\n', "line 2: a quote is never closed"),
        ("~/a\n~/café\n", "line 2: the address is not UTF-8"),
        ("\xd0\xcf\x11\xe0\0\0", "neither UTF-8 text nor an xlsx"),
        ("PK\x03\x04 and no more", "not an xlsx workbook"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, message):
    with pytest.raises(LinkdbError, match=message):
        read(text, encoding="latin-1")


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(list_rows, "MAX_FILE_BYTES", 10)
    with pytest.raises(LinkdbError, match="over the limit"):
        read("~/a\n")


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("list.xlsx")


def test_a_workbook_is_read_from_the_sheet_that_has_addresses():
    table = [["Redirects"], [], [None, "Hits", "Old", "New"], [None, 3, SITE + "/a", "/b"]]
    save_workbook(About=[["Made in March"]], Map=table)
    assert entries("list.xlsx") == ["4 ~/a ~/b"]


def test_addresses_on_two_sheets_are_unclear():
    save_workbook(Blog=[[SITE]], Shop=[[SITE]])
    with pytest.raises(LinkdbError, match="'Blog', 'Shop'"):
        entries("list.xlsx")
