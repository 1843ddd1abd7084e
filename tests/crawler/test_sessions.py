"""Sessions: one that ends in mid-crawl, cookies from a file or from the start page, and ids in links."""

import itertools
from pathlib import Path

import pytest

import linkdb
from tests.crawler.contents import article, pages, path_of, problems
from tests.support.memory import OTHER, PROBE, SITE, Stored, Web, in_turn, reply, to

FORM = '<title>Log in</title><form method="post"><input name="user"><input type="password"></form>'
BUTTON = '<title>Sign in</title><h1>Sign in to Acme</h1><a href="/auth/start">Continue with your company</a>'
REFUSALS = {
    "form": FORM,
    "form without a password": BUTTON,
    "401": reply(401),
    "403": reply(403),
    "404": reply(404),
    "sign-in page": to("/login", 302),
    "unusual address": to("/gate?x=1", 302),
    "other host": to(OTHER + "/idp", 302),
    "front page": to("/", 302),
}


def members_only(refusal, old_lasts, count=30, open_front=False):
    """`sid=old` works for so many requests, and `sid=new` always."""
    used = itertools.count()

    def answer(seen):
        path, cookie = path_of(seen), seen.headers.get("cookie")
        is_member = cookie == "sid=new" or (cookie == "sid=old" and next(used) < old_lasts)
        if path == "/" and (is_member or open_front):
            return article("Home", *(f"/p{n}" for n in range(count)))
        if not is_member:
            return refusal
        return reply(404) if path == "/gone" or PROBE in path else article(path, *["/gone"] * (path == "/p7"))

    return Web({"**": answer, "/login": FORM, "/gate?x=1": FORM, OTHER + "/idp": FORM})


@pytest.mark.parametrize(("open_front", "count"), [(False, 8), (True, 30)])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_session_that_ends_stops_the_crawl_and_new_credentials_resume_it(refusal, open_front, count):
    web = members_only(REFUSALS[refusal], 6, count, open_front)
    with pytest.raises(linkdb.LinkdbError, match="sign in again"):
        web.crawl(header=["Cookie: sid=old"], concurrency=1)
    assert Stored().findings == {}
    resumed = web.crawl(header=["Cookie: sid=new"])
    assert resumed.stops[0] == "signed-out"
    assert resumed.pages == {"/", *(f"/p{n}" for n in range(count))}
    assert resumed.findings == {"/gone": ("broken", "http-error")}
    assert len(set(resumed.column("select title from pages"))) == count + 1


@pytest.mark.parametrize("open_front", [False, True])
@pytest.mark.parametrize("refusal", ["form", "401", "403", "sign-in page", "unusual address"])
def test_credentials_that_never_worked_are_an_error(refusal, open_front):
    with pytest.raises(linkdb.LinkdbError, match=r"sign in|credentials"):
        members_only(REFUSALS[refusal], 0, open_front=open_front).crawl(header=["Cookie: sid=old"])


def test_a_start_page_that_sends_the_credentials_away_to_sign_in_is_an_error():
    with pytest.raises(linkdb.LinkdbError, match="sign in again"):
        members_only(REFUSALS["other host"], 0).crawl(header=["Cookie: sid=old"])


@pytest.mark.parametrize(
    "answer", [reply(404), article("Coming soon"), reply(403), FORM, to("/login", 302), to("/p0")]
)
def test_a_part_of_the_site_that_is_closed_to_this_user_is_no_lost_session(answer):
    links = [*(f"/p{n}" for n in range(5)), *(f"/admin/{n}" for n in range(30))]
    web = Web({"/": article("Home", *links), "/login": FORM})
    web.serve({"*": pages(lambda path: answer if path.startswith("/admin/") else article(path))})
    assert {f"/p{n}" for n in range(5)} < web.crawl(header=["Cookie: sid=1"]).pages


def test_a_session_that_ends_is_noticed_on_a_site_that_is_mostly_open():
    private, public = [f"/app/{n}" for n in range(5)], [f"/open{n}" for n in range(10)]
    web = Web({"/": article("Home", *public, private[0]), "*": pages(article)})
    web.serve(
        {private[0]: in_turn(article("App", *private, "/last"), FORM), **dict.fromkeys(private[1:], FORM)}
    )
    with pytest.raises(linkdb.LinkdbError, match="sign in again"):
        web.crawl(header=["Cookie: sid=1"])


@pytest.mark.parametrize("later", [reply(404), to("/b", 302)])
def test_one_page_that_changes_in_mid_crawl_is_no_lost_session(later):
    web = Web({"/": article("Home", "/once", "/b", "/gone"), "/b": article("B")})
    web.serve({"/once": in_turn(article("Once"), later)})
    assert list(web.crawl(header=["Cookie: sid=1"]).findings) == ["/gone"]


def test_a_sign_in_box_on_every_page_is_no_lost_session():
    box = '<aside><form><input name="user"><input type="password"></form></aside>'
    web = Web({"*": pages(lambda path: article(path, *(f"/{n}" for n in range(30)), body=box))})
    assert len(web.crawl(header=["X-Preview: 1"]).pages) == 31


def test_a_cookie_file_signs_in_to_the_site_alone():
    Path("cookies.txt").write_text(
        ".site.test\tTRUE\t/\tTRUE\t0\tsid\tc00k1e\nother.test\tFALSE\t/\tFALSE\t0\ta\tb"
    )
    outside = [OTHER + "/", "https://cdn.site.test/"]
    web = Web({"*": pages(lambda path: article(path, "/a", "/logout", *outside))})
    assert web.crawl(cookie_file="cookies.txt").skips == {"/logout": "action"}
    assert web.requests("/a")[0].headers["cookie"] == "sid=c00k1e"
    assert [seen.headers.get("cookie") for url in outside for seen in web.requests(url)] == [None, None]
    assert b"c00k1e" not in Path("crawl.db").read_bytes()


def test_the_start_page_s_cookies_last_for_the_run_and_are_not_stored():
    web = Web({"/": reply(body=article("Home", "/a", "/b", OTHER + "/"), Set_Cookie="visit=f00d42")})
    web.serve({"*": pages(article)})
    web.crawl(max_pages=2)
    assert web.requests("/a")[0].headers["cookie"] == "visit=f00d42"
    assert not any("cookie" in seen.headers for seen in web.requests(OTHER + "/"))
    assert b"f00d42" not in Path("crawl.db").read_bytes()
    web.crawl(max_pages=9)
    assert web.requests("/b")[-1].headers["cookie"] == "visit=f00d42"


def site_with_ids(form):
    ids = (f"a{n:031x}" for n in itertools.count())

    def answer(path):
        plain = path.partition("?")[0].partition(";")[0]
        links = [form.format(link, next(ids)) for link in ("/", "/a", "/b", "/gone")]
        return reply(404) if plain == "/gone" else article(plain, *links)

    return Web({"*": pages(answer)})


@pytest.mark.parametrize("form", ["{};jsessionid={}", "{}?PHPSESSID={}", "{}?sid={}", "{}?visit={}"])
def test_session_ids_make_no_new_pages(form):
    file = site_with_ids(form).crawl(strip_param=["visit"])
    assert file.pages == {"/", "/a", "/b"}
    assert list(file.findings) == ["/gone"]


def test_a_crawl_ends_even_if_the_name_of_the_id_is_unknown():
    web = site_with_ids("{}?visit={}")
    assert {url.partition("?")[0] for url in web.crawl().findings} == {"/gone"}
    assert len(web.seen) < 30


def test_another_site_s_ids_are_left_in_place():
    url = f"{OTHER}/a?PHPSESSID=1"
    web = Web({"/": article("Home", url), url: article("A")})
    assert web.crawl().findings == {}


def test_a_site_that_insists_on_an_id_in_the_url_is_read():
    def answer(path):
        plain, _, session = path.partition(";")
        return article(plain, "/a;jsessionid=1", "/b") if session else to(f"{SITE}{plain};jsessionid=1", 302)

    file = Web({"*": pages(answer)}).crawl()
    assert problems(file) == {}
    assert len(file.pages) == 3
