"""Built folders, whose links should fare as they will once published."""

import itertools
import os

import linkdb
from tests.support.web import page

BASE = "https://site.invalid/"
GONE = "broken http-error"


def test_a_clean_url_with_a_dot_gains_an_extension_and_loses_none(write, crawl):
    write({"dist/index.html": page("v1.2", "a.b", "N. C. Co."), "dist/a.html": ""})
    write({"dist/v1.2.html": "", "dist/N. C. Co..html": ""})
    assert crawl("dist", clean_urls=True).verdicts == {"/v1.2": "ok", "/a.b": GONE, "/N.%20C.%20Co.": "ok"}


def test_a_folder_named_without_its_slash_keeps_its_query_and_has_its_anchors(write, crawl):
    write(
        {"dist/index.html": page("shop?item=1", "shop#pay", "shop#no"), "dist/shop/index.html": "<p id=pay>"}
    )
    assert crawl("dist").verdicts == {
        "/shop?item=1": "redirect permanent",
        "/shop#pay": "redirect permanent",
        "/shop#no": "broken missing-fragment",
    }


def test_a_hash_is_a_fragment_unless_it_is_escaped(write, crawl):
    write({"dist/index.html": page("#a", "/C%23.html#b", extra="<p id=a>"), "dist/C#.html": "<p id=b>"})
    assert crawl("dist").verdicts == {"/#a": "ok", "/C%23.html#b": "ok"}


def test_a_link_above_the_root_stays_in_the_folder(write, crawl):
    write({"dist/index.html": page("../a.css", "../b.css"), "dist/a.css": "", "b.css": ""})
    assert crawl("dist").verdicts == {"/a.css": "ok", "/b.css": GONE}


def test_a_folder_made_of_symbolic_links_is_read_whole(write, crawl):
    write({"store/index.html": page("api/#a"), "api/index.html": "<p id=a>", "api/orphan.html": page("gone")})
    os.mkdir("dist")
    os.symlink("../store/index.html", "dist/index.html")
    os.symlink("../api", "dist/api")
    assert crawl("dist").verdicts == {"/api/#a": "ok", "/api/gone": GONE}


def test_folders_that_all_link_to_each_other_are_not_walked_in_every_order(write, crawl):
    names = "abcdef"
    write({f"dist/{name}/index.html": page() for name in names})
    for here, there in itertools.permutations(names, 2):
        os.symlink(f"../{there}", f"dist/{here}/{there}")
    pages = crawl("dist").pages
    assert {f"/{name}/" for name in names} <= pages
    assert len(pages) <= len(names) ** 2


def test_a_sheet_that_imports_itself_through_a_loop_ends(write, crawl):
    write({"dist/index.html": "<link rel=stylesheet href=a.css>", "dist/a.css": "@import 'self/a.css';"})
    os.symlink(".", "dist/self")
    assert set(crawl("dist").verdicts) == {"/a.css", "/self/a.css", "/self/self/a.css"}


def canonical(url):
    return f'<link rel=canonical href="{url}">'


def stub(url, *, passes_fragment=False):
    script = f'<script>location.href = "{url}" + location.hash</script>' if passes_fragment else ""
    return f'<meta http-equiv=refresh content="0; url={url}">{script}'


def test_a_multilingual_site_whose_front_page_only_redirects_keeps_its_root(write, crawl):
    en = "https://acme.test/en/"
    write({"dist/index.html": canonical(en) + stub(en), "dist/logo.png": ""})
    write({"dist/en/index.html": canonical(en) + page("/logo.png", "http://acme.test/gone")})
    verdicts = crawl("dist").verdicts
    assert verdicts["https://acme.test/logo.png"] == "ok"
    assert verdicts["http://acme.test/gone"] == GONE


def test_a_link_that_forgets_the_base_path_is_broken(write, crawl):
    write({"dist/index.html": page("/guide/", "/other/"), "dist/guide/index.html": ""})
    assert crawl("dist", base_url=BASE + "project/").verdicts == {
        "/guide/": "broken missing-base-path",
        "/other/": "skipped external",
    }
    with linkdb.open("0.db") as stored:
        assert any("may lack the base path /project/. Affected: /other/" in note for note in stored.notes)


def test_a_host_that_drops_html_fails_no_link_for_it_and_reads_each_page_once(write, crawl):
    write(
        {
            "dist/index.html": page("a.html#here", "a.html#no"),
            "dist/a.html": page("gone", extra="<p id=here>"),
        }
    )
    result = crawl("dist", hosting="cloudflare")
    assert result.pages == {"/", "/a"}
    assert result.verdicts == {
        "/a.html#here": "redirect permanent",
        "/a.html#no": "broken missing-fragment",
        "/gone": GONE,
    }


def test_a_rule_that_leads_to_a_dead_page_is_found_at_its_line_though_nothing_links_to_it(write, crawl):
    write({"dist/index.html": "<p id=a>", "dist/_redirects": "/1 /#a\n/2 /gone\n/3 /#b\n/4 /5\n/5 /4"})
    rows = crawl("dist").query("select file, line, reason from links where verdict = 'broken' order by line")
    assert [(row["file"], row["line"], row["reason"]) for row in rows] == [
        ("dist/_redirects", 2, "http-error"),
        ("dist/_redirects", 3, "missing-fragment"),
        ("dist/_redirects", 4, "redirect-loop"),
        ("dist/_redirects", 5, "redirect-loop"),
    ]


def test_a_link_to_a_stub_is_judged_where_the_browser_lands(write, crawl):
    write({"dist/index.html": page("a/#here", "a/#no", "dead/"), "dist/new/index.html": "<p id=here>"})
    write({"dist/a/index.html": stub("../new/", passes_fragment=True), "dist/dead/index.html": stub("/gone")})
    verdicts = crawl("dist").verdicts
    assert verdicts["/a/#here"] == "redirect permanent"
    assert verdicts["/a/#no"] == "broken missing-fragment"
    assert verdicts["/dead/"] == GONE


def test_frozen_pages_are_targets_with_anchors_but_their_links_are_not_checked(write, crawl):
    write(
        {
            "dist/index.html": page("v1/#here", "v1/#no"),
            "dist/v1/index.html": page("gone", extra="<p id=here>"),
        }
    )
    assert crawl("dist", no_read=["/v1/*"]).verdicts == {
        "/v1/#here": "ok",
        "/v1/#no": "broken missing-fragment",
    }


def test_the_error_page_has_its_links_checked_but_not_its_own_address(write, crawl):
    own_address = canonical(BASE + "404/") + f'<meta property=og:url content="{BASE}404/">'
    write({"dist/index.html": "", "dist/404.html": own_address + page("/gone")})
    verdicts = crawl("dist").verdicts
    assert [url for url, verdict in verdicts.items() if verdict == GONE] == ["/gone"]


def passes(folder, **options):
    with linkdb.crawl(folder, db="new.db", restart=True, workers=0, **options) as result:
        return result.exit_code == 0


def test_a_page_that_was_removed_passes_the_baseline_only_with_a_rule(write):
    write({"old/index.html": "", "old/a/index.html": "", "new/index.html": ""})
    linkdb.crawl("old", db="old.db", workers=0).close()
    assert not passes("new", baseline="old.db")
    write({"new/_redirects": "/a/ /"})
    assert passes("new", baseline="old.db", strict=True)


def test_only_outside_links_that_the_baseline_lacks_are_asked_for(write, serve):
    other = serve({})
    write(
        {
            "old/index.html": page(other.url + "old"),
            "new/index.html": page(other.url + "old", other.url + "new"),
        }
    )
    linkdb.crawl("old", db="old.db", workers=0, external=False).close()
    assert not passes("new", baseline="old.db", new_external=True, allow_private=True)
    assert {seen.path for seen in other.seen} - {"/robots.txt"} == {"/new"}
