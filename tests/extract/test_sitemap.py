import gzip
from itertools import chain, islice, repeat

import pytest

from linkdb.extract.model import Unreadable
from linkdb.extract.sitemap import MAX_SIZE, Entry, read_sitemap

URLS = ["https://example.com/é?a&b", "https://example.com/2"]
A, B = (url.replace("&", "&amp;") for url in URLS)
URLSET = f"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
<url><loc>
  {A} </loc><image:image><image:loc>no</image:loc></image:image><image:loc>no</image:loc></url>
<url><loc><![CDATA[{B}]]></loc></url><url><loc/></url></urlset>"""
FORMATS = {
    "urlset": URLSET,
    "prefixed": f"<s:urlset><s:url><s:loc>{A}</s:loc></s:url><s:url><s:loc>{B}</s:loc></s:url></s:urlset>",
    "text": "\n\n".join(URLS),
    "rss": f"<rss><channel><link>no</link><item><link>{A}</link></item>"
    f"<item><link>{B}</link></item></channel></rss>",
    "atom": f'<feed><link href="no"/><entry><link href="{A}"/><link rel="edit" href="no"/></entry>'
    f'<entry><link rel="alternate" href="{B}"/></entry></feed>',
}
SAVED = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines and crlf": lambda text: ("\n" * 2000 + text).replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "two gzip members": lambda text: gzip.compress(text.encode()[:9]) + gzip.compress(text.encode()[9:]),
}


@pytest.mark.parametrize("size", [1, 1 << 20])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_its_pages_however_it_is_saved_and_cut(form, saved, size):
    body = SAVED[saved](FORMATS[form])
    pieces = (body[i : i + size] for i in range(0, len(body), size))
    assert list(read_sitemap(pieces)) == [Entry(url, False) for url in URLS]


def test_xml_may_declare_its_encoding():
    assert next(read_sitemap([URLSET.replace("UTF-8", "ISO-8859-1").encode("latin-1")])).url == URLS[0]


def test_an_index_lists_sitemaps():
    body = b"<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>"
    assert list(read_sitemap([body])) == [Entry("/a.xml", True)]


def test_entries_come_before_the_end_of_the_stream():
    endless = chain([b"<urlset>"], repeat(b"<url><loc>/a</loc></url>"))
    assert len(list(islice(read_sitemap(endless), 1000))) == 1000


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b" \n", "empty"),
        (b"<!-- x -->\n<!doctype html><p>Not found", "HTML page"),
        (b"<svg/>", "<svg> does not start a sitemap"),
        (b"\n\n<urlset>\n<url><loc>/a?b&c</loc>", "line 4: not well-formed"),
        (b"<urlset><url>", "no element found"),
        (b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset/>', "may not declare entities"),
        (b"https://example.com/\r\nNot found", "line 2: .* 'Not found'"),
        (b"\x89PNG\r\n", "not text"),
        (gzip.compress(b"<urlset/>")[:-4], "cut short"),
        (b"\x1f\x8b junk junk", "damaged gzip"),
        (b"<urlset>" + b"<a>" * 1000, "nested too deeply"),
        (b"<urlset><url><loc>" + b"a" * 200_000, "too long to be a URL"),
        (b"https://" + b"a" * 200_000, "too long to be a URL"),
        (b"<urlset><!--" + b"a" * 9_000_000, "comment is too long|unclosed token"),  # by the version of expat
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_sitemap_is_refused_with_its_cause(body, cause):
    with pytest.raises(Unreadable, match=cause):
        list(read_sitemap([body]))


def test_the_size_limit_holds_after_decompression():
    megabyte = gzip.compress(b" " * (1 << 20))
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        list(read_sitemap([gzip.compress(b"<urlset>"), megabyte * (MAX_SIZE >> 20)]))
