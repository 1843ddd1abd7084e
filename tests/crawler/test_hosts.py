from itertools import pairwise

import pytest

from tests.support.memory import OTHER, SITE, Web, after, to
from tests.support.web import page


@pytest.mark.parametrize(
    ("options", "peaks"), [({}, (8, 2)), ({"concurrency": 3, "external_concurrency": 5}, (3, 5))]
)
def test_each_host_is_kept_as_busy_as_its_limit_and_no_busier(options, peaks):
    links = [f"{origin}/{n}" for origin in (SITE, OTHER) for n in range(60)]
    web = Web({"/": page(*links), "*": after(1, page())})
    assert web.crawl(timeout=1.5, retries=0, **options).findings == {}
    assert (web.peaks[SITE], web.peaks[OTHER]) == peaks


def test_hops_count_toward_the_limit_of_the_host_that_they_reach():
    doors = {f"https://door{n}.test/": to(f"{OTHER}/{n}", Set_Cookie="a=1") for n in range(9)}
    web = Web({"/": page(*doors), **doors, "*": after(1, page())})
    web.crawl()
    assert web.peaks[OTHER] == 2


def test_at_most_a_hundred_requests_to_other_sites_run_at_once():
    web = Web({"/": page(*(f"https://host{n}.test/" for n in range(150))), "*": after(1, page())})
    assert web.crawl().findings == {}
    assert web.peaks["all"] == 100


def test_delay_is_the_least_gap_on_each_host():
    web = Web({"/": page(*(f"{origin}/{n}" for origin in (SITE, OTHER) for n in range(10))), "*": page()})
    web.crawl(delay=3)
    for origin in (SITE, OTHER):
        times = sorted(seen.at for seen in (*web.seen, *web.probes) if seen.url.startswith(origin))
        assert {round(later - earlier, 3) for earlier, later in pairwise(times)} == {3}


@pytest.mark.parametrize("fragment", ["", "#x"])
@pytest.mark.parametrize("slow", ["/robots.txt", "/slow"])
def test_a_slow_host_holds_up_no_level_of_the_site(fragment, slow):
    ladder = {f"/{n}": page(f"/{n + 1}", f"{OTHER}/slow{fragment}", "/away") for n in range(5)}
    web = Web({"/": page("/0"), **ladder, "/away": to(OTHER + "/slow"), "*": page()})
    web.serve({OTHER + slow: after(15, page())})
    assert "/5" in web.crawl().pages
    assert web.requests("/5")[0].at < 15


def test_a_slow_host_holds_up_no_other_outside_host():
    slow, quick = ([f"https://{name}.test/{n}" for n in range(300)] for name in ("a", "b"))
    web = Web({"/": page(*slow, *quick), **dict.fromkeys(slow, after(1, page())), "*": page()})
    web.crawl()
    assert max(web.requests(url)[0].at for url in quick) < 1


def test_delay_holds_for_requests_that_waited_for_other_hosts():
    links = [f"https://host{n}.test/{path}" for n in range(150) for path in "abcd"]
    web = Web({"/": page(*links), "*": after(10, page())})
    assert web.crawl(delay=1).findings == {}
    times = [[seen.at for seen in web.seen if f"//host{n}." in seen.url] for n in range(150)]
    assert min(later - earlier for host in times for earlier, later in pairwise(host)) >= 0.999
