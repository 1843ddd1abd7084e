"""--render, through the public API and a real Chromium."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

import linkdb
from linkdb.errors import LinkdbError
from tests.support.web import answer, moved, page

needs_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") and find_spec("playwright")),
    reason="needs chromium on PATH, and playwright",
)
needs_proc = pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="finds processes in /proc")

_LINK = """const link = (href, parent = document.body) =>
    parent.append(Object.assign(document.createElement("a"), {href, text: "café"}));"""


def app(script, markup=""):
    return f"<!doctype html><body>{markup}<script>{_LINK}{script}</script>"


def script(source, **headers):
    return answer(body=source, content_type="text/javascript", **headers)


def rows(crawl, sql):
    return [tuple(row.values()) for row in crawl.query(sql)]


def hrefs(crawl, url):
    return {href for (href,) in rows(crawl, f"select href from links where page = '{url}'")}


@needs_chromium
def test_links_are_those_of_the_settled_page(serve):
    scripts = {
        "late": "setTimeout(() => fetch('/slow').then(r => r.text()).then(link), 400)",
        "shadow": "link('/made', document.body.attachShadow({mode: 'closed'}))",
        "restless": "setInterval(() => { fetch('/poll?' + Math.random()); "
        "document.body.id = Math.random() }, 20); link('/made')",
        "pushy": "alert(1); confirm(1); open('/popup'); link('/made');"
        "Object.assign(document.createElement('a'), {href: 'data:,', download: 'a'}).click()",
    }  # fmt: skip
    site = serve({f"/{name}": app(source) for name, source in scripts.items()})
    site.routes |= {
        "/": page(*scripts, "leaves", "routed", "latin", "typeless", "image", "/x.xhtml"),
        "/slow": lambda _: time.sleep(0.4) or "/made",
        "/leaves": app("location = '/made'", "") + "<a href='/after'>a</a>",
        "/routed": app("history.replaceState(0, '', '/deep/er'); link('near')"),
        "/latin": answer(body=app("link('/made')").encode("cp1252"), content_type="text/html;charset=l1"),
        "/typeless": answer(body=app("link('/made')"), content_type=None),
        "/image": "<img src='/lost.png' onerror='src = `/spare.png`'>",
        "/x.xhtml": answer(
            body=f'<html xmlns="http://www.w3.org/1999/xhtml"><body><br/><script><![CDATA[{_LINK}link("/made")]]></script></body></html>',
            content_type="application/xhtml+xml",
        ),
        "/made": page(),
    }  # fmt: skip
    crawl = linkdb.crawl(site.url, render=True, concurrency=1)
    for name in ("late", "shadow", "restless", "latin", "typeless", "x.xhtml"):
        assert hrefs(crawl, site.url + name) == {"/made"}, name
    assert "/made" in hrefs(crawl, site.url + "pushy")
    assert hrefs(crawl, site.url + "leaves") == {site.url + "made", "/after"}
    assert hrefs(crawl, site.url + "image") == {"/lost.png"}
    assert rows(crawl, "select url from links where href = 'near'") == [(site.url + "deep/near",)]
    assert rows(crawl, "select text, line from links where page like '%/latin'") == [("café", None)]
    assert rows(crawl, "select line from links where href = 'late'") == [(2,)]  # that page has no script
    assert site.asked("/popup") == []
    assert site.asked("/late") == site.asked("/made") == ["GET"]


@needs_chromium
def test_a_pages_requests_obey_the_crawls_rules(serve):
    private, cdn = serve({"*": page()}), serve()
    cdn.routes["/lib.js"] = script("link('/from-cdn')")
    site = serve(
        {
            "/robots.txt": answer(body="User-agent: *\nDisallow: /robots-say-no", content_type="text/plain"),
            "/": page("a", "b"),
            "/moved.js": moved(cdn.url + "lib.js"),
            "/to-private": moved(private.url),
            "/to-excluded": moved("/excluded"),
            "*": page(),
        }
    )
    site.routes["/a"] = site.routes["/b"] = app(
        f"""
        const paths = ['/api', '/excluded', '/robots-say-no', '/logout', '/to-private', '/to-excluded'];
        for (const url of [...paths, '{private.url}'])
            fetch(url, {{mode: 'no-cors', headers: {{accept: 'a/b'}}}}).catch(() => {{}});
        fetch('/write', {{method: 'POST'}}).catch(() => {{}});
        navigator.sendBeacon('/write');
        """,
        "<script src='/moved.js' defer></script>",
    )  # fmt: skip
    # As the destination of a --remap the second server may be asked, but gets no secrets.
    crawl = linkdb.crawl(
        site.url,
        render=True,
        header=["X-Key: secret"],
        exclude=["/excluded"],
        remap=[f"https://cdn.invalid/={cdn.url}"],
    )
    assert "/from-cdn" in hrefs(crawl, site.url + "a") & hrefs(crawl, site.url + "b")
    assert private.seen == []
    assert any("did not get all" in note for note in crawl.notes)
    assert not {"/excluded", "/robots-say-no", "/logout", "/write"} & {seen.path for seen in site.seen}
    assert set(site.asked("/to-private")) == set(site.asked("/to-excluded")) == {"GET"}
    assert {seen.headers["accept"] for seen in site.seen if seen.path == "/api"} == {"a/b"}
    assert all(seen.headers["x-key"] == "secret" for seen in site.seen)
    assert not any("x-key" in seen.headers for seen in cdn.seen)
    assert cdn.asked("/lib.js").count("GET") == 1


@needs_chromium
def test_the_browser_has_no_network_of_its_own(serve):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        there = f"127.0.0.1:{tcp.getsockname()[1]}"
        source = f"""
            new WebSocket('ws://{there}/');
            new EventSource('http://{there}/');
            new Worker(URL.createObjectURL(new Blob([`fetch('http://{there}/'); new WebSocket('ws://{there}/')`])));
            const Peer = window.RTCPeerConnection ?? frames[0].RTCPeerConnection;
            if (Peer) {{
                const peer = new Peer({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}});
                peer.createDataChannel('a');
                peer.setLocalDescription();
            }}
            setTimeout(link, 500, '/ran');
        """  # fmt: skip
        hints = "".join(f"<link rel={rel} href='http://{there}/'>" for rel in ("preconnect", "prefetch"))
        site = serve({"/": app(source, f"{hints}<iframe src='http://{there}/'></iframe>")})
        assert "/ran" in hrefs(linkdb.crawl(site.url, render=True), site.url)
        for listener, take in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


@needs_chromium
def test_cookies_and_storage_last_for_one_page(serve):
    source = "link('/saw?' + document.cookie + localStorage.length); localStorage.a = 1; fetch('/api')"
    first = answer(body=app(source, "<a href=/next>n</a>"), Set_Cookie="a=1")
    site = serve({"/": page("/first"), "/first": first, "/next": app(source)})
    crawl = linkdb.crawl(site.url, render=True)
    assert "/saw?a=10" in hrefs(crawl, site.url + "first")
    assert hrefs(crawl, site.url + "next") == {"/saw?0"}
    assert [seen.headers.get("cookie") for seen in site.seen if seen.path == "/api"] == ["a=1", None]


@needs_chromium
def test_a_page_that_cannot_be_rendered_is_never_called_clean(serve):
    release = threading.Event()
    site = serve(
        {
            "/": page("spins", "huge", "starved", "short", "stuck"),
            "/spins": app("for (;;);"),
            "/huge": app("document.body.append('x'.repeat(20000))"),
            "/starved": "<p>Loading</p><script src='https://cdn.invalid/app.js?key=1'></script>",
            "/short": app("document.body.append('Hello')"),
            "/stuck": app("link('/'); fetch('/never')"),
            "/never": lambda _: release.wait() and None,
        }
    )
    try:
        crawl = linkdb.crawl(site.url, render=True, timeout=3, max_page_size=10_000, external=False)
    finally:
        release.set()
    assert rows(crawl, "select url, reason from skips where stage = 'read' order by 1") == [
        (site.url + "huge", "too-large"),
        (site.url + "spins", "unreadable"),
    ]
    assert rows(crawl, "select url from pages where needs_scripts") == [(site.url + "starved",)]
    assert hrefs(crawl, site.url + "stuck") == {"/"}
    notes = "\n".join(crawl.notes)
    assert (
        "starved stayed empty in the browser: it did not get https://cdn.invalid/app.js (external)" in notes
    )
    assert "stuck may lack links" in notes
    assert not crawl.totals.complete


@needs_chromium
def test_waiting_for_a_hosts_delay_is_not_held_against_a_page(serve):
    chain = "(async () => { for (const n of [1, 2, 3, 4]) await fetch('/' + n); link('/') })()"
    site = serve({"/": app(chain), "*": page()})
    assert hrefs(linkdb.crawl(site.url, render=True, timeout=2, delay=0.7), site.url) == {"/"}


@needs_chromium
def test_a_folder_is_rendered_with_workers_too():
    Path("dist").mkdir()
    Path("dist/index.html").write_text("<body><script type=module src=/app.js></script>")
    Path("dist/app.js").write_text(_LINK + "document.body.id = 'here'; link('#here'); link('/gone')")
    crawl = linkdb.crawl("dist", render=True, workers=1)
    assert rows(crawl, "select href, verdict from links where tag = 'a' order by 1") == [
        ("#here", "ok"),
        ("/gone", "broken"),
    ]


@needs_chromium
def test_a_site_page_wanted_only_for_its_anchors_is_rendered(serve):
    site = serve(
        {
            "/docs/": page("/app#made", "/app#not"),
            "/app": app("document.body.append(document.body.id = 'made')"),
        }
    )
    crawl = linkdb.crawl(site.url + "docs/", render=True)
    assert rows(crawl, "select fragment, verdict from links order by 1") == [
        ("made", "ok"),
        ("not", "broken"),
    ]


class Running:
    """A crawl in a process of its own, held up by a page's request."""

    def __init__(self, serve):
        self.reached, self.release = threading.Event(), threading.Event()
        self.site = serve({"/": app("fetch('/wait').then(() => link('/'))"), "/wait": self._wait})
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"import linkdb; linkdb.crawl({self.site.url!r}, render=True)"],
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert self.reached.wait(60)

    def _wait(self, _):
        self.reached.set()
        self.release.wait()
        return page()

    def descendants(self):
        """The command line of each, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
                found[int(folder.name)] = parent, (folder / "cmdline").read_bytes()
            except OSError:
                continue
        family = {self.process.pid: b""}
        while more := {
            pid: line for pid, (parent, line) in found.items() if parent in family and pid not in family
        }:
            family |= more
        return family


@pytest.fixture
def running(serve):
    crawl = Running(serve)
    yield crawl
    crawl.release.set()
    crawl.process.kill()
    crawl.process.wait()


def is_alive(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


@needs_chromium
@needs_proc
@pytest.mark.parametrize("which", [b"--remote-debugging-pipe", b"--type=renderer"])
def test_a_crashed_browser_or_tab_is_replaced(running, which):
    victims = [pid for pid, line in running.descendants().items() if which in line]
    assert victims
    for pid in victims:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    running.release.set()
    assert running.process.wait(60) == 0
    assert hrefs(linkdb.open("crawl.db"), running.site.url) == {"/"}


@needs_chromium
@needs_proc
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_a_stopped_crawl(running, how):
    family = running.descendants()
    profile = re.search(rb"--user-data-dir=([^\0 ]+)", b" ".join(family.values()))[1]
    os.killpg(running.process.pid, how)
    running.process.wait(60)
    for _ in range(300):
        if not any(map(is_alive, family)):
            break
        time.sleep(0.1)
    assert not any(map(is_alive, family))
    assert not os.path.exists(os.path.dirname(profile))


@pytest.mark.skipif(not find_spec("playwright"), reason="needs playwright")
@pytest.mark.parametrize(
    ("options", "message"), [({}, "install Chromium"), ({"browser": shutil.which("false")}, "cannot start")]
)
def test_without_a_browser_nothing_is_asked_or_written(serve, monkeypatch, options, message):
    site = serve({"/": page()})
    monkeypatch.setattr("linkdb.browser.process._PROGRAMS", ["no-such-chromium"])
    with pytest.raises(LinkdbError, match=message) as error:
        linkdb.crawl(site.url, render=True, **options)
    assert "\n" not in str(error.value)
    assert site.seen == os.listdir() == []


def test_without_the_extra_the_error_says_how_to_install_it(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(LinkdbError, match=r"pip install '\.\[render\]'"):
        linkdb.crawl(serve().url, render=True)
    assert os.listdir() == []
