"""robots.txt and sitemaps as sites really serve them."""

import gzip

import pytest

from tests.support.web import answer, moved, page

RULES = "User-agent: *\nDisallow: /no"


def urlset(*addresses):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in addresses) + "</urlset>"


@pytest.mark.parametrize(
    "robots",
    [
        pytest.param(answer(body=RULES), id="typed-as-html"),
        pytest.param(answer(body=RULES, Content_Encoding="utf-8"), id="charset-as-content-encoding"),
        pytest.param(answer(body=RULES + "\n#" + "-" * 600_000), id="over-the-limit"),
        pytest.param(answer(body="User-agent: *\nCrawl-delay: 0\nUser-agent: x\nDisallow: /no"), id="delay"),
        pytest.param(moved("/1"), id="five-redirects-away"),
    ],
)
def test_the_rules_are_obeyed(serve, crawl, robots):
    hops = {f"/{number}": moved(f"/{number + 1}") for number in range(1, 5)}
    server = serve({"/robots.txt": robots, **hops, "/5": RULES, "/": page("/no", "/")})
    assert crawl(server).verdicts == {"/no": "skipped robots", "/": "ok"}


@pytest.mark.parametrize("robots", [moved("/robots.txt"), moved("/"), answer(204)])
def test_a_robots_txt_that_leads_to_no_rules_forbids_nothing(serve, crawl, robots):
    assert crawl(serve({"/robots.txt": robots, "/": page("/")})).verdicts == {"/": "ok"}


def test_a_robots_txt_behind_a_cookie_is_reached(serve, crawl):
    def gate(seen):
        return RULES if "cookie" in seen.headers else moved("/robots.txt", 302, Set_Cookie="seen=1")

    assert crawl(serve({"/robots.txt": gate, "/": page("/no")})).verdicts == {"/no": "skipped robots"}


@pytest.mark.parametrize("kind", ["text/xml; charset=utf-8", "text/html", "application/octet-stream", None])
def test_a_sitemap_is_read_whatever_its_type(serve, crawl, kind):
    server = serve({"*": page()})
    server.routes["/sitemap.xml"] = answer(body=urlset(server.url + "a"), content_type=kind)
    assert crawl(server, sitemap="auto").pages == {"/", "/a"}


@pytest.mark.parametrize(("times", "coding"), [(0, None), (1, "gzip"), (2, "gzip")])
def test_a_sitemap_named_gz_may_be_compressed_never_once_or_twice(serve, crawl, times, coding):
    server = serve({"*": page()})
    body = urlset(server.url + "a").encode()
    for _ in range(times):
        body = gzip.compress(body)
    server.routes["/s.xml.gz"] = answer(body=body, content_type="application/gzip", Content_Encoding=coding)
    assert crawl(server, sitemap=server.url + "s.xml.gz").pages == {"/", "/a"}


def test_a_generated_sitemap_may_be_styled_commented_and_escaped(serve, crawl):
    server = serve({"*": page()})
    start = '\n<?xml version="1.0"?><?xml-stylesheet href="s.xsl"?><!-- <loc>no</loc> -->'
    entries = urlset(f"<![CDATA[{server.url}a?b&c]]>", f"\n  {server.url}é?d&amp;e\n")
    server.routes["/sitemap.xml"] = answer(body=start + entries, content_type="text/xml")
    assert crawl(server, sitemap="auto").pages == {"/", "/a?b&c", "/%C3%A9?d&e"}
