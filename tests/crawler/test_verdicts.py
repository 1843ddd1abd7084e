import pytest

import linkdb
from tests.support.memory import OTHER, SITE, Web, after, fails, reply, text, to
from tests.support.web import page

OK = ("ok", None)
PAGE = page(extra='<p id="here"><a name="café"></a><p id="user-content-notes">')


def same(*outcome):
    return outcome, outcome


# name: the route, then its outcome on the site and on another one.
ANSWERS = {
    "fine": (PAGE, OK, OK),
    "empty": (reply(204), OK, OK),
    "permanent": (to("/fine", 308), *same("redirect", "permanent")),
    "temporary": (to("/permanent", 302), *same("redirect", "temporary")),
    "then-temporary": (to("/temporary"), *same("redirect", "temporary")),
    "gone": (reply(410), *same("broken", "http-error")),
    "crashed": (reply(500), ("broken", "http-error"), ("unverified", "http-error")),
    "refused": (reply(406), ("broken", "http-error"), ("unverified", "http-error")),
    "to-gone": (to("/gone"), *same("broken", "http-error")),
    "tls": (fails("tls"), *same("broken", "tls")),
    # The host has answered for robots.txt, so it exists.
    **{
        name: (fails(name), ("broken", name), ("unverified", name))
        for name in ("dns", "connection", "protocol")
    },
    "slow": (after(5, PAGE), ("broken", "timeout"), ("unverified", "timeout")),
    "loop": (to("/loop"), *same("broken", "redirect-loop")),
    "long": (to("/then-temporary"), *same("broken", "too-many-redirects")),
    "nowhere": (reply(302), OK, OK),
    "garbled": (to("http://["), *same("broken", "bad-redirect")),
    "401": (reply(401), *same("unverified", "unauthorized")),
    "403": (reply(403), ("broken", "http-error"), ("unverified", "unauthorized")),
    "429": (reply(429), *same("unverified", "rate-limited")),
    "999": (reply(999), *same("unverified", "challenge")),
    "wall": (reply(403, cf_mitigated="challenge"), *same("unverified", "challenge")),
    "account": (to("/login?next=account", 302), *same("unverified", "login")),
    "login?next=account": (PAGE, OK, OK),
    "to-mail": (to("mailto:a@site.test"), *same("skipped", "scheme")),
}


@pytest.mark.parametrize(("origin", "side"), [(SITE, 1), (OTHER, 2)])
def test_each_kind_of_answer_has_its_verdict(origin, side):
    routes = {f"{origin}/{name}": case[0] for name, case in ANSWERS.items()}
    file = Web({"/": page(*routes), **routes}).crawl(max_redirects=3, timeout=1, retries=0)
    expected = {name: case[side] for name, case in ANSWERS.items()}
    assert {name: file.url(f"{origin}/{name}") for name in ANSWERS} == expected
    assert file.rows("select verdict, reason from links order by line") == list(expected.values())
    assert file.url(f"{origin}/tls", "status, detail") == (None, "staged tls")
    assert not file.complete


def test_an_invalid_url_is_broken_even_where_other_sites_are_not_checked():
    file = Web({"/": page("http://bad host/", "https://[x")}).crawl(external=False)
    assert list(file.findings.values()) == [("broken", "invalid-url")] * 2


def test_a_chain_is_stored_hop_by_hop_and_chains_share_answers():
    web = Web({"/": page("/a", "/b", "/c"), "/a": to("b", 302), "/b": to("/c"), "/c": page()})
    file = web.crawl()
    assert file.rows("select step, hop_url, status, location from hops where url like '%/a' order by 1") == [
        (0, "/a", 302, "/b"),
        (1, "/b", 301, "/c"),
        (2, "/c", 200, None),
    ]
    assert file.url("/a", "first_status, status, final_url, hop_count") == (302, 200, "/c", 2)
    assert [web.asked(path) for path in ("/a", "/b", "/c")] == [["GET"]] * 3


def test_an_endless_chain_is_not_followed_past_the_limit():
    web = Web({"/": page("/1"), "*": lambda seen: to(f"/{int(seen.url.rpartition('/')[2]) + 1}")})
    assert web.crawl(max_redirects=4).url("/1") == ("broken", "too-many-redirects")
    assert web.paths() == {"/", "/1", "/2", "/3", "/4", "/5"}


def test_links_resolve_against_where_a_page_was_found():
    file = Web({"/": page("/a"), "/a": to("/deep/a/"), "/deep/a/": page("x")}).crawl()
    assert file.rows("select page, url from links where href = 'x'") == [("/deep/a/", "/deep/a/x")]


def gate(seen):
    return page("/inside") if seen.headers.get("cookie") == "ok=1" else to("/gate", 302, Set_Cookie="ok=1")


def test_a_cookie_lives_for_its_own_chain_alone():
    web = Web({"/": page("/gate"), "/gate": gate, "/inside": page()})
    file = web.crawl()
    assert file.url("/gate", "verdict, status, hop_count") == ("redirect", 200, 1)
    assert ["cookie" in seen.headers for seen in web.requests("/inside")] == [False]
    assert web.crawl(cookies=False).url("/gate") == ("broken", "redirect-loop")


def test_an_answer_given_for_a_cookie_is_not_shared():
    def room(seen):
        return page() if "cookie" in seen.headers else reply(404)

    file = Web({"/": page("/door", "/room"), "/door": to("/room", Set_Cookie="k=1"), "/room": room}).crawl()
    assert file.findings == {"/door": ("redirect", "permanent"), "/room": ("broken", "http-error")}


def test_a_loop_repeats_both_url_and_cookies():
    def counting(seen):
        return to("/count", Set_Cookie=f"n={seen.headers.get('cookie', 'n=')[2:]}1")

    web = Web({"/": page("/same", "/count"), "/same": to("/same", Set_Cookie="n=1"), "/count": counting})
    assert web.crawl().findings == {
        "/same": ("broken", "redirect-loop"),
        "/count": ("broken", "too-many-redirects"),
    }


def test_a_cookie_stays_on_its_host():
    web = Web({"/": page("/a"), "/a": to(OTHER + "/", Set_Cookie="k=1"), OTHER + "/": page()})
    web.crawl()
    assert ["cookie" in seen.headers for seen in web.requests(OTHER + "/")] == [False]


MISSING = ("broken", "missing-fragment"), ("unverified", "missing-fragment")
FRAGMENTS = {
    "p#here": (OK, OK),
    "p#caf%C3%A9": (OK, OK),
    "p#": (OK, OK),
    "p#TOP": (OK, OK),
    "p#:~:text=any": (OK, OK),
    "p#here:~:text=any": (OK, OK),
    "p#HERE": MISSING,
    "p#notes": (MISSING[0], OK),
    "p#/route": same("unverified", "unchecked-fragment"),
    "file.pdf#page=2": (OK, OK),
    "plain#here": same("redirect", "permanent"),
    "plain#lost": MISSING,
    "to-here#lost": same("redirect", "permanent"),
    "to-lost#here": MISSING,
    "gone#here": same("broken", "http-error"),
}


@pytest.mark.parametrize(("origin", "side"), [(SITE, 0), (OTHER, 1)])
def test_fragments_are_looked_for_as_a_browser_does(origin, side):
    routes = {"p": PAGE, "plain": to("p"), "to-here": to("p#here"), "to-lost": to("p#lost")}
    routes["file.pdf"] = reply(content_type="application/pdf")
    web = Web({f"{origin}/{name}": route for name, route in routes.items()})
    web.serve({"/docs/": page(*(f"{origin}/{name}" for name in FRAGMENTS))})
    found = web.crawl("/docs/").rows("select verdict, reason from links order by line")
    assert dict(zip(FRAGMENTS, found, strict=True)) == {name: case[side] for name, case in FRAGMENTS.items()}


@pytest.mark.parametrize("cookie", [None, "a=1"])
def test_a_fragment_that_only_a_redirect_gives_is_looked_for(cookie):
    routes = {f"/{name}": to(f"{OTHER}/{name}#{name}", Set_Cookie=cookie) for name in ("here", "lost")}
    file = Web({"/": page(*routes), **routes, "*": PAGE}).crawl()
    assert file.findings == {"/here": ("redirect", "permanent"), "/lost#lost": MISSING[1]}


def test_a_fragment_found_late_has_its_page_fetched_again():
    web = Web({"/": page(OTHER + "/", "/a"), "/a": after(1, page(OTHER + "/#lost")), OTHER + "/": PAGE})
    assert web.crawl().findings == {OTHER + "/#lost": MISSING[1]}
    assert web.asked(OTHER + "/") == ["HEAD", "GET"]


def test_a_fragment_left_unchecked_is_ok_but_the_crawl_is_not_complete():
    web = Web({"/": page("#lost")})
    file = web.crawl(fragments=False)
    assert (file.findings, file.complete) == ({}, False)
    assert Web({"/": page("/")}).crawl(fragments=False).complete


def test_pages_get_a_get_and_all_else_a_head_that_a_get_confirms():
    def no_head(seen):
        return reply(405) if seen.method == "HEAD" else image

    images = '<img src="/a.png"><img src="/shy.png"><img src="/gone.png">'
    image = reply(content_type="image/png")
    web = Web({"/": page("/p", extra=images), "/p": page(), "/a.png": image, "/shy.png": no_head})
    assert set(web.crawl().findings) == {"/gone.png"}
    asked = [web.asked(path) for path in ("/", "/p", "/a.png", "/shy.png", "/gone.png")]
    assert asked == [["GET"], ["GET"], ["HEAD"], ["HEAD", "GET"], ["HEAD", "GET"]]
    assert all(seen.headers["accept"].startswith("text/html") for seen in web.seen)


def test_html_with_no_type_is_read_and_text_is_not():
    routes = {"/bare": reply(body=page("/x"), content_type=None), "/a.txt": text(page("/y"))}
    assert Web({"/": page(*routes), **routes}).crawl().pages == {"/", "/bare"}


class Endless(linkdb.Response):
    pieces = 0

    async def read(self):
        self.pieces += 1
        return b"x" * 1000


def test_no_more_of_a_body_is_taken_than_can_be_used():
    film, flood = (Endless(200, [("Content-Type", kind)]) for kind in ("video/mp4", "text/html"))
    file = Web({"/": page("/film", "/flood"), "/film": film, "/flood": flood}).crawl(max_page_size=5000)
    assert (file.findings, file.skips) == ({}, {"/flood": "too-large"})
    assert (film.pieces, flood.pieces) == (0, 6)


@pytest.mark.parametrize("reason", ["truncated", "unreadable"])
def test_a_body_that_fails_leaves_its_page_unread(reason):
    class Failing(linkdb.Response):
        async def read(self):
            raise linkdb.FetchError(reason, "staged")

    file = Web({"/": page("/a#x"), "/a": Failing(200, [("Content-Type", "text/html")])}).crawl()
    assert (file.skips, file.findings) == ({"/a": reason}, {"/a#x": ("unverified", "unchecked-fragment")})


def test_a_problem_is_one_finding_whose_first_page_is_the_shallowest():
    web = Web({"/": page("/z", "/y"), "/y": after(1, page("/a", "/x", "/x#1")), "/z": page("/x")})
    web.serve({"/a": page("/x")})
    found = web.crawl().rows("select url, fragment, times_found, page_count, first_page from findings")
    assert found == [("/x", None, 4, 3, "/y")]


def test_accept_holds_in_the_file_itself():
    web = Web({"/": page("/a", "/b", OTHER + "/c"), "/a": reply(403), OTHER + "/c": reply(999)})
    file = web.crawl(accept=["403", "other.test=challenge"])
    assert (set(file.findings), file.url("/a", "verdict, status"), file.complete) == (
        {"/b"},
        ("ok", 403),
        True,
    )


@pytest.mark.parametrize("detour", ["/error", "/a", "/login"])
def test_a_redirect_to_failure_that_only_head_gets_is_no_fault(detour):
    def only_get(seen):
        return to(OTHER + detour, 302) if seen.method == "HEAD" else page()

    web = Web({"/": page(OTHER + "/a"), OTHER + "/a": only_get, OTHER + "/login": page()})
    assert web.crawl().url(OTHER + "/a") == ("ok", None)


@pytest.mark.parametrize(
    ("pattern", "left"), [("/a#x", {"/a#x1", "/a#y"}), ("*#x*", {"/a#y"}), ("/a", set())]
)
def test_accept_can_pick_fragments(pattern, left):
    web = Web({"/": page("/a#x", "/a#x1", "/a#y"), "/a": page()})
    file = web.crawl(accept=[f"{pattern}=missing-fragment"])
    assert set(file.findings) == left
    assert set(file.column("select href from links where verdict = 'broken'")) == left


def test_a_fragment_cannot_be_excluded():
    with pytest.raises(linkdb.LinkdbError, match="--accept"):
        Web({"/": page()}).crawl(exclude=["#x"])
