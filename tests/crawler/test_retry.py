from itertools import pairwise

import pytest

import linkdb
from linkdb.client.failures import back_off_seconds, retry_after_seconds
from tests.support.memory import OTHER, SITE, Stored, Web, after, fails, in_turn, reply
from tests.support.web import page


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 7 ", 7),
        ("1.5", 1.5),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 20),
        ("Thursday, 01-Jan-70 00:00:01 GMT", 0),
        *((junk, None) for junk in (None, "", "-1", "soon", "nan", "1e9", "²")),
    ],
)
def test_retry_after_is_a_number_or_a_date(header, seconds):
    assert retry_after_seconds(header, now=100) == seconds


def test_back_off_grows_to_a_bound():
    assert 0 < back_off_seconds(0) < back_off_seconds(1) < back_off_seconds(2) < back_off_seconds(50) <= 60


@pytest.mark.parametrize(
    ("failure", "requests"),
    [
        *((reply(status), 5) for status in (408, 500, 503)),
        (reply(429), 7),  # it speaks of the crawler's load, so it gets more tries
        (fails("connection"), 5),
        (after(100, page()), 5),
        *((reply(status), 1) for status in (401, 404, 999)),
        (fails("tls"), 1),
    ],
)
def test_only_what_may_pass_is_tried_again_and_ever_later(failure, requests):
    web = Web({"/": page("/a"), "/a": failure})
    assert set(web.crawl(retries=3).findings) == {"/a"}
    gaps = [later.at - earlier.at for earlier, later in pairwise(web.requests("/a"))]
    assert len(gaps) == requests - 1
    assert all(earlier <= later for earlier, later in pairwise([0.1, *gaps[:3]]))


def test_a_late_success_leaves_no_trace_of_the_failures():
    web = Web({"/": in_turn(reply(502), page("/a")), "/a": in_turn(fails("dns"), reply(500), page())})
    file = web.crawl()
    assert (file.pages, file.findings, file.url("/a", "first_status")) == ({"/", "/a"}, {}, (200,))


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(("busy", "calm"), [(SITE, OTHER), (OTHER, SITE)])
def test_retry_after_pauses_that_host_alone(status, busy, calm):
    links = [f"{origin}/{n:02}" for origin in (busy, calm) for n in range(20)]
    web = Web({"/": page(*links), "*": after(0.1, page())})
    web.serve({busy + "/05": in_turn(reply(status, Retry_After=40), page())})
    assert web.crawl(concurrency=1, external_concurrency=1).findings == {}
    refused = web.requests(busy + "/05")[0]
    later = web.seen[web.seen.index(refused) + 1 :]
    assert min(seen.at for seen in later if seen.url.startswith(busy)) >= refused.at + 40
    assert max(seen.at for seen in web.seen if seen.url.startswith(calm)) < refused.at + 40


@pytest.mark.parametrize("status", [429, 503])
def test_the_site_is_given_the_two_minutes_that_it_asks_for(status):
    web = Web({"/": page("/a", "/b"), "/a": in_turn(reply(status, Retry_After=120), page()), "/b": page()})
    assert web.crawl(concurrency=1).findings == {}
    assert web.requests("/b")[0].at >= 120


def test_one_url_that_asks_for_an_hour_is_not_waited_for():
    web = Web({"/": page("/a", "/b"), "/a": reply(429, Retry_After=3600), "/b": page()})
    assert web.crawl(concurrency=1).findings == {"/a": ("unverified", "rate-limited")}
    assert web.seen[-1].at < 30


def test_a_site_that_asks_for_an_hour_stops_the_crawl():
    web = Web({"/": in_turn(page(*(f"/{n}" for n in range(50))), reply(429, Retry_After=3600))})
    web.serve({"*": reply(429, Retry_After=3600)})
    with pytest.raises(linkdb.LinkdbError, match="long pause"):
        web.crawl(concurrency=1)
    assert len(web.seen) < 6
    assert Stored().findings == {}


def test_another_site_that_asks_for_two_minutes_is_left_alone():
    web = Web({"/": page(*(f"{OTHER}/{n}" for n in range(40))), "*": reply(429, Retry_After=120)})
    assert set(web.crawl().findings.values()) == {("unverified", "rate-limited")}
    assert sum(seen.url.startswith(OTHER) for seen in web.seen) <= 3


@pytest.mark.parametrize("retries", [0, 1, 2])
@pytest.mark.parametrize("robots", [reply(404), after(1000, page())], ids=["robots answers", "robots hangs"])
def test_hosts_that_hang_cost_a_few_timeouts_in_all(retries, robots):
    hosts = [f"https://host{n}.test" for n in range(4)]
    web = Web({"/": page(*(f"{host}/{n}" for host in hosts for n in range(50))), "*": after(1000, page())})
    web.serve({f"{host}/robots.txt": robots for host in hosts})
    findings = web.crawl(timeout=10, retries=retries).findings
    assert list(findings.values()) == [("unverified", "timeout")] * 200
    assert web.seen[-1].at <= (retries + 1) * 10


def test_a_host_that_hangs_only_on_head_is_asked_by_get():
    web = Web({"/": page(*(f"{OTHER}/{n}" for n in range(30)))})
    web.serve({"*": lambda seen: after(1000, page()) if seen.method == "HEAD" else page()})
    assert web.crawl(retries=0).findings == {}


def test_a_host_that_refuses_connections_for_six_seconds_has_no_broken_links():
    def restarting(seen):
        return fails("connection") if seen.at < 6 else page()

    web = Web({"/": page(OTHER + "/a", OTHER + "/b"), OTHER + "/robots.txt": restarting, "*": restarting})
    assert web.crawl().findings == {}


def test_what_may_pass_gets_one_more_try_at_the_end_unless_retries_is_0():
    def routes():
        return {
            "/": page("/a", "/slow"),
            "/slow": after(10, page()),
            "/a": lambda seen: reply(500 if seen.at < 9 else 200),
        }

    assert Web(routes()).crawl().findings == {}
    assert set(Web(routes()).crawl(retries=0).findings) == {"/a"}
