"""Sites that refuse requests because of the crawl's own load."""

import pytest
import trio

import linkdb
from tests.support.memory import SITE, Stored, Web, after, fails, in_turn, reply
from tests.support.web import page

PAGES = [f"/{n}" for n in range(400)]
ROUTES = {"/": page(*PAGES), "*": after(0.05, page())}


class Shedding(Web):
    """Works on `capacity` requests at once, and refuses any more straight away."""

    def __init__(self, capacity, refusal):
        super().__init__(ROUTES)
        self._free, self._refusal = capacity, refusal

    async def respond(self, seen):
        if not self._free:
            return self._refusal(seen)
        self._free -= 1
        try:
            return await super().respond(seen)
        finally:
            self._free += 1


class RateLimited(Web):
    """A leaky bucket, as nginx's `limit_req ... nodelay` is. A refused request does not fill it."""

    def __init__(self, per_second, burst, status):
        super().__init__(ROUTES)
        self._per_second, self._burst, self._status = per_second, burst, status
        self._excess, self._last_accepted = 0.0, float("-inf")

    async def respond(self, seen):
        excess = max(0.0, self._excess + 1 - (seen.at - self._last_accepted) * self._per_second)
        if excess > self._burst:
            await trio.sleep(0.002)
            return reply(self._status)(seen)
        self._excess, self._last_accepted = excess, seen.at
        return await super().respond(seen)


def says_it_was_slowed():
    with linkdb.open() as crawl:
        return "slowed" in crawl.report()


def assert_clean_and_slowed(web, **options):
    file = web.crawl(**options)
    assert file.findings == {}
    assert len(file.pages) == len(PAGES) + 1
    assert file.complete
    assert len(web.seen) + len(web.probes) < 1.3 * len(PAGES)
    assert says_it_was_slowed()


@pytest.mark.parametrize(
    "refusal",
    [reply(503), fails("connection"), reply(429), reply(429, Retry_After=1)],
    ids=["503", "reset", "429", "Retry-After"],
)
@pytest.mark.parametrize(("capacity", "concurrency"), [(4, 8), (1, 8), (4, 64)])
def test_a_site_that_sheds_load_comes_out_clean(capacity, concurrency, refusal):
    assert_clean_and_slowed(Shedding(capacity, refusal), concurrency=concurrency)


@pytest.mark.parametrize("status", [503, 429])
@pytest.mark.parametrize(("per_second", "burst"), [(10, 0), (10, 20), (2, 0), (1, 5)])
def test_a_site_that_limits_its_rate_comes_out_clean(per_second, burst, status):
    assert_clean_and_slowed(RateLimited(per_second, burst, status))


def test_a_site_that_takes_one_request_in_five_seconds_comes_out_clean():
    assert_clean_and_slowed(RateLimited(0.2, 3, 503))


@pytest.mark.parametrize("status", [503, 429])
@pytest.mark.parametrize("per_second", [1, 3, 50])
def test_a_site_that_refuses_without_delay_is_not_taken_to_go_down_again_and_again(per_second, status):
    async def limited(seen):
        if seen.at - accepted[-1] < 1 / per_second:
            return reply(status)
        accepted.append(seen.at)
        return after(0.01, page(*PAGES[:60]))

    accepted = [float("-inf")]
    file = Web({"*": limited}).crawl(cancel_after=600)
    assert file.stops == ["finished"]
    assert file.findings == {}


def test_a_site_that_fails_whenever_the_crawl_goes_on_stops_it():
    def home(seen):
        is_rested = len(web.seen) < 3 or seen.at - web.seen[-2].at >= 3
        return page(*PAGES[:60]) if is_rested else reply(503)

    web = Web({"/": home, "*": reply(503)})
    with pytest.raises(linkdb.LinkdbError, match="fails again"):
        web.crawl(cancel_after=3000)
    assert Stored().findings == {}


def test_a_site_that_has_recovered_gets_its_full_concurrency_back_and_no_more():
    web = Shedding(2, reply(503))

    def recover(_):
        web._free += 100
        web.peaks.clear()
        return page(*(f"/later/{n}" for n in range(1500)))

    web.serve({"/": page(*PAGES[:30]), "/29": in_turn(recover, page())})
    assert web.crawl().findings == {}
    assert web.peaks[SITE] == 8


def test_a_site_with_a_few_failing_pages_is_not_said_to_be_slowed():
    file = Web({"/": page(*PAGES[:40]), "/7": reply(503), "/9": reply(500), "*": after(0.05, page())}).crawl()
    assert set(file.findings) == {"/7", "/9"}
    assert not says_it_was_slowed()


@pytest.mark.parametrize(
    "failing", [PAGES[300:], PAGES[::25], PAGES[::5]], ids=["together", "a few", "one in five"]
)
def test_pages_that_always_fail_do_not_slow_the_crawl_of_a_site_that_once_refused_one(failing):
    web = Web(ROUTES | dict.fromkeys(failing, reply(502)) | {"/1": in_turn(reply(503), page())})
    assert set(web.crawl().findings) == set(failing)
    assert web.seen[-1].at < 120
