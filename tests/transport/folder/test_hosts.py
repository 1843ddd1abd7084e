import json

import pytest

from tests.support.folders import SITE, addresses, answer, build, respond

PAGES = ("index.html", "a.html", "d/index.html")
SPELLINGS = ("a", "a/", "a.html", "d", "d/", "d/index.html", "index.html")
A, D, HOME = "a.html", "d/index.html", "index.html"


def vercel(**settings):
    return {"../vercel.json": json.dumps(settings)}


def links(*hrefs):
    return "".join(f'<a href="{href}">x</a>' for href in hrefs)


@pytest.mark.parametrize(
    ("hosting", "files", "answers", "pages"),
    [
        ("plain", {}, ["404", "404", A, "301 /d/", D, D, HOME], ["a.html", "", "d/"]),
        ("github-pages", {}, [A, "404", A, "301 /d/", D, D, HOME], ["a.html", "", "d/"]),
        ("netlify", {}, [A, "301 /a", A, "301 /d/", D, D, HOME], ["a.html", "", "d/"]),
        (
            "netlify",
            {"../netlify.toml": "[build.processing.html]\npretty_urls = false"},
            [A, A, A, D, D, D, HOME],
            ["a.html", "", "d/"],
        ),
        ("cloudflare", {}, [A, "301 /a", "301 /a", "301 /d/", D, "301 /d/", "301 /"], ["a", "", "d/"]),
        ("vercel", {}, ["404", "404", A, D, D, D, HOME], ["a.html", "", "d/"]),
        ("vercel", vercel(cleanUrls=True), [A, A, "308 /a", D, D, "308 /d", "308 /"], ["a", "", "d/"]),
        (
            "vercel",
            vercel(cleanUrls=True, trailingSlash=False),
            [A, "308 /a", "308 /a", D, "308 /d", "308 /d", "308 /"],
            ["a", "", "d"],
        ),
        (
            "vercel",
            vercel(cleanUrls=True, trailingSlash=True),
            ["308 /a/", A, "308 /a/", "308 /d/", D, "308 /d/", "308 /"],
            ["a/", "", "d/"],
        ),
        (
            "vercel",
            vercel(trailingSlash=True),
            ["308 /a/", "404", A, "308 /d/", D, D, HOME],
            ["a.html", "", "d/"],
        ),
    ],
)
def test_each_host_has_its_own_spellings(hosting, files, answers, pages):
    site = build(*PAGES, files=files, hosting=hosting)
    assert [answer(site, href) for href in SPELLINGS] == answers
    assert addresses(site) == pages


@pytest.mark.parametrize("hosting", ["github-pages", "netlify", "cloudflare"])
def test_a_page_and_a_folder_of_one_name_are_both_served(hosting):
    site = build("a.html", "a/index.html", hosting=hosting)
    assert [answer(site, href) for href in addresses(site)] == ["a.html", "a/index.html"]
    assert answer(site, "a") == "a.html"


@pytest.mark.parametrize(
    ("files", "base_url", "choice"),
    [
        ([], SITE, "plain, as nothing points to a host"),
        ([], "https://acme.github.io/proj/", "github-pages, from the base URL"),
        (["_redirects"], "https://acme.pages.dev/", "cloudflare, from the base URL"),
        ([".nojekyll"], SITE, "github-pages, from dist/.nojekyll"),
        ([".nojekyll", "CNAME", "_redirects"], SITE, "netlify, from dist/_redirects"),
        (["_redirects", "../wrangler.toml"], SITE, "cloudflare, from wrangler.toml"),
        (["../netlify.toml"], SITE, "netlify, from netlify.toml"),
    ],
)
def test_the_host_is_told_by_its_files_or_its_domain(files, base_url, choice):
    site = build(*PAGES, files=dict.fromkeys(files, ""), base_url=base_url)
    assert f"; hosting {choice}" in site.explanation


@pytest.mark.parametrize("place", ["../", "../../", "../../../"])
def test_a_hosts_file_is_found_up_to_the_current_folder(place):
    site = build(*PAGES, root="docs/.vitepress/dist", files={place + "vercel.json": "{}"})
    assert "hosting vercel" in site.explanation


@pytest.mark.parametrize(
    ("hrefs", "is_clean"),
    [
        (["a", "b", "c.html"], True),
        (["a.html", "b.html", "c"], False),
        (["d/", "e/", "a"], False),
        (["d/", "e/", "f/", "g/", "a", "b", "c"], True),
        (["gone", "lost", "a.html"], False),
    ],
)
def test_clean_urls_are_taken_when_most_links_are_written_so(hrefs, is_clean):
    names = ["a.html", "b.html", "c.html", *(f"{name}/index.html" for name in "defg")]
    site = build(*names, files={"index.html": links(*hrefs)})
    assert answer(site, "a") == ("a.html" if is_clean else "404")
    assert addresses(site)[0] == ("a" if is_clean else "a.html")
    assert answer(build(hosting="plain"), "a") == "404"


def test_the_option_for_clean_urls_adds_to_any_host():
    assert answer(build(*PAGES, hosting="vercel", clean_urls=True), "a") == "a.html"


def test_the_other_scheme_is_the_site_too():
    assert answer(build(*PAGES), "http://site.test/a.html") == "a.html"
    assert answer(build(hosting="netlify"), "http://site.test/a.html?q") == "301 /a.html?q"
    assert answer(build(hosting="netlify"), "http://site.test/gone") == "404"
    assert answer(build(), "https://site.test.example/a.html") == "external"


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/d/", "missing-base-path"),
        ("/d", "missing-base-path"),
        ("http://site.test/a.html?q", "missing-base-path"),
        ("/other-project/", "external"),
        ("/", "external"),
        ("/project-2/", "external"),
        ("/project?q", "301 /project/?q"),
    ],
)
def test_a_path_that_lacks_only_the_base_path_is_a_fault(href, expected):
    assert answer(build(*PAGES, base_url=SITE + "project/"), href) == expected


def test_what_the_host_answers_itself_is_not_looked_for_in_the_folder():
    assert answer(build(*PAGES, hosting="netlify"), "/.netlify/images?url=a.png") == "external"
    assert answer(build(hosting="plain"), "/.netlify/images?url=a.png") == "404"


def test_the_error_pages_are_known():
    site = build("404.html", "de/404/index.html", "1404.html", "404/tips.html", hosting="cloudflare")
    assert [url for url in site.pages() if site.is_error_page(url)] == [SITE + "404", SITE + "de/404/"]
    assert respond(site, "gone").status == 404


def test_netlify_sends_a_name_with_html_to_the_folder_of_that_name():
    assert answer(build(*PAGES, hosting="netlify"), "d.html") == "301 /d/"


def test_a_made_up_host_is_never_left_to_the_network():
    site = build(*PAGES, base_url=None, hosting="netlify")
    assert site.owns(site.base_url + ".netlify/images")
    assert answer(site, ".netlify/images") == "external"
