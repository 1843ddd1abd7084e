import json

import pytest

from linkdb.errors import LinkdbError
from tests.support.folders import SITE, addresses, answer, build, destinations, respond

PAGES = ("index.html", "kept.html", "app.html", "new/index.html")


def with_redirects(text, **options):
    return build(*PAGES, files={"_redirects": text}, **options)


def with_vercel(**settings):
    return build(*PAGES, files={"../vercel.json": json.dumps(settings, indent=1)})


@pytest.mark.parametrize(
    ("rules", "href", "on_netlify", "on_cloudflare"),
    [
        ("/old /new/", "/old", "301 /new/", "302 /new/"),
        ("/old /new/ 302 # why", "/old/", "302 /new/", "404"),
        ("/old /new/", "/Old", "404", "404"),
        ("/old /new/#top 301", "/old?q=1", "301 /new/?q=1#top", "301 /new/?q=1#top"),
        ("/old /new/?a 301", "/old?q=1", "301 /new/?a", "301 /new/?a"),
        ("/thé /new/ 301", "/th%c3%a9", "301 /new/", "301 /new/"),
        ("/a/* /b/:splat 301", "/a/x/y/", "301 /b/x/y/", "301 /b/x/y/"),
        ("/a/* /b/:splat 301", "/a", "301 /b/", "404"),
        ("/a/* /b/:splat 301", "/ab", "404", "404"),
        ("/a/:y/:year /b/:year-:y 301", "/a/1/2", "301 /b/2-1", "301 /b/2-1"),
        ("/a/:y /b 301", "/a/1/2", "404", "404"),
        ("/a/*.html /b/:splat 301", "/a/x.html", "404", "301 /b/x"),
        ("/a/* /first 301\n/a/b /second 301", "/a/b", "301 /first", "301 /first"),
        ("/kept /new/ 301", "/kept", "kept.html", "301 /new/"),
        ("/kept /new/ 301!", "/kept", "301 /new/", "kept.html"),
        ("/app/* /app.html 200", "/app/any", "app.html", "app.html"),
        ("/app/* /gone.html 200", "/app/any", "404", "404"),
        ("/* /index.html 200", "/kept", "kept.html", "kept.html"),
        ("/old /index.html 410", "/old", "410", "404"),
        ("/shop id=:id /item/:id 301", "/shop?id=7", "301 /item/7?id=7", "404"),
        ("/shop id=:id /item/:id 301", "/shop", "404", "404"),
        ("/old https://b.test/ 301", "/old", "301 https://b.test/", "301 https://b.test/"),
        ("/api/* https://b.test/:splat 200", "/api/x", "307 https://b.test/x", "404"),
        ("https://site.test/old /new/", "/old", "301 /new/", "404"),
        ("https://b.test/* /new/ 301!", "/kept", "kept.html", "kept.html"),
        ("/ /new/ 302! Country=nz", "/", "index.html", "index.html"),
        ("/geo /new/ 302 Country=nz", "/geo", "302 /new/", "404"),
        ("/* https://de.test/:splat 302 Language=de", "/gone", "404", "404"),
        ("\ufeff/old\t/new/\t301\r\n\r\n", "/old", "301 /new/", "301 /new/"),
    ],
)
def test_each_host_reads_a_redirects_file_in_its_own_way(rules, href, on_netlify, on_cloudflare):
    assert answer(with_redirects(rules, hosting="netlify"), href) == on_netlify
    assert answer(with_redirects(rules, hosting="cloudflare"), href) == on_cloudflare


@pytest.mark.parametrize(
    ("source", "destination", "href", "expected"),
    [
        ("/old", "/new/", "/old", "308 /new/"),
        ("/old", "/new/", "/old/", "404"),
        ("/kept.html", "/new/", "/kept.html", "308 /new/"),
        ("/a/:name", "/b/:name?from=a", "/a/x", "308 /b/x?from=a"),
        ("/a/:name", "/b/:name", "/a/x/y", "404"),
        ("/a/:path*", "/b/:path*", "/a/x/y", "308 /b/x/y"),
        ("/a/:path*", "/b/:path*", "/a", "308 /b/"),
        ("/a/:path+", "/b", "/a", "404"),
        ("/a/(.*)", "/b/$1", "/a/x/y/", "308 /b/x/y/"),
        (r"/a/:id(\d{1,})", "/b/:id", "/a/x", "404"),
        ("/:path((?!uk/).*)", "/uk/:path*", "/x/y", "308 /uk/x/y"),
        ("/a/:path*(/)?", "/", "/a/x/", "308 /"),
        ("/a{/}?", "/", "/a/", "308 /"),
        (r"/a\(1\)/:name.html", "/:name", "/a(1)/x.html", "308 /x"),
    ],
)
def test_vercel_sources_are_path_expressions(source, destination, href, expected):
    assert answer(with_vercel(redirects=[{"source": source, "destination": destination}]), href) == expected


def test_vercel_tries_redirects_then_files_then_rewrites():
    site = with_vercel(
        rewrites=[{"source": "/(.*)", "destination": "/app.html"}],
        redirects=[{"source": "/old", "destination": "/app.html", "permanent": False}],
    )
    assert [answer(site, href) for href in ("old", "kept.html", "x")] == [
        "307 /app.html",
        "kept.html",
        "app.html",
    ]
    assert destinations(site) == {"vercel.json:5": "/app.html", "vercel.json:11": "/app.html"}
    assert list(site.notes()) == ["addresses with no file pass only by a rule that rewrites every path: /x"]


def test_netlify_toml_comes_after_the_redirects_file():
    toml = """# to = "/new/"
        [[redirects]]
        from = "/old"
        to = "/new/"
        [[redirects]]
        from = "/kept.html"
        to = '/new/'
        status = 302
        force = true
    """
    site = build(*PAGES, files={"_redirects": "/old /", "../netlify.toml": toml})
    assert answer(site, "old") == "301 /"
    assert answer(site, "kept.html") == "302 /new/"
    assert destinations(site) == {
        "dist/_redirects:1": "/",
        "netlify.toml:4": "/new/",
        "netlify.toml:7": "/new/",
    }


@pytest.mark.parametrize(
    ("rule", "checked", "note"),
    [
        ("/old /gone#part", "/gone#part", None),
        ("/old https://b.test/", "https://b.test/", None),
        ("/app/* /app.html 200", "/app.html", None),
        ("/a/* /gone/:splat", "/gone/:splat", None),
        ("/a/* /new/:splat", None, "placeholder"),
        ("/a/* https://b.test/:splat", None, "placeholder"),
        ("/* /gone.html 404", None, None),
        ("/kept.html /gone", None, "never apply"),
        ("/geo /gone 302 Country=nz", "/gone", "depend on the visitor"),
        ("/api https://b.test/ 200", None, "another server"),
        ("/api /.netlify/functions/api 200", None, "a function"),
        ("https://b.test/* /:splat 301!", None, "another domain"),
        ("/old", None, "could not be read"),
        ("/old /new/ moved", None, "could not be read"),
    ],
)
def test_a_rule_has_its_destination_checked_or_gets_a_note(rule, checked, note):
    site = with_redirects("# first\n" + rule)
    assert destinations(site) == ({"dist/_redirects:2": checked} if checked else {})
    assert [note in text and text.endswith(": dist/_redirects:2") for text in site.notes()] == [True] * bool(
        note
    )


@pytest.mark.parametrize("rules", ["/old /new/", "/docs/old /docs/new/\n/ /docs/"])
def test_rules_work_under_a_base_path_whether_or_not_they_name_it(rules):
    site = with_redirects(rules, base_url=SITE + "docs/")
    assert answer(site, "old") == "301 /docs/new/"
    assert destinations(site)["dist/_redirects:1"] == "/docs/new/"


def test_a_rewrite_may_supply_the_base_path():
    site = with_redirects("/docs/* /:splat 200", base_url=SITE + "docs/")
    assert answer(site, "kept.html") == "kept.html"
    assert answer(site, "gone.html") == "404"
    assert destinations(site) == {}


def test_a_page_that_a_rule_hides_is_not_read():
    site = with_redirects("/new/* / 301!")
    assert addresses(site) == ["app.html", "", "kept.html"]
    assert list(site.notes()) == ["pages that a rule hides from visitors were not read: dist/new/index.html"]


def test_a_rule_for_404_does_not_hide_the_cause():
    site = with_redirects("/* /404.html 404")
    assert "letter case" in respond(site, "Kept.html").detail
    assert respond(site, "gone").detail is None
    assert respond(with_redirects("/old / 410"), "old").detail == "by the rule at dist/_redirects:1"


@pytest.mark.parametrize(("file", "hosting"), [("_redirects", "github-pages"), ("../_redirects", "auto")])
def test_rules_that_the_host_will_not_read_get_a_note(file, hosting):
    site = build(*PAGES, files={file: "/old /"}, hosting=hosting)
    assert answer(site, "old") == "404"
    assert "not applied" in next(iter(site.notes()))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("netlify.toml", "[[redirects]\n"),
        ("netlify.toml", "redirects = 3"),
        ("vercel.json", '{"cleanUrls": true,}'),
        ("vercel.json", "[]"),
        ("vercel.json", '{"redirects": {}}'),
    ],
)
def test_a_file_that_the_host_would_refuse_is_refused(file, text):
    with pytest.raises(LinkdbError, match=f"cannot read {file}: .* --hosting plain"):
        build(*PAGES, files={f"../{file}": text})


def test_a_source_that_is_no_expression_is_left_out():
    site = with_vercel(redirects=[{"source": "/(a", "destination": "/"}, {"source": "/b"}])
    assert list(site.notes()) == [
        "rules that could not be read were left out: redirect 2 of vercel.json, vercel.json:5"
    ]


def test_rules_that_hide_every_page_are_named_as_the_reason_for_reading_none():
    with pytest.raises(LinkdbError, match="rules hide every page in dist"):
        addresses(with_redirects("/* https://b.test/:splat 301!"))
