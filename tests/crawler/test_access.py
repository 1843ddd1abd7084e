import base64
import logging
from pathlib import Path

import pytest

import linkdb
from tests.support.memory import HOME, OTHER, SITE, Stored, Web, after, reply, sitemap, to
from tests.support.web import moved, page

SECRET = "s3cret-word"
BASIC = base64.b64encode(f"ann:{SECRET}".encode()).decode()
WAYS = pytest.mark.parametrize(
    ("target", "options"),
    [(HOME, {"header": [f"Authorization: Basic {BASIC}"]}), (f"https://ann:{SECRET}@site.test/", {})],
    ids=["header", "password"],
)


def trusted(web):
    return {seen.url for seen in web.seen if seen.headers.get("authorization") == f"Basic {BASIC}"}


def on_disk():
    return b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())


@WAYS
def test_secrets_go_to_the_typed_origin_on_every_hop_and_to_no_other(target, options):
    strangers = [
        "http://site.test/",
        SITE + ":8443/",
        "https://www.site.test/",
        "https://site.test.other.test/",
    ]
    web = Web({"/": page("/out", *strangers), "/out": to(OTHER + "/"), OTHER + "/": to(SITE + "/back")})
    web.crawl(target, **options)
    assert trusted(web) == {SITE + path for path in ("/robots.txt", "/", "/out", "/back")}
    assert all(map(web.asked, strangers))


@WAYS
def test_a_host_that_joins_by_a_redirect_gets_no_secrets(target, options):
    web = Web({"/": to(OTHER + "/"), OTHER + "/": page("/a"), "*": page()})
    assert OTHER + "/a" in web.crawl(target, **options).pages
    assert trusted(web) == {SITE + "/robots.txt", HOME}


@WAYS
def test_secrets_are_in_no_file_log_or_error(target, options, caplog):
    caplog.set_level(logging.DEBUG, "linkdb")
    web = Web({"/": page("/gone")})
    web.crawl(target, **options)
    web.crawl(target, **options)
    with pytest.raises(linkdb.LinkdbError) as refusal:
        web.crawl(target + "gone", **options)
    kept = on_disk() + (caplog.text + str(refusal.value)).encode()
    assert b"/gone" in kept
    assert SECRET.encode() not in kept
    assert BASIC.encode() not in kept


def test_passwords_contacts_and_tokens_on_a_page_are_not_stored():
    private = f"https://ann:{SECRET}@other.test/"
    extra = f"""<meta name="csrf-token" content="{SECRET}"><p>{SECRET}</p>
        <link rel=canonical href="{private}c">
        <a href="mailto:{SECRET}@site.test">{SECRET}@site.test</a><img src="data:text/plain,{SECRET}">"""
    hrefs = [private, f"https://ann:{SECRET}@bad host/", f"javascript:go('{SECRET}')", "/a", "/b"]
    web = Web({"/": page(*hrefs, extra=extra), "/a": to(private + "a"), "/b": to(f"tel:{SECRET}")})
    web.serve({"/map.xml": sitemap(private + "m", f"https://ann:{SECRET}@bad host/m")})
    assert {"mailto:", "data:", "javascript:"} <= set(web.crawl(sitemap=[SITE + "/map.xml"]).skips)
    assert SECRET.encode() not in on_disk()
    assert not trusted(web)


def test_keep_contacts_stores_addresses():
    web = Web({"/": page("mailto:ann@site.test", "data:,x")})
    assert set(web.crawl(keep_contacts=True).skips) == {"mailto:ann@site.test", "data:"}


@WAYS
def test_going_on_without_the_credentials_is_refused(target, options):
    web = Web({"/": page("/a"), "/a": after(5, page())})
    web.crawl(target, max_time=1, **options)
    for again in ({}, {"targets": []}):
        with pytest.raises(linkdb.LinkdbError, match="credentials"):
            web.crawl(**again)
        assert not web.seen
    assert web.crawl(target, **options).stops == ["max-time", "finished"]


def test_only_typed_hosts_may_be_private_or_insecure():
    web = Web({"/": to(OTHER + "/"), OTHER + "/": page("https://third.test/"), "*": reply()})
    web.crawl(insecure=True)
    terms = {
        (seen.url.startswith(SITE), seen.request.allow_private, seen.request.insecure) for seen in web.seen
    }
    assert terms == {(True, True, True), (False, False, False)}


def test_a_private_host_that_was_not_typed_is_not_connected_to(serve):
    neighbour = serve({"*": page()})
    site = serve({"/": page(neighbour.url, "/hop"), "/hop": moved(neighbour.url + "a")})
    linkdb.crawl(site.url, workers=0).close()
    file = Stored(origin=site.origin)
    assert (file.skips, neighbour.seen) == (dict.fromkeys([neighbour.url, "/hop"], "private-address"), [])
    assert not file.complete
    linkdb.crawl(site.url, workers=0, allow_private=True).close()
    assert (file.skips, neighbour.asked("/")) == ({}, ["HEAD"])
