import random

import pytest
import trio

from linkdb.crawler.soft404 import Landing, Soft404s
from tests.crawler.contents import SITE, content

MENU = "Home Products Prices Support About us Careers Press Imprint Privacy Terms of use"
TITLES = [f"{a} {b} {c}" for a in ("why", "how", "when") for b in "bcdefgh" for c in ("sing", "run", "fly")]


class Host:
    """`answer` takes a path, and gives a status, a page, or the path to redirect to."""

    def __init__(self, answer, front="/"):
        self.answer, self.asked = answer, []
        self.rules = Soft404s(self.fetch, lambda url: [SITE + front])

    async def fetch(self, url):
        self.asked.append(url.removeprefix(SITE))
        await trio.lowlevel.checkpoint()
        hops = [url]
        while isinstance(answer := self.answer(hops[-1].removeprefix(SITE)), str):
            hops.append(SITE + answer)
        return Landing(hops, answer, None) if isinstance(answer, int) else Landing(hops, 200, answer)

    async def is_missing(self, path, page=None):
        return await self.rules.check_page(SITE + path, page or self.answer(path)) is not None

    async def is_sent_away(self, path, to, internal=True):
        return await self.rules.check_redirect(SITE + path, SITE + to, internal=internal) is not None


async def test_an_honest_host_costs_one_probe_in_the_target_s_folder():
    host = Host(lambda path: 404, front="/docs/intro.html")
    async with trio.open_nursery() as nursery:
        for n in range(5):
            nursery.start_soon(host.rules.wants_text, f"{SITE}/{n}")
    assert not await host.rules.wants_text(SITE + "/a")
    assert not await host.is_missing("/a", content("Not found"))
    assert not await host.is_sent_away("/old", "/")
    assert host.asked == ["/docs/linkdb-no-such-page"]


@pytest.mark.parametrize(
    "message",
    [
        lambda path: "Sorry, we could not find that page",
        lambda path: f"{path} gibt es nicht. Anfrage {random.Random(path).getrandbits(64):x}",
        lambda path: f"{path}が見つかりません",
        lambda path: f"Nothing at {path}. Try " + " ".join(random.Random(path).sample(TITLES, 3)),
        lambda path: "",
    ],
)
async def test_a_not_found_page_is_told_from_short_real_pages(message):
    host = Host(lambda path: content(f"{MENU} {message(path)} {MENU}", "/"))
    for path in ["/gone", "/old/page.html?x=1", "/about-us"]:
        assert await host.is_missing(path)
    assert not await host.is_missing("/contact", content(f"{MENU} Write to us {MENU}", "/"))
    assert not await host.is_missing("/photo", content(f"{MENU} {MENU}", "/", img=["/a.jpg"]))
    assert not await host.is_missing("/table", content(f"{MENU} {'12 ' * 99}{MENU}", "/"))
    assert len(host.asked) <= 3


async def test_the_front_page_and_its_aliases_are_no_soft_404s():
    host = Host(lambda path: content(f"Welcome {MENU}", "/a"))
    assert await host.is_missing("/lost")
    for alias in ["/", "/index.html", "/home", "/en/", "/?utm_source=a"]:
        assert not await host.is_missing(alias)


async def test_a_missing_page_may_have_the_front_page_s_path():
    host = Host(lambda path: content("Welcome" if path == "/" else "No such post"))
    assert await host.is_missing("/?p=999")


@pytest.mark.parametrize(
    "answer",
    [
        lambda path: content("", shell=True),
        lambda path: content("Skip to content", "/", script=["/app.js"]),
        lambda path: content("Password", sign_in_form=True),
        lambda path: content("Checking your browser", wall="a bot check"),
        lambda path: content(" ".join(random.Random(path).choices(TITLES, k=30))),
    ],
)
async def test_shells_gates_and_generated_pages_are_no_soft_404s(answer):
    assert not await Host(answer).is_missing("/a/b")


@pytest.mark.parametrize("internal", [True, False])
async def test_a_host_that_sends_everything_home(internal):
    host = Host(lambda path: {"/": "/en/", "/en/": content("Welcome")}.get(path, "/"))
    assert not await host.is_sent_away("/moved", "/new", internal)
    assert len(host.asked) == internal
    assert await host.is_sent_away("/lost", "/", internal)
    for path, to in [("/", "/en/"), ("/index.html", "/"), ("/logout", "/"), ("/login", "/")]:
        assert not await host.is_sent_away(path, to, internal)


async def test_a_redirect_to_an_error_page_that_names_the_address():
    host = Host(lambda path: content("Oops") if path.startswith("/error") else f"/error?from={path}")
    assert await host.is_sent_away("/lost", "/error?from=/lost")
    assert not await host.is_sent_away("/old", "/")


async def test_a_redirect_to_sign_in_is_no_soft_404():
    host = Host(lambda path: content("Hello") if path == "/login" else "/login")
    assert not await host.is_sent_away("/private", "/login")
