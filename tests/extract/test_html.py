import pytest

from linkdb.extract.html import read_anchors, read_page
from linkdb.extract.model import Unreadable
from linkdb.extract.tree import build_tree, check_selector

XHTML = '<html xmlns="http://www.w3.org/1999/xhtml">{}</html>'


def read(markup, *, xml=False, parser="fast", **options):
    return read_page(build_tree(markup.encode(), "utf-8", xml=xml, parser=parser), **options)


def roles(page):
    return {href: links.kind.role for links in page.links for href in links.hrefs}


def texts(page):
    return {href: text for links in page.links for href, text in zip(links.hrefs, links.texts, strict=True)}


def places(page):
    return {row[0]: row[2:] for links in page.links for row in zip(*links[1:], strict=True)}


@pytest.mark.parametrize("parser", ["fast", "html5lib"])
@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ("<a rel=nofollow href=x>", "page"),
        ("<map><area href=x>", "page"),
        ("<iframe src=x></iframe>", "page"),
        ("<frameset><frame src=x>", "page"),
        ("<iframe srcdoc='<a href=x>'></iframe>", "page"),
        ("<link rel=Canonical href=x>", "page"),
        ("<meta http-equiv=REFRESH content='0; url=x'>", "page"),
        ("<svg><a xlink:href=x>", "page"),
        ("<svg><a href=x xlink:href=y>", "page"),
        ("<template><a href=x></a></template>", "page"),
        ("<p><template shadowrootmode=closed><a href=x></a></template>", "page"),
        ("<link rel='alternate StyleSheet' href=x>", "sheet"),
        ("<link rel=preload as=style href=x>", "sheet"),
        ("<style>@import 'x';</style>", "sheet"),
        ("<link rel='alternate icon' href=x>", "resource"),
        ("<link rel='preconnect preload' href=x>", "resource"),
        ("<link rel=preload imagesrcset='x 2x'>", "resource"),
        ("<noscript><img src=x></noscript>", "resource"),
        ("<picture><source srcset='x 100w'>", "resource"),
        ("<script src=x></script>", "resource"),
        ("<video poster=x>", "resource"),
        ("<audio src=x>", "resource"),
        ("<video><track src=x>", "resource"),
        ("<object data=x>", "resource"),
        ("<embed src=x>", "resource"),
        ("<input type=IMAGE src=x>", "resource"),
        ("<body background=x>", "resource"),
        ("<p style='background: URL(x)'>", "resource"),
        ("<svg><svg><use href=x /></svg></svg>", "resource"),
        ("<svg><filter><feImage xlink:href=x />", "resource"),
        ("<svg><script href=x />", "resource"),
        ("<meta property=og:image:secure_url content=x>", "resource"),
        ("<meta name=Twitter:Image content=x>", "resource"),
        ("<meta property=og:url content=x>", "resource"),
        ("<meta property=og:video:url content=x>", "resource"),
        ("<meta property=og:audio content=x>", "resource"),
        ("<link rel='PreConnect dns-prefetch' href=x>", "not-a-resource"),
        ("<a ping=' x '>", "not-a-resource"),
        ("<form action=x>", "not-a-resource"),
        ("<button formaction=x>", "not-a-resource"),
    ],
)
def test_each_kind_of_link_is_found_once(markup, role, parser):
    page = read(markup, parser=parser)
    assert [(list(links.hrefs), links.kind.role) for links in page.links] == [(["x"], role)]


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- <a href=x> --><script>'<a href=x>'</script><textarea><a href=x></textarea>",
        "<iframe src=''></iframe><link rel=stylesheet href><form action=''>",
        "<img data-src=3><img data-src=holder.js/9x9><img data-src='a_{width}x.jpg'><img data-src=#a.b>",
        "<img data-srcset='a_{width}.jpg 1x'><div data-src=a.b></div><img src='' :src=url>",
        "<input src=x><div background=x href=x><use href=x>",
        "<svg><use href='' /><rect style='fill: url(#paint)' />",
        "<meta http-equiv=refresh content=180><meta property=og:image:width content=10>",
    ],
)
def test_what_loads_nothing_is_no_link(markup):
    assert read(markup).links == []


def test_an_empty_href_is_the_page_itself():
    assert roles(read("<a href>here</a>")) == {"": "page"}


@pytest.mark.parametrize("markup", ["<img src=''>", "<script src=' '></script>", "<video><source src>"])
def test_an_empty_src_is_a_resource_with_no_address(markup):
    assert roles(read(markup)) == {"": "resource"}


def test_lazy_images_give_their_addresses_and_not_their_empty_src():
    page = read("<img src='' data-src=a.png data-srcset='/b 2x, c.png 3x'><iframe data-src=/d></iframe>")
    assert roles(page) == {"a.png": "resource", "/b": "resource", "c.png": "resource", "/d": "page"}


def test_placeholders_count_as_such_only_inside_a_template():
    page = read(
        "<template><a href='{{ url }}'><img src='/${id}.png'><img src=real></a><img src=''></template>"
        "<a href='{{ leaked }}'>"
    )
    assert roles(page) == {
        "{{ url }}": "not-a-resource",
        "/${id}.png": "not-a-resource",
        "": "not-a-resource",
        "real": "resource",
        "{{ leaked }}": "page",
    }


@pytest.mark.parametrize(
    ("attribute", "role"),
    [
        ("data-method=delete", "action"),
        ("data-turbo-method=POST", "action"),
        ("hx-delete=/a", "action"),
        ("data-hx-post=/a", "action"),
        ("data-confirm=Sure?", "action"),
        ("data-method=GET", "page"),
        ("hx-get=/a", "page"),
    ],
)
def test_a_link_that_a_script_would_post_is_an_action_once_signed_in(attribute, role):
    assert roles(read(f"<a href=x {attribute}>", signed_in=True)) == {"x": role}
    assert roles(read(f"<a href=x {attribute}>")) == {"x": "page"}


def test_the_lists_that_mediawiki_answers_with_404_when_empty_are_not_requested():
    sidebar = "<li id=t-whatlinkshere><a href=x>What links here</a><li><a href=y>Help</a>"
    wiki = read(f"<meta name=generator content='MediaWiki 1.39'>{sidebar}")
    assert roles(wiki) == {"x": "not-a-resource", "y": "page"}
    assert roles(read(sidebar)) == {"x": "page", "y": "page"}


def test_links_keep_their_rel_and_hreflang():
    page = read("<link rel=alternate hreflang=de-AT href=a><a href=b rel=' NoFollow\n ugc'>b</a><a href=c>")
    assert {href: (links.kind.rel, links.kind.hreflang) for links in page.links for href in links.hrefs} == {
        "a": ("alternate", "de-AT"),
        "b": ("nofollow ugc", None),
        "c": (None, None),
    }


def test_images_scripts_and_style_sheets_need_a_file():
    page = read(
        "<img src=y1 srcset=y2><script src=y3></script><link rel=stylesheet href=y4><link rel=icon href=y5>"
        "<style>@import 'y6'; p { top: url(y7) }</style><p style='top: url(y8)'>"
        "<a href=n></a><object data=n></object><link rel=prefetch href=n><svg><use href=#n /></svg>"
        "<meta property=og:url content=n><meta property=og:video content=n>"
    )
    needy = {href for links in page.links if links.kind.needs_file for href in links.hrefs}
    assert needy == {f"y{n}" for n in range(1, 9)}


def test_link_text_has_a_space_where_the_page_has_a_new_line():
    page = read(
        "<a href=1>line<br>break</a><a href=2><h2>a</h2>b<span><p>c</p></span></a><a href=3>in<b>line</b>"
    )
    assert {href: text.split() for href, text in texts(page).items()} == {
        "1": ["line", "break"],
        "2": ["a", "b", "c"],
        "3": ["inline"],
    }


def test_a_selector_gives_the_line_of_its_first_match():
    tree = build_tree(b"<title>T</title>\n<p>a\n<p>b", None)
    for page in (read_page(tree, selectors=["p", "i"]), read_anchors(tree, ["p", "i"])):
        assert page.found_lines == [2, None]
        assert page.title == "T"


def test_extracts_are_the_text_or_an_attribute_of_each_match():
    extract = [("price", ".price", None), ("sku", "b", "data-sku")]
    page = read("<b class=price data-sku=A> 9<br>EUR </b><b class=price>7</b>", extract=extract)
    assert page.extracts == [("price", "9 EUR"), ("price", "7"), ("sku", "A")]


def test_the_refresh_header_is_a_link():
    assert roles(read("", refresh="5;url=/next")) == {"/next": "page"}


def test_link_text_falls_back_to_what_a_screen_reader_says():
    page = read(
        "<a href=1>one <b>two</b></a><a href=2> <img src=i alt=logo></a>"
        "<a href=3 aria-label=menu title=no></a>"
        "<a href=4 title=tip></a><a href=5><svg><style>p{}</style></svg>icon</a>"
    )
    assert texts(page) == {"1": "one two", "2": "logo", "i": "logo", "3": "menu", "4": "tip", "5": "icon"}


def test_nested_links_do_not_repeat_each_others_text():
    page = read("<svg>" + "<a href=x>word" * 3000)
    assert len(page.links[0].hrefs) == 3000
    assert sum(map(len, page.links[0].texts)) == 3000 * len("word")


def test_links_have_their_line_and_column():
    page = read("<p>\r\n  <a href=a>x</a>\n<style>\n\np { top: url(b) }</style> <img src=c>")
    assert places(page) == {"a": (2, 2), "b": (5, 9), "c": (5, 26)}


def test_links_in_or_under_ignored_elements_are_excluded():
    page = read(
        "<nav><p><a href=a></a><img src=b></nav><a class=ad href=c></a><a href=d>", ignore=["nav", ".ad"]
    )
    assert roles(page) == {"a": "excluded", "b": "excluded", "c": "excluded", "d": "page"}


def test_base_and_title_are_the_first_of_the_document_itself():
    page = read(
        "<template><base href=no><title>no</title></template><svg><base href=no /><title>no</title></svg>"
        "<base target=_top><base href=yes><base href=late><title> A\n b </title><title>late</title>"
    )
    assert (page.base, page.title) == ("yes", "A b")


def test_anchors_and_selectors_do_not_reach_into_templates():
    tree = build_tree(
        b"<p id=b><a name=a id=b></a><input name=n id><template id=t><i id=no></template>", None
    )
    for page in (read_page(tree, selectors=["p", "i"]), read_anchors(tree, ["p", "i"])):
        assert (page.anchors, page.found) == (["a", "b", "t"], [True, False])


def test_meta_leaves_out_tokens_and_contact_addresses():
    page = read(
        "<title>T</title><link rel=canonical href=/c><meta name=Description content=D>"
        "<meta property=og:image content=logo@2x.png><meta name=twitter:creator content=@ann>"
        "<meta name=csrf-token content=s><meta name=_csrf content=s><meta name=csp-nonce content=s>"
        "<meta name=author content='Ann (ann@example.com)'><meta name=x content=ann@example.com>"
        "<meta property=og:phone_number content=555>"
    )
    assert dict(page.meta) == {
        "title": "T",
        "canonical": "/c",
        "description": "D",
        "og:image": "logo@2x.png",
        "twitter:creator": "@ann",
    }


@pytest.mark.parametrize(
    ("markup", "shell"),
    [
        (f"<body><noscript>{'Turn scripts on. ' * 9}</noscript>Loading<script src=a></script>", True),
        ("<script type=module>go()</script>", True),
        ("<div id=root></div>", False),
        ("<script type=application/ld+json>{}</script>", False),
        ("<script src=a></script><a href=b>b</a>", False),
        ("<script src=a></script><meta http-equiv=refresh content='0;b'>", False),
        (f"<script src=a></script><p>{'Real words. ' * 9}", False),
    ],
)
def test_a_shell_is_empty_until_its_scripts_run(markup, shell):
    assert read(markup).shell is shell


@pytest.mark.parametrize("parser", ["fast", "html5lib"])
@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("utf-8-sig", "koi8-r", "koi8-r"),
        ("utf-16", None, "koi8-r"),
        ("cp1251", "windows-1251", "koi8-r"),
        ("koi8-r", "no-such-label", "koi8-r"),
        ("utf-8", None, ""),
    ],
)
def test_the_encoding_is_by_bom_then_header_then_meta(encoding, header, meta, parser):
    body = f"<meta charset='{meta}'><a href=ж>".encode(encoding)
    assert roles(read_page(build_tree(body, header, parser=parser))) == {"ж": "page"}


def test_xhtml_is_parsed_as_xml():
    body = (
        '<script src="s"/><title/>\n<a href="a"><![CDATA[<b>]]></a>'
        '<s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink">'
        '<s:image l:href="i"/></s:svg><img src="v"><a href="in"/></img>'
    )
    page = read(XHTML.format(body), xml=True)
    assert texts(page) == {"s": "", "a": "<b>", "i": "", "v": "", "in": ""}
    assert places(page)["a"] == (2, 0)


def test_xhtml_knows_the_entities_of_its_dtd_and_its_declared_encoding():
    prologue = (
        '<?xml version="1.0" encoding="koi8-r"?>'
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "xhtml11.dtd" [<!ENTITY own "mine">]>'
    )
    body = (prologue + XHTML.format('<a href="&eacute;ж">&own;&nbsp;&lt;</a>')).encode("koi8-r")
    assert texts(read_page(build_tree(body, None, xml=True))) == {"éж": "mine\xa0<"}


def test_xhtml_opens_no_outside_entity(tmp_path):
    (tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE html [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert texts(read(doctype + XHTML.format('<a href="a">[&e;]</a>'), xml=True)) == {"a": "[]"}


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (XHTML.format("\n<p>"), "mismatched tag: line 2"),
        ("", "no element found"),
        (f'<!DOCTYPE html [<!ENTITY e "{"x" * 5000}">]>' + XHTML.format("&e;" * 1000), "entities expand"),
    ],
    ids=["unclosed", "empty", "swollen"],
)
def test_bad_xml_is_unreadable(markup, cause):
    with pytest.raises(Unreadable, match=cause):
        read(markup, xml=True)


@pytest.mark.parametrize("options", [{}, {"xml": True}, {"parser": "html5lib"}])
def test_a_link_is_found_at_any_depth(options):
    markup = XHTML.format("<span>" * 3000 + '<a href="deep"></a>' + "</span>" * 3000)
    assert roles(read(markup, **options)) == {"deep": "page"}


def test_a_bad_selector_is_refused():
    with pytest.raises(ValueError, match="invalid CSS selector"):
        check_selector("a[")
