import random
import re
import shlex
from collections import deque
from datetime import date, datetime, timedelta

import pytest

from linkdb.crawler.traps import Traps
from linkdb.patterns import matcher
from tests.crawler.contents import SITE, content

ENOUGH = 2500
MAY = date(2026, 5, 1)


def walk(start, page_at, max_variants=10_000):
    """Crawls breadth first from one path. Returns the rules and how many pages were read."""
    traps, queue, seen, read = Traps(max_variants), deque([SITE + start]), {SITE + start}, 0
    while queue and read < ENOUGH:
        url = queue.popleft()
        if traps.refusal(url):
            continue
        read += 1
        page = page_at(url.removeprefix(SITE))
        if not traps.review(url, page if traps.wants_text(url) else page._replace(text=""), is_start=False):
            fresh = [link for rows in page.links if rows.kind.tag == "a" for link in rows.urls]
            queue.extend(link for link in fresh if link not in seen)
            seen.update(fresh)
    return traps, read


def dated(form, words, steps=(-30, -1, 1, 30), img=lambda day: ()):
    def page_at(path):
        day = datetime.strptime(path, form).date()
        links = [f"{day + timedelta(step):{form}}" for step in steps]
        return content(f"{day:%A %d %B %Y} {words(day)}", *links, img=img(day))

    return f"{MAY:{form}}", page_at


def excluded_by_note(traps):
    return matcher([shlex.split(traps.notes()[0].partition("--exclude")[2])[0]])


@pytest.mark.parametrize(
    "form", ["/cal/%Y-%m-%d/", "/%Y/%m/%d", "/e?d=%Y%m%d", "/t.php?id=3&y=%Y&m=%m&d=%d", "/termine/%d.%m.%Y"]
)
def test_a_calendar_ends_and_its_note_excludes_it(form):
    noise = random.Random(1)
    start, page_at = dated(form, lambda day: f"No events. Made in 0.{noise.randrange(9999)} s")
    traps, read = walk(start, page_at)
    assert read < 1000
    assert excluded_by_note(traps)(SITE + start)
    assert not any(map(excluded_by_note(traps), [SITE + "/", SITE + "/docs/a/b", SITE + "/t.php?id=3"]))


@pytest.mark.parametrize(
    ("form", "first", "step"), [("/events/{}/", 2026, 1), ("/book?start={}", 1_780_000_000, 86_400)]
)
def test_a_calendar_of_years_or_of_unix_times_ends(form, first, step):
    def page_at(path):
        number = int(re.search("[0-9]+", path)[0])
        request_id = random.Random(number).randrange(10**9, 10**10)
        return content(
            f"Nothing in {number}. {request_id}", *(form.format(number + n) for n in (-step, step))
        )

    assert walk(form.format(first), page_at)[1] < 1000


def test_a_calendar_that_counts_months_from_today_ends():
    def month(path):
        n = int(path.partition("=")[2])
        return content(
            f"{date(2026 + n // 12, n % 12 + 1, 1):%B %Y}", f"/c?month={n - 1}", f"/c?month={n + 1}"
        )

    assert walk("/c?month=0", month)[1] < 1000


@pytest.mark.parametrize(
    "words",
    [
        lambda day: " ".join(random.Random(str(day)).choices("abcdefghijklmnopqrst", k=20)),
        lambda day: f"Post number {(day - MAY).days}",
        lambda day: f"Edition {day.toordinal()}" if day.weekday() < 3 else "Nothing today",
    ],
)
def test_a_dated_archive_loses_nothing(words):
    assert walk(*dated("/news/%Y/%m/%d/", words, steps=[1]))[1] == ENOUGH


def test_an_archive_of_pictures_loses_nothing():
    archive = dated("/%Y/%m/%d/", lambda day: "", steps=[-1], img=lambda day: [f"/{day}.jpg"])
    assert walk(*archive)[1] == ENOUGH


@pytest.mark.parametrize(("form", "first"), [("/p/{}", 1), ("/p/{}", 200_001), ("/list?page={}", 1)])
def test_numbered_pages_lose_nothing(form, first):
    def page_at(path):
        number = int(path.removeprefix(form.format("")))
        return content(f"Page {number}", form.format(number + 1))

    assert walk(form.format(first), page_at)[1] == ENOUGH


def test_a_path_that_grows_for_ever_is_a_trap():
    traps, read = walk("/x/", lambda path: content(path, path + "x/"))
    assert read == 4
    assert excluded_by_note(traps)(SITE + "/x/x/")


def test_query_strings_are_counted_across_runs():
    traps = Traps(2)
    traps.remember(SITE + "/a?n=1")
    assert traps.refusal(SITE + "/a?n=2") is None
    assert "--max-variants" in traps.refusal(SITE + "/a?n=3")
    assert traps.refusal(SITE + "/b?n=3") is None
    assert excluded_by_note(traps)(SITE + "/a?n=4")


def test_a_page_is_repeated_only_if_it_adds_no_word_and_no_path():
    traps = Traps(100)

    def review(path, text, *links):
        return traps.review(SITE + path, content(text, *links), is_start=False)

    assert review("/a?s=1", "one two at 10:00:00", "/b?s=1") is None
    assert review("/a?s=2", "two one at 10:00:01", "/b?s=2") == "repeated"
    assert review("/a", "one two at 10:00:00", "/b") is None
    assert review("/a?s=3", "one two at 10:00:00", "/b", "/c") is None
    assert review("/a?s=4", "one three at 10:00:00", "/b") is None
    assert review("/z?s=1", "one two at 10:00:00", "/b") is None


@pytest.mark.parametrize("is_staging", [False, True])
def test_nofollow_counts_on_a_page_with_a_query_unless_the_start_page_says_it(is_staging):
    traps = Traps(100)

    def review(path, **fields):
        return traps.review(SITE + path, content(path, nofollow=True, **fields), is_start=False)

    traps.review(SITE + "/", content("home", nofollow=is_staging), is_start=True)
    assert review("/a") is None
    assert review("/a?do=history") == (None if is_staging else "nofollow")
    assert review("/doku.php?id=a&do=diff", meta=[("generator", "DokuWiki")]) == "nofollow"
    assert review("/wiki/Special:Log", meta=[("generator", "MediaWiki 1.39")]) == "nofollow"
    assert review("/wiki/Guide", meta=[("generator", "MediaWiki 1.39")]) is None


def test_a_runaway_queue_is_named():
    traps = Traps(100)
    for n in range(999):
        traps.queued(f"{SITE}/shop?size={n}")
    assert traps.runaway() is None
    traps.queued(SITE + "/about")
    assert traps.runaway() == "*/shop?size=*"


@pytest.mark.parametrize("form", ["/rota?offset={}", "/rota/{}/"])
def test_a_calendar_that_counts_from_today_under_any_name_ends(form):
    def week(path):
        n = int(re.search("-?[0-9]+", path)[0])
        return content(f"Week of {MAY + timedelta(7 * n):%d %B %Y}", form.format(n + 1), form.format(n - 1))

    traps, read = walk(form.format(0), week)
    assert read < 1000
    assert excluded_by_note(traps)(SITE + form.format(5))


def test_a_query_that_grows_for_ever_ends():
    traps, read = walk("/x?z=1", lambda path: content(path, path + "&a=1", path + "&b=1"))
    assert read < 1000
    assert excluded_by_note(traps)(SITE + "/x?z=1&a=1&b=1&a=1")
    assert not excluded_by_note(traps)(SITE + "/x?z=1&a=1")
    assert Traps(100).refusal(SITE + "/x?" + "&".join(f"id={n}&note=" for n in range(9))) is None


def test_a_pattern_stands_for_any_random_segment():
    traps = Traps(100)
    traps.held_back(SITE + "/s/6553baebd32766d0/p", 1001)
    assert traps.notes()[0].endswith("'/s/*/p'")
