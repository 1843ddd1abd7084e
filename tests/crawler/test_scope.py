import pytest

import linkdb
from linkdb.client.sign_in import is_sign_in
from linkdb.crawler.scope import section_of
from tests.support.memory import HOME, OTHER, SITE, Web, after, reply, sitemap, to
from tests.support.web import page


def manual():
    return Web(
        {
            "/docs": page("/docs/a", "/docs2", "/blog", OTHER + "/"),
            "/docs/a": page("/docs/b"),
            "/docs2": page("/hidden"),
            "/blog": page("/blog/post"),
            OTHER + "/": page("/deeper", SITE + "/docs/secret"),
            "*": page(),
        }
    )


@pytest.mark.parametrize(
    ("path", "section"),
    [("/", "/"), ("/docs", "/docs/"), ("/docs/", "/docs/"), ("/a/b.html", "/a/"), ("/v3.11", "/v3.11/")],
)
def test_a_target_covers_its_own_folder(path, section):
    assert section_of(SITE + path + "?q=a/b.c") == section


def test_sign_in_pages_are_told_by_the_end_of_their_path():
    paths = [
        "/login",
        "/en/Sign-In/",
        "/wp-login.php",
        "/login?next=/",
        "/blogin",
        "/login/help",
        "/?to=/login",
    ]
    assert [is_sign_in(SITE + path) for path in paths] == [True] * 4 + [False] * 3


def test_a_section_is_read_and_what_leaves_it_is_only_checked():
    web = manual()
    file = web.crawl("/docs")
    assert file.pages == {"/docs", "/docs/a", "/docs/b"}
    assert web.paths() == file.pages | {"/docs2", "/blog", OTHER + "/"}
    assert file.skips == {"/docs2": "out-of-scope", "/blog": "out-of-scope"}
    assert file.complete


def test_site_mode_reads_the_whole_host_and_no_other():
    pages = manual().crawl("/docs", mode="site").pages
    assert pages == {"/docs", "/docs/a", "/docs/b", "/docs2", "/hidden", "/blog", "/blog/post"}


def test_page_mode_reads_only_the_targets():
    file = manual().crawl("/docs", "/blog", mode="page")
    assert file.pages == {"/docs", "/blog"}
    assert file.url("/blog/post") == ("ok", None)


def test_another_port_is_another_site_and_another_scheme_is_not():
    file = Web({"/": page(SITE + ":8443/a", "http://site.test/b"), "*": page()}).crawl()
    assert file.url(SITE + ":8443/a", "is_internal") == (0,)
    assert file.pages == {"/", "http://site.test/b"}


def test_the_host_that_a_target_leads_to_joins_the_site():
    www = "https://www.site.test"
    file = Web({"/": to(www + "/"), www + "/": page("/a"), www + "/a": page("/gone")}).crawl()
    assert file.pages == {www + "/", www + "/a"}
    assert file.findings == {www + "/gone": ("broken", "http-error")}


def test_a_page_in_scope_is_read_though_only_a_redirect_from_outside_leads_to_it():
    web = Web({"/docs/": page("/old"), "/old": to("/docs/new"), "/docs/new": page("/docs/gone")})
    assert web.crawl("/docs/").findings["/docs/gone"] == ("broken", "http-error")


@pytest.mark.parametrize("max_depth", [1, 9])
def test_a_redirect_from_outside_the_section_can_be_the_shortest_path(max_depth):
    web = Web({"/docs/": page("/old", "a"), "/old": to("/docs/b"), "/docs/a": page("b"), "/docs/b": page()})
    depths = dict(web.crawl("/docs/", max_depth=max_depth).rows("select url, depth from pages"))
    assert depths == {"/docs/": 0, "/docs/a": 1, "/docs/b": 1}


def test_selectors_are_recorded_only_for_pages_that_are_read():
    web = Web({"/docs/": page("/blog#x", OTHER + "/#x"), "*": page()})
    assert web.crawl("/docs/", exists=["a"]).rows("select page, found from assertions") == [("/docs/", 1)]


def test_a_page_that_redirects_out_of_the_site_is_not_read_there():
    web = Web({"/": page("/away"), "/away": to(OTHER + "/"), OTHER + "/": page("/deeper")})
    assert web.crawl().pages == {"/"}
    assert OTHER + "/deeper" not in web.paths()


def test_without_external_no_other_site_hears_of_the_crawl():
    web = Web({"/": page(OTHER + "/a", "/away"), "/away": to(OTHER + "/b")})
    file = web.crawl(external=False)
    assert file.skips == {OTHER + "/a": "external", "/away": "external"}
    assert all(seen.url.startswith(SITE) for seen in web.seen)
    assert file.complete


def test_remap_rewrites_links_and_redirects_before_they_are_excluded():
    live = "https://live.test"
    web = Web({"/": page(live + "/a", "/hop"), "/hop": to(live + "/b"), "*": page()})
    file = web.crawl(remap=[f"{live}/={HOME}"], exclude=["live.test"])
    assert file.pages == {"/", "/a", "/b"}
    assert file.rows("select url, href from links where line = 2") == [("/a", live + "/a")]
    assert all(seen.url.startswith(SITE) for seen in web.seen)


@pytest.mark.parametrize(("squash", "requests"), [(False, 1), (True, 0)])
def test_scheme_squash_asks_for_one_of_two_twins(squash, requests):
    web = Web({"/": page("/a", "http://site.test/a#x", "http://other.test/"), "*": page()})
    file = web.crawl(scheme_squash=squash)
    assert (len(web.asked("/a")), len(web.asked("http://site.test/a"))) == (1, requests)
    assert file.findings == {"http://site.test/a#x": ("broken", "missing-fragment")}
    assert web.asked("http://other.test/")


def test_scheme_squash_follows_a_redirect_to_the_twin_without_seeing_a_loop():
    web = Web({"/": page("/a"), "/a": to("http://site.test/a"), "http://site.test/a": page()})
    assert web.crawl(scheme_squash=True).url("/a") == ("redirect", "permanent")


@pytest.mark.parametrize(
    ("options", "asked"),
    [
        ({"exclude": ["/a/"]}, {"/b.pdf"}),
        ({"exclude": ["*.pdf"]}, {"/a/1", "/a/2"}),
        ({"exclude": ["/a/*"], "allow": ["re:2$"]}, {"/a/2", "/b.pdf"}),
        ({"include": ["/a/"]}, {"/a/1", "/a/2"}),
        ({"include": ["/a/"], "exclude": ["/1"]}, {"/a/2"}),
    ],
)
def test_patterns_choose_what_is_requested(options, asked):
    links = {"/a/1", "/a/2", "/b.pdf"}
    web = Web({"/": page(*sorted(links)), "*": page()})
    file = web.crawl(**options)
    assert web.paths() == {"/", *asked}
    assert file.skips == dict.fromkeys(links - asked, "excluded")


@pytest.mark.parametrize("cookie", [None, "a=1"])
def test_a_redirect_does_not_lead_into_what_is_excluded(cookie):
    web = Web({"/": page("/hop"), "/hop": to("/admin", Set_Cookie=cookie)})
    assert web.crawl(exclude=["admin"]).url("/hop") == ("skipped", "excluded")
    assert not web.asked("/admin")


def test_sign_out_urls_are_left_alone_only_with_credentials():
    web = Web({"/": page("/logout", "/?do=sign-out", "/blog-outline"), "*": page()})
    secret = ["Cookie: id=1"]
    assert web.crawl().skips == {}
    assert web.crawl(header=secret).skips == {"/logout": "action", "/?do=sign-out": "action"}
    assert web.paths() == {"/", "/blog-outline"}
    assert web.crawl(header=secret, allow=["/logout"]).skips == {"/?do=sign-out": "action"}


def test_ignore_selector_excludes_occurrences_not_urls():
    web = Web({"/": page("/both", extra='<nav><a href="/both">x</a><a href="/menu">y</a></nav>')})
    file = web.crawl(ignore_selector=["nav"])
    assert file.rows("select url, reason from links order by line, col") == [
        ("/both", "http-error"),
        ("/both", "excluded"),
        ("/menu", "excluded"),
    ]
    assert file.rows("select url, times_found from findings") == [("/both", 1)]
    assert not web.asked("/menu")


def test_other_schemes_and_what_is_no_resource_are_never_requested():
    extra = f'<form action="/buy"></form><link rel=preconnect href="{OTHER}">'
    web = Web({"/": page("ftp://site.test/a", "http://site.test/b", extra=extra)})
    file = web.crawl(scheme=["https"])
    assert file.skips == {
        "ftp://site.test/a": "scheme",
        "http://site.test/b": "scheme",
        "/buy": "not-a-resource",
        OTHER + "/": "not-a-resource",
    }
    assert web.paths() == {"/"}
    assert file.complete


def test_only_the_sites_own_style_sheets_are_read():
    def sheet(body):
        return reply(body=body, content_type="text/css")

    web = Web(
        {
            "/docs/": f'<link rel=stylesheet href="/a.css"><link rel=stylesheet href="{OTHER}/c.css">',
            "/a.css": sheet('@import "b.css";'),
            "/b.css": sheet('@import "a.css"; p { background: url(gone.png) }'),
            OTHER + "/c.css": sheet("p { background: url(theirs.png) }"),
        }
    )
    file = web.crawl("/docs/")
    assert file.rows("select url, first_page from findings") == [("/gone.png", "/b.css")]
    assert file.pages == {"/docs/"}


def ladder():
    return Web({"/": page("/b", "/a"), "/a": page("/c"), "/b": page("/d"), "/c": page("/e"), "*": page()})


def test_depth_is_that_of_the_shortest_path_and_redirects_add_none():
    web = ladder()
    web.serve({"/": page("/a", "/hop"), "/hop": to("/e")})
    assert dict(web.crawl().rows("select url, depth from pages")) == {"/": 0, "/a": 1, "/e": 1, "/c": 2}


@pytest.mark.parametrize(
    ("cap", "pages", "skips"),
    [
        ({"max_depth": 0}, {"/"}, {"/a": "max-depth", "/b": "max-depth"}),
        ({"max_depth": 1}, {"/", "/a", "/b"}, {"/c": "max-depth", "/d": "max-depth"}),
        ({"max_pages": 2}, {"/", "/a"}, {"/b": "max-pages", "/c": "max-pages"}),
        ({"max_links": 3}, {"/", "/a", "/b"}, {"/c": "max-links", "/d": "max-links"}),
    ],
)
def test_a_cap_says_what_it_left_out_and_raising_it_goes_on(cap, pages, skips):
    web = ladder()
    file = web.crawl(**cap)
    assert (file.pages, file.skips, file.complete) == (pages, skips, False)
    assert {url for url in skips if not web.asked(url)} == (set(skips) if "max_links" in cap else set())
    raised = web.crawl(**dict.fromkeys(cap, 50))
    assert not web.paths() & pages
    assert len(raised.stops) == 2
    assert raised.everything() == web.crawl(db="whole.db").everything()


def test_a_capped_page_stays_capped_when_a_style_sheet_points_at_it_later():
    sheet = reply(body='@import "/a";', content_type="text/css")
    web = Web({"/": page("/a", extra="<link rel=stylesheet href=/s.css>"), "/s.css": sheet, "/a": page()})
    assert web.crawl(max_pages=1).skips == {"/a": "max-pages"}
    assert web.crawl(max_pages=2).pages == {"/", "/a"}


@pytest.mark.parametrize("slow", ["/s.css", "/a"])
def test_a_style_sheet_that_redirects_to_a_page_is_no_click_whenever_it_answers(slow):
    routes = {"/s.css": to("/b"), "/a": page("/b"), "/b": page()}
    web = Web({"/": page("/a", extra="<link rel=stylesheet href=/s.css>"), **routes})
    web.serve({slow: after(1, routes[slow])})
    assert dict(web.crawl().rows("select url, depth from pages")) == {"/": 0, "/a": 1, "/b": 2}


def test_a_cap_that_is_just_met_leaves_the_crawl_complete():
    assert ladder().crawl(max_pages=6, max_links=6, max_depth=3).complete


def test_a_page_over_the_size_limit_is_checked_and_read_once_the_limit_is_raised():
    web = Web({"/": page("/big#end"), "/big": page("/gone", extra="x" * 3000 + "<p id=end>")})
    file = web.crawl(max_page_size=2000)
    assert file.skips == {"/big": "too-large"}
    assert file.findings == {"/big#end": ("unverified", "unchecked-fragment")}
    assert web.crawl(max_page_size=9000).findings == {"/gone": ("broken", "http-error")}


def test_an_endless_calendar_ends_at_max_variants():
    def month(seen):
        number = int(seen.url.split("=")[1])
        return page(f"/cal?m={number + 1}", extra=f"Month {number}")

    web = Web({"/": page("/cal?m=1"), "*": month})
    file = web.crawl(max_variants=4)
    assert (file.skips, file.complete) == ({"/cal?m=5": "trap"}, False)
    assert web.crawl(max_variants=6).skips == {"/cal?m=7": "trap"}
    assert web.paths() == {"/cal?m=5", "/cal?m=6"}


def test_a_path_that_grows_for_ever_is_a_trap():
    assert Web({"*": page("x/")}).crawl().skips == {"/x/x/x/x/x/": "trap"}


def test_sitemap_entries_are_never_traps():
    entries = ["/x/x/x/x/x/x", "/p?1", "/p?2", "/p?3"]
    web = Web({"/map.xml": sitemap(*entries), "/": page(*entries), "*": page()})
    file = web.crawl(sitemap=[SITE + "/map.xml"], max_variants=1)
    assert (file.pages, file.skips) == ({"/", *entries}, {})


@pytest.mark.parametrize(
    ("route", "cause"),
    [(reply(404), "404"), (reply(401), "--header"), (to("/login"), "sign-in"), (to("/"), "circle")],
)
def test_a_target_that_cannot_be_read_is_an_error(route, cause):
    with pytest.raises(linkdb.LinkdbError, match=cause):
        Web({"/": route, "/login": page()}).crawl()


def test_one_bad_target_among_good_ones_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="/typo"):
        Web({"/": page()}).crawl("/", "/typo")


def test_a_crawl_that_reads_no_page_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="application/pdf"):
        Web({"/": reply(body="%PDF", content_type="application/pdf")}).crawl()
