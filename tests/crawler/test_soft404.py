"""Missing pages that a host answers with 200 or with a redirect."""

import pytest

from linkdb.errors import LinkdbError
from tests.crawler.contents import article, path_of, problems
from tests.support.memory import OTHER, Web, reply, text, to

SOFT = ("broken", "soft-404")
HEAD = '<link rel="stylesheet" href="/a.css"><script src="/a.js"></script>'
FILES = {"/a.css": reply(content_type="text/css"), "/a.js": reply(content_type="text/javascript")}


def not_found(seen):
    if path_of(seen) in FILES:
        return FILES[path_of(seen)]
    return article("Nicht gefunden", "/only-on-the-error-page", head=HEAD, body=f"<p>{path_of(seen)} fehlt.")


@pytest.mark.parametrize("answer", [not_found, "", to("/error", 302), to("/", 302)])
@pytest.mark.parametrize("section", ["/", "/docs/"])
def test_a_missing_page_is_broken_and_its_links_are_not_followed(answer, section):
    home = article("Home", "/docs/real", "/docs/404", "/docs/lost", "/lost", "/index.html", head=HEAD)
    web = Web({"/": home, section: home, "**": answer, "/error": article("Oops"), **FILES})
    web.serve({"/docs/real": article("Real", head=HEAD), "/docs/404": article("404 Not Found", head=HEAD)})
    web.serve({"/index.html": to("/")})
    assert problems(web.crawl(section)) == {"/docs/lost": SOFT, "/lost": SOFT}
    assert not web.asked("/only-on-the-error-page")
    assert len(web.probes) <= 3


def test_the_hops_of_a_probe_count_towards_its_three_requests():
    web = Web({"/": article("Home", "/lost/")})
    web.serve({"**": lambda seen: not_found if seen.url.endswith("/") else to(seen.url + "/")})
    assert problems(web.crawl()) == {"/lost/": SOFT}
    assert len(web.probes) == 3


def test_a_redirect_to_a_missing_page_is_broken():
    web = Web({"/": article("Home", "/old"), "/old": to("/new"), "**": not_found})
    assert problems(web.crawl()) == {"/old": SOFT}


def test_a_host_that_shows_its_front_page_for_everything():
    web = Web(
        {"**": article("Home", "/lost", "/index.html", "/?from=footer", "/real"), "/real": article("Real")}
    )
    assert problems(web.crawl()) == {"/lost": SOFT}


def test_an_honest_host_is_probed_once_and_its_redirects_home_are_fine():
    web = Web({"/": article("Home", "/a", "/retired"), "/a": article("A"), "/retired": to("/")})
    assert problems(web.crawl()) == {}
    assert len(web.probes) == 1


@pytest.mark.parametrize("body", ["", '<a href="#main">Skip to content</a><footer>Acme Inc.</footer>'])
def test_a_script_shell_is_no_soft_404(body):
    shell = f'<title>App</title>{HEAD}<link rel="next" href="/route"><div id="main"></div>{body}'
    assert SOFT not in problems(Web({"**": shell, **FILES}).crawl()).values()


def test_the_probe_obeys_robots_txt():
    web = Web(
        {"/robots.txt": text("User-agent: *\nDisallow: /link"), "/": article("Home", "/a"), "**": not_found}
    )
    web.crawl()
    assert web.probes == []


def test_the_probe_is_not_in_the_file():
    file = Web({"/": article("Home", "/lost"), "**": not_found}).crawl()
    assert file.column("select url from urls where url like '%no-such-page%'") == []
    assert file.url("/only-on-the-error-page") == ("skipped", "unfollowed")


def test_a_page_that_is_restored_passes_on_a_recheck():
    web = Web({"/": article("Home", "/lost"), "**": not_found})
    web.crawl()
    assert problems(web.crawl(recheck=True)) == {"/lost": SOFT}
    web.serve({"/lost": article("Back")})
    assert problems(web.crawl(recheck=True)) == {}


@pytest.mark.parametrize(("made_up", "findings"), [(to("/"), 1), (reply(404), 0)])
def test_another_site_is_probed_only_when_a_deep_link_lands_on_its_front_page(made_up, findings):
    web = Web({"/": article("Home", OTHER + "/moved")})
    web.serve({"**": lambda seen: made_up if seen.url.startswith(OTHER) else reply(404)})
    web.serve({OTHER + "/moved": to("/new"), OTHER + "/new": article("New"), OTHER + "/": article("Other")})
    assert problems(web.crawl()) == {}
    assert web.probes == []
    web.serve({OTHER + "/moved": to("/")})
    assert list(problems(web.crawl()).values()) == [("unverified", "soft-404")] * findings


@pytest.mark.parametrize("answer", [not_found, to("/", 302)])
@pytest.mark.parametrize("path", ["/qa", "/my-page", "/to-do"])
def test_a_short_name_is_no_language(answer, path):
    assert problems(Web({"/": article("Home", path), "**": answer}).crawl()) == {path: SOFT}


@pytest.mark.parametrize("path", ["/start", "/de/", "/index.html"])
def test_what_looks_like_an_alias_but_shows_the_error_page_is_missing(path):
    assert problems(Web({"/": article("Home", path), "**": not_found}).crawl()) == {path: SOFT}


@pytest.mark.parametrize("target", ["/dcos", "/dcos/", "/docs/lost.html"])
def test_a_target_that_is_missing_is_refused(target):
    web = Web({"/": article("Home"), "**": article("Nicht gefunden", "/")})
    with pytest.raises(LinkdbError, match="any made-up address"):
        web.crawl(target)
    assert len(web.probes) <= 3


def test_a_mounted_site_that_shows_its_front_page_for_everything_is_crawled():
    web = Web({"/": article("Home"), "**": article("Docs", "/docs/real", "/docs/lost")})
    web.serve({"/docs/real": article("Real")})
    assert problems(web.crawl("/docs/")) == {"/docs/lost": SOFT}
