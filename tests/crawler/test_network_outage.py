"""Trouble with this machine's network, or with a whole site, is no verdict on any link."""

import pytest
import trio

import linkdb
from tests.support.memory import OTHER, SITE, Stored, Web, after, fails, in_turn, reply, sitemap, to
from tests.support.web import page

HOSTS = [f"https://host{n}.test" for n in range(6)]
LINKS = [f"{host}/{n}" for host in HOSTS for n in range(10)]
FOREVER = float("inf")


class Network(Web):
    """Other sites take a second to answer, and fail between two times of each crawl."""

    def __init__(self, start, end=FOREVER, *, reason="connection", hosts=HOSTS):
        super().__init__({"/": page("/gone", *LINKS), "/gone": reply(404), "*": after(1, page())})
        self.start, self.end, self._reason, self._hosts = start, end, reason, tuple(hosts)

    async def respond(self, seen):
        if seen.url.startswith(self._hosts) and self.start <= trio.current_time() < self.end:
            return fails(self._reason)(seen)
        return await super().respond(seen)


def assert_stops_and_resumes(web, cause, **options):
    with pytest.raises(linkdb.LinkdbError, match=cause):
        web.crawl(**options)
    file = Stored()
    assert set(file.findings) == {"/gone"}
    assert set(file.skips.values()) == {"pending"}
    assert file.stops == ["outage"]
    with linkdb.open() as stopped:
        assert stopped.exit_code == 1
    web.start = FOREVER
    resumed = web.crawl(**options)
    assert resumed.stops == ["outage", "finished"]
    assert resumed.everything() == web.crawl(db="whole.db").everything()


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize("reason", ["dns", "connection", "proxy"])
def test_a_crawl_that_reaches_no_other_site_stops_and_resumes(reason, retries):
    assert_stops_and_resumes(Network(0, reason=reason), "none of 6 other sites", retries=retries)


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize("reason", ["dns", "connection"])
def test_a_crawl_whose_other_sites_all_stop_together_stops_and_resumes(reason, retries):
    assert_stops_and_resumes(Network(2.5, reason=reason), "network seems to be down", retries=retries)


@pytest.mark.parametrize("start", [0, 2.5])
def test_a_network_that_comes_back_soon_leaves_no_trace(start):
    web = Network(start, start + (1 if start == 0 else 8))
    file = web.crawl()
    web.start = FOREVER
    assert file.stops == ["finished"]
    assert file.everything() == web.crawl(db="whole.db").everything()


def test_answers_taken_from_an_earlier_crawl_do_not_hide_an_outage():
    web = Network(FOREVER)
    web.crawl(db="old.db")
    web.start = 0
    web.serve({"/": page("/gone", *LINKS, *(f"{host}/new" for host in HOSTS))})
    assert_stops_and_resumes(web, "network", reuse="old.db")


def test_one_host_that_answered_and_then_stops_is_unverified():
    file = Network(2.5, hosts=HOSTS[:1]).crawl()
    outside = {url: finding for url, finding in file.findings.items() if url != "/gone"}
    assert set(outside.values()) == {("unverified", "connection")}
    assert set(outside) < set(LINKS[:10])
    assert file.stops == ["finished"]


@pytest.mark.parametrize("options", [{}, {"robots_ignore": ["host5.test"]}], ids=["robots.txt", "ignored"])
def test_dead_hosts_are_broken_while_another_answers(options):
    web = Network(0, reason="dns", hosts=HOSTS[:5])
    web.serve({"*": page()})
    file = web.crawl(**options)
    assert {file.findings[url] for url in LINKS[:50]} == {("broken", "dns")}
    assert file.stops == ["finished"]


def test_four_dead_hosts_are_too_few_for_an_outage():
    web = Network(0, reason="dns")
    web.serve({"/": page(*LINKS[:40])})
    assert web.crawl().findings == dict.fromkeys(LINKS[:40], ("broken", "dns"))


def test_what_a_proxy_refuses_is_unverified():
    file = Web({"/": page(OTHER + "/"), OTHER + "/": fails("proxy")}).crawl()
    assert file.findings == {OTHER + "/": ("unverified", "proxy")}


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize("failure", [fails("connection"), reply(503)], ids=["refused", "503"])
def test_a_site_that_goes_down_with_few_urls_waiting_is_an_outage(failure, retries):
    paths = [f"/{n}" for n in range(6)]
    web = Web({"/": in_turn(page(*paths), failure), "*": failure})
    with pytest.raises(linkdb.LinkdbError, match="went down"):
        web.crawl(retries=retries)
    assert Stored().findings == {}
    assert Stored().skips == dict.fromkeys(paths, "pending")
    web.serve({"/": page(*paths), "*": page()})
    assert web.crawl(retries=retries).complete
    assert web.asked(SITE + "/") == []


def test_a_sitemap_entry_on_a_host_that_no_longer_exists_is_a_broken_link():
    web = Web({"/map.xml": sitemap("/", OTHER + "/"), "/": page(), OTHER + "/robots.txt": fails("dns")})
    file = web.crawl(targets=[], sitemap=[SITE + "/map.xml"])
    assert file.findings == {OTHER + "/": ("broken", "dns")}


def test_a_refusal_by_a_host_that_only_led_to_the_site_is_no_outage():
    web = Web({"/docs/": to(OTHER + "/"), OTHER + "/": page(SITE + "/private"), "*": reply(403)})
    assert web.crawl("/docs/").findings == {"/private": ("broken", "http-error")}
