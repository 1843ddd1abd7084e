import gc
import json
import re
import sqlite3
from contextlib import closing
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

import linkdb
from linkdb.errors import LinkdbError
from linkdb.report.finding import Place
from linkdb.store import schema
from tests.support.shop import crawl_folder, crawl_shop
from tests.support.web import answer, page


def listed(site, findings):
    return [f"{one.verdict} {one.address.removeprefix(site.origin)}" for one in findings]


def test_totals_count_findings_and_what_was_left_out(serve):
    _, crawl = crawl_shop(serve)
    assert dict(crawl.totals) == {
        "pages": 2,
        "urls": 7,
        "internal": 6,
        "external": 1,
        "links": 8,
        "broken": 3,
        "unverified": 1,
        "redirects": 1,
        "skipped": {"external": 1},
        "unread": {},
        "failures": 3,
        "complete": False,
    }
    assert (crawl.totals.pages, crawl.totals["pages"], crawl.exit_code) == (2, 2, 1)
    with pytest.raises(FrozenInstanceError):
        crawl.totals.pages = 3


def test_findings_come_worst_first_with_their_hops_and_places(serve):
    site, crawl = crawl_shop(serve)
    gone, moved, anchor, _ = findings = list(crawl.findings())
    assert listed(site, findings) == [
        "broken /gone",
        "broken /moved-away",
        "broken /a#nowhere",
        "unverified /locked",
    ]
    assert gone.found_on == (Place(site.url, 2, 1, "to 1", None), Place(site.url + "a", 2, 1, "to 1", None))
    assert [(hop.url, hop.status) for hop in moved.hops] == [(moved.url, 302), (site.url + "lost", 404)]
    assert [place.line for place in anchor.found_on] == [6]
    assert gone.problem == "404 Not Found"


def test_a_finding_has_ten_places_starting_with_its_first_page():
    crawl = crawl_folder({f"{name}.html": page("/gone", "/gone") for name in "gfedcba"})
    (finding,) = crawl.findings()
    assert [place.where for place in finding.found_on] == [
        f"dist/{n}.html:{i}" for n in "abcde" for i in (2, 3)
    ]
    assert finding.first_page == finding.found_on[0].page
    assert "and 4 more, on 7 pages in all" in crawl.report("csv")


def test_the_work_of_listing_missing_anchors_grows_with_their_number_and_no_faster():
    def steps(anchors):
        crawl = crawl_folder({"a.html": page(), "index.html": page(*(f"a.html#{n}" for n in range(anchors)))})
        ticks = []
        crawl.db.set_progress_handler(lambda: ticks.append(1), 100)
        assert len(list(crawl.findings())) == anchors
        return len(ticks)

    assert steps(600) < 5 * steps(150)


def test_an_ignored_link_is_not_a_place_of_the_finding():
    crawl = crawl_folder(
        {"index.html": page("/gone", extra="<nav><a href=/gone></a></nav>")}, ignore_selector="nav"
    )
    assert [[place.line for place in one.found_on] for one in crawl.findings()] == [[2]]


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("redirect", ["redirect /old"]),
        ("missing-fragment,unauthorized", ["broken /a#nowhere", "unverified /locked"]),
        ("external:broken", []),
        ("internal:skipped", []),
        ("external:skipped", ["skipped https://elsewhere.invalid/"]),
        ("external", ["skipped https://elsewhere.invalid/"]),
        ("ok", ["ok /", "ok /a"]),
        ("404", ["broken /gone", "broken /moved-away"]),
        ("4xx", ["broken /gone", "broken /moved-away", "unverified /locked"]),
        ("30x", ["redirect /old"]),
        ("200,external:404", []),
    ],
)
def test_show_and_fail_on_take_verdicts_reasons_and_statuses(serve, outcomes, expected):
    site, crawl = crawl_shop(serve)
    assert listed(site, crawl.findings(outcomes)) == expected
    again = linkdb.open("crawl.db", fail_on=outcomes)
    assert listed(site, again.failures()) == expected
    assert (again.totals.failures, again.exit_code) == (len(expected), int(bool(expected)))


def test_a_page_that_was_not_read_can_fail_the_run(serve):
    site = serve({"/": page("/a"), "/a": page()})
    crawl = linkdb.crawl(site.url, workers=0, max_depth=0, fail_on="max-depth")
    (failure,) = crawl.failures()
    assert (failure.verdict, failure.page_count, failure.found_on[0].page) == ("unread", 1, site.url)
    assert crawl.notes == [
        "1 page not read for links (max-depth): too many clicks from a start page; raise --max-depth."
        f" Affected: {site.url}a",
        "1 failure hidden by --show; use --show broken,unverified,max-depth",
    ]


def test_judging_again_uses_the_stored_options_and_changes_nothing(serve):
    site, crawl = crawl_shop(serve, accept=["404", "missing-fragment"])
    crawl.close()
    before, asked = Path("crawl.db").read_bytes(), len(site.seen)
    assert linkdb.open("crawl.db").exit_code == 0
    assert linkdb.open("crawl.db", strict=True).exit_code == 1
    assert linkdb.open("crawl.db", strict=True, accept=["4xx", "missing-fragment"]).exit_code == 0
    assert linkdb.open("crawl.db", accept="401").totals.failures == 3
    assert (Path("crawl.db").read_bytes(), len(site.seen)) == (before, asked)


def test_a_predicate_is_not_taken_for_the_stored_one_of_the_same_name(serve):
    assert crawl_shop(serve, accept=lambda url: True)[1].totals.broken == 0
    assert linkdb.open("crawl.db", accept=lambda url: False).totals.broken == 3


def test_a_crawl_that_has_not_stopped_gives_the_same_report(serve):
    _, crawl = crawl_shop(serve, show="broken,unverified,redirect,skipped")
    sealed = crawl.report("json"), crawl.report(by_page=True)
    crawl.close()
    with closing(sqlite3.connect("crawl.db")) as db, db:
        schema.update(db)
    running = linkdb.open("crawl.db")
    assert (running.report("json"), running.report(by_page=True)) == sealed


def test_notes_name_the_option_that_would_help(serve):
    shell = '<!doctype html><div id="root"></div><script src="/app.js"></script>'
    untyped = answer(body=page(), content_type=None)
    site = serve({"/": page("/app#x", "/raw"), "/app": shell, "/raw": untyped, "/app.js": answer(body="1")})
    notes = "\n".join(linkdb.crawl(site.url, workers=0, fragments=False).notes)
    assert all(words in notes for words in ("use --render", "use --fragments", "Content-Type"))


def test_a_note_names_the_pages_that_it_is_about():
    shell = '<!doctype html><div id="root"></div><script src="/app.js"></script>'
    (note,) = crawl_folder({f"{n}.html": shell for n in range(7)} | {"app.js": "1"}).notes
    assert note.endswith(
        "Affected: dist/0.html, dist/1.html, dist/2.html, dist/3.html, dist/4.html and 2 more"
    )


def test_the_note_on_robots_gives_the_option_that_checks_those_links(serve):
    other = serve({"/robots.txt": answer(body="User-agent: *\nDisallow: /", content_type="text/plain")})
    site = serve({"/": page(other.url + "gone")})
    (note,) = linkdb.crawl(site.url, workers=0, allow_private=True).notes
    host = re.search(r"--robots-ignore (\S+)\. Affected", note)[1]
    assert linkdb.crawl(site.url, workers=0, allow_private=True, robots_ignore=host).totals.broken == 1


def test_a_bad_baseline_is_blamed_on_its_own_option():
    crawl_folder({"index.html": page()}).close()
    with pytest.raises(LinkdbError, match="name another with --baseline"):
        linkdb.open("crawl.db", baseline="dist/index.html")


def test_what_the_baseline_had_is_listed_last_and_does_not_fail(serve):
    site = serve({"/": page("/a-old")})
    linkdb.crawl(site.url, workers=0, db="old.db")
    site.routes["/"] = page("/a-old", "/new")
    crawl = linkdb.crawl(site.url, workers=0, baseline="old.db")
    assert [(one.fails, one.known) for one in crawl.findings()] == [(True, False), (False, True)]
    assert (crawl.totals.broken, crawl.totals.failures) == (2, 1)
    assert f"known {site.url}a-old" in crawl.report()

    Path("old.db").unlink()
    without = linkdb.open("crawl.db")
    assert without.totals.failures == 2 and "is not here" in without.notes[-1]
    with pytest.raises(LinkdbError, match=r"old\.db"):
        linkdb.open("crawl.db", baseline="old.db")


@pytest.mark.parametrize("by_page", [False, True])
def test_failed_assertions_and_fixtures_are_in_every_format(by_page):
    Path("meta.toml").write_text('[[page]]\nurl = "/"\nmeta.title = "Other"')
    files = {"index.html": page(extra="<nav></nav>"), "a.html": page(extra="<marquee></marquee>")}
    crawl = crawl_folder(files, exists="nav", absent="marquee", fixtures="meta.toml")
    assert (crawl.totals.failures, crawl.exit_code) == (3, 1)
    for format in ["text", "csv", "json", "jsonl", "markdown", "html"] + ["junit", "github"] * (not by_page):
        report = crawl.report(format, by_page=by_page)
        assert all(words in report for words in ("--exists", "--absent", "fixture: title")), format


def test_a_selector_that_was_not_recorded_does_not_pass():
    crawl_folder({"index.html": page()})
    (failure,) = linkdb.open("crawl.db", exists="title").failures()
    assert "did not look for 'title'" in failure.problem


def test_a_reporter_is_a_function_or_its_name(serve):
    _, crawl = crawl_shop(serve)
    Path("shop_reporters.py").write_text(
        "def pages(c): return str(c.totals.pages)\ndef fails(c): return 1 / 0"
    )
    assert crawl.report(lambda one: one.path.name) == "crawl.db"
    assert crawl.report("shop_reporters:pages") == "2"
    for format, words in [
        ("shop_reporters:fails", "ZeroDivisionError"),
        ("shop_reporters:__name__", "not a function"),
        (lambda one: None, "must return text"),
        ("pdf", "choose from text"),
        ("xlsx", "not text"),
    ]:
        with pytest.raises(LinkdbError, match=words):
            crawl.report(format)


def test_query_and_diff(serve):
    _, crawl = crawl_shop(serve)
    assert crawl.query("select count(*) as n from links where status = :s", {"s": 404}) == [{"n": 3}]
    assert len(crawl.query("redirects")) > 0
    assert crawl.diff(crawl).totals["still-broken"] == 3


def test_the_file_is_closed_by_a_with_block_or_by_the_collector(serve):
    with crawl_shop(serve)[1] as crawl:
        assert json.loads(crawl.report("json"))["totals"]["pages"] == 2
    forgotten = linkdb.open("crawl.db").db
    gc.collect()
    for db in (crawl.db, forgotten):
        with pytest.raises(sqlite3.ProgrammingError, match="closed"):
            db.execute("select 1")
