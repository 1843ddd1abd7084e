from itertools import pairwise

import pytest

import linkdb
from tests.support.memory import OTHER, SITE, Web, after, fails, reply, text, to
from tests.support.web import page

NO_PRIVATE = text("User-agent: *\nDisallow: /private")
NOTHING = text("User-agent: *\nDisallow: /")


def with_other_robots(route):
    return Web({"/": page(OTHER + "/a", OTHER + "/b"), OTHER + "/robots.txt": route, "*": page()})


def test_robots_txt_comes_first_and_once_and_each_decision_is_stored():
    web = Web({"/robots.txt": NO_PRIVATE, "/": page("/a", "/private"), "*": page()})
    file = web.crawl()
    assert [seen.url.removeprefix(SITE) for seen in web.seen] == ["/robots.txt", "/", "/a"]
    assert dict(file.rows("select url, allowed from robots_decisions")) == {"/": 1, "/a": 1, "/private": 0}
    assert file.rows("select status, body from robots") == [(200, "User-agent: *\nDisallow: /private")]
    assert (file.skips, file.complete) == ({"/private": "robots"}, False)


@pytest.mark.parametrize("cookie", [None, "a=1"])
def test_each_hop_is_judged_by_its_own_host(cookie):
    web = Web({"/": page("/hop"), "/hop": to(OTHER + "/private", Set_Cookie=cookie)})
    web.serve({OTHER + "/robots.txt": NO_PRIVATE})
    assert web.crawl().url("/hop") == ("skipped", "robots")
    assert not web.asked(OTHER + "/private")


def test_the_agent_is_the_user_agent_up_to_its_slash():
    web = with_other_robots(text("User-agent: probe\nDisallow: /a\n\nUser-agent: linkdb\nDisallow: /b"))
    assert web.crawl().skips == {OTHER + "/b": "robots"}
    assert web.crawl(user_agent="Probe/2.0", email="me@site.test").skips == {OTHER + "/a": "robots"}
    assert {seen.headers["user-agent"] for seen in web.seen} == {"Probe/2.0 (me@site.test)"}


@pytest.mark.parametrize(
    ("route", "robots", "outcome"),
    [
        (reply(404), "strict", ("ok", None)),
        (reply(401), "obey", ("ok", None)),
        (reply(403), "obey", ("ok", None)),
        (page(), "obey", ("ok", None)),
        (to("/robots.txt"), "obey", ("ok", None)),
        (reply(401), "strict", ("skipped", "robots-unavailable")),
        (reply(403), "strict", ("skipped", "robots-unavailable")),
        (reply(429), "obey", ("skipped", "robots-unavailable")),
        (reply(503), "obey", ("skipped", "robots-unavailable")),
        (text("User-agent: *\nCrawl-delay: 31"), "obey", ("skipped", "crawl-delay")),
        (NOTHING, "ignore", ("skipped", "robots")),
        (fails("dns"), "obey", ("broken", "dns")),
        (fails("tls"), "obey", ("broken", "tls")),
        (after(100, NOTHING), "obey", ("unverified", "timeout")),
    ],
)
def test_what_robots_txt_answers_decides_for_its_host(route, robots, outcome):
    web = with_other_robots(route)
    file = web.crawl(robots=robots)
    assert [file.url(OTHER + "/a"), file.url(OTHER + "/b")] == [outcome] * 2
    assert bool(web.asked(OTHER + "/a")) == (outcome[0] == "ok")


def test_rules_at_the_end_of_five_redirects_hold_for_the_first_host():
    web = with_other_robots(to("https://cdn.test/1"))
    web.serve(
        {f"https://cdn.test/{n}": to(f"/{n + 1}") for n in range(1, 5)} | {"https://cdn.test/5": NOTHING}
    )
    assert web.crawl().url(OTHER + "/a") == ("skipped", "robots")


@pytest.mark.parametrize("options", [{"exclude": ["/logout"]}, {"header": ["Cookie: id=1"]}])
def test_a_redirect_of_robots_txt_does_not_lead_into_what_is_excluded(options):
    web = Web({"/robots.txt": to("/logout"), "/": page()})
    web.crawl(**options)
    assert web.paths() == {"/"}


def test_a_forbidden_target_names_the_way_out():
    web = Web({"/robots.txt": NOTHING, "/": page()})
    with pytest.raises(linkdb.LinkdbError, match="--robots ignore"):
        web.crawl()
    assert not web.paths()


@pytest.mark.parametrize(("landing", "ignored"), [("https://www.site.test", True), (OTHER, False)])
def test_ignore_holds_for_typed_hosts_and_their_www_twins(landing, ignored):
    web = Web({"/robots.txt": NOTHING, "/": to(landing + "/"), landing + "/": page("/private"), "*": page()})
    web.serve({landing + "/robots.txt": NO_PRIVATE})
    assert (landing + "/private" in web.crawl(robots="ignore").pages) == ignored


@pytest.mark.parametrize("origin", [SITE, OTHER])
def test_crawl_delay_spaces_the_requests_to_its_host(origin):
    web = Web({"/": page(*(f"{origin}/{n}" for n in range(12))), "*": page()})
    web.serve({origin + "/robots.txt": text("User-agent: *\nCrawl-delay: 2")})
    file = web.crawl(timeout=1)
    times = [seen.at for seen in web.seen if seen.url.startswith(origin)]
    assert len(times) > 12
    assert min(later - earlier for earlier, later in pairwise(times)) >= 1.999
    assert (file.findings, file.column("select max(crawl_delay) from robots")) == ({}, [2])


def test_recheck_asks_again_for_the_robots_txt_of_a_host_that_was_dead():
    web = with_other_robots(fails("connection"))
    assert len(web.crawl().findings) == 2
    web.serve({OTHER + "/robots.txt": reply(404)})
    assert web.crawl(recheck=True).findings == {}
