from itertools import pairwise

import pytest
from linkdb.client.failures import back_off_seconds, retry_after_seconds

from tests.support.memory import OTHER, SITE, Web, after, fails, in_turn, reply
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
        *((reply(status), 5) for status in (408, 429, 500, 503)),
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
def test_a_retry_after_over_a_minute_is_not_waited_for(status):
    web = Web({"/": page("/a", "/b"), "/a": reply(status, Retry_After=61), "/b": page()})
    assert web.crawl(concurrency=1).findings == {"/a": ("unverified", "rate-limited")}
    assert (web.asked("/a"), web.seen[-1].at < 30) == (["GET"], True)
