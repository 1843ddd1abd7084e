import pytest
import trio

import linkdb
from tests.support.memory import OTHER, SITE, Stored, Web, after, fails, reply, sitemap
from tests.support.web import page

PATHS = [f"/{n:02}" for n in range(70)]


class Flaky(Web):
    """Answers everything with `failure` for some seconds, from its 15th request on."""

    def __init__(self, failure, seconds):
        super().__init__({"/": page("/0-gone", *PATHS), "/0-gone": reply(404), "*": after(0.1, page())})
        self.failure, self.seconds, self._since = failure, seconds, None

    async def respond(self, seen):
        if self._since is None and len(self.seen) >= 15:
            self._since = trio.current_time()
        if self.seconds and self._since is not None and trio.current_time() < self._since + self.seconds:
            return self.failure(seen)
        return await super().respond(seen)


FAILURES = pytest.mark.parametrize(
    "failure", [fails("connection"), reply(401), reply(429), reply(503)], ids=["network", "401", "429", "503"]
)


@FAILURES
@pytest.mark.parametrize("retries", [0, 2])
def test_a_site_that_goes_down_stops_the_crawl_and_blames_no_link(failure, retries):
    web = Flaky(failure, seconds=1e9)
    with pytest.raises(linkdb.LinkdbError, match=r"went down|shut the crawler out"):
        web.crawl(retries=retries)
    file = Stored()
    assert (set(file.findings), set(file.skips.values()), file.complete) == ({"/0-gone"}, {"pending"}, False)
    with pytest.raises(linkdb.LinkdbError, match=r"went down|shut the crawler out"):
        web.crawl(retries=retries)
    assert set(file.findings) == {"/0-gone"}
    web.seconds = 0
    assert web.crawl(retries=retries).everything() == web.crawl(db="whole.db").everything()


@FAILURES
def test_a_site_that_comes_back_is_crawled_as_if_it_had_never_gone(failure):
    web = Flaky(failure, seconds=8)
    file = web.crawl()
    web.seconds = 0
    assert file.stops == ["finished"]
    assert file.everything() == web.crawl(db="whole.db").everything()


def test_a_crawl_stopped_as_the_site_went_down_takes_those_failures_back():
    web = Flaky(reply(503), seconds=1e9)
    web.crawl(retries=0, concurrency=1, delay=1, cancel_after=20)
    web.seconds = 0
    assert set(web.crawl().findings) == {"/0-gone"}


def test_many_failing_pages_on_a_site_that_is_up_are_broken():
    file = Web({"/": page(*PATHS), "*": reply(500)}).crawl()
    assert (file.findings, file.stops) == (dict.fromkeys(PATHS, ("broken", "http-error")), ["finished"])


def test_another_site_that_is_down_stops_nothing():
    file = Web({"/": page(*(OTHER + path for path in PATHS)), "*": reply(503)}).crawl()
    assert (len(file.findings), file.stops) == (70, ["finished"])


def test_a_site_that_is_down_from_its_first_page_is_an_outage_too():
    web = Web({"/map.xml": sitemap(*PATHS), "*": reply(503)})
    with pytest.raises(linkdb.LinkdbError, match="went down"):
        web.crawl(targets=[], sitemap=[SITE + "/map.xml"], retries=0)
    assert len(web.seen) < len(PATHS)


def test_the_host_of_a_sitemap_is_not_watched_as_part_of_the_site():
    web = Web(
        {OTHER + "/map.xml": sitemap("/"), "/": page(*(OTHER + path for path in PATHS)), "*": reply(500)}
    )
    assert len(web.crawl(targets=[], sitemap=[OTHER + "/map.xml"], retries=0).findings) == len(PATHS)


@pytest.mark.parametrize("status", [403, 406, 418])
def test_a_firewall_may_refuse_with_any_of_its_usual_statuses(status):
    with pytest.raises(linkdb.LinkdbError, match="shut the crawler out"):
        Flaky(reply(status), seconds=1e9).crawl()
    assert set(Stored().findings) == {"/0-gone"}
