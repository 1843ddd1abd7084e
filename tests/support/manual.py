"""The sites and files that the manual's examples speak of, and a way to run those examples."""

import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from linkdb.cli import main
from tests.support.web import answer, moved

ROOT = Path(__file__).parents[2]


def _page(title, text="", **links):
    anchors = [f'<a href="{href}">{words.replace("_", " ")}</a>' for words, href in links.items()]
    return "\n".join([f"<!doctype html><title>{title}</title>", f"<h1>{title}</h1><p>{text}", *anchors])


_ABOUT = _page("About us", "We have grown tomatoes since 1998.", Our_prices="/pricing-2023")
_DOCS = _page("Documentation", "Start here.", Install="/docs/install.html", Set_up="/docs/old")
_LIVE = {
    "/": _page("Home", "Welcome.", About="/about", Docs="/docs/", Brochure="/brochure.pdf"),
    "/about": _ABOUT,
    "/pricing-2023": moved("/plans"),
    "/brochure.pdf": answer(body=b"%PDF", content_type="application/pdf"),
    "/docs/": _DOCS,
    "/docs/old": moved("/docs/install.html"),
    "/docs/install.html": _page("Install", "Unpack it."),
    "/sitemap.xml": answer(body="<urlset><url><loc>/</loc></url></urlset>", content_type="text/xml"),
}
_WIKI = {
    "/": _page(
        "Wiki", "Start.", Plans="/plans", Delete="/plans?do=delete&sectok=f3a91c07d2", Leave="/logout"
    ),
    "/plans": _page("Plans", "For next year."),
}
_CANONICAL = '<link rel=canonical href="https://example.com/{}">'
_COOKIE = "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{}\n"
_FILES = {
    "docs/index.md": "# Home\n\nRead [how to set up](Setup.md) first.\n",
    "docs/setup.md": "# Setup\n\nUnpack it.\n",
    "site/index.html": _page("Home", "Read", how_to_set_up="Setup/") + _CANONICAL.format(""),
    "site/setup/index.html": _page("Setup", "Unpack it.") + _CANONICAL.format("setup/"),
    "public/index.html": _page("Home", "Welcome.", About="/company/", Docs="/docs/"),
    "public/company/index.html": _ABOUT.replace("/pricing-2023", "/"),
    "public/docs/index.html": _DOCS.replace("/docs/old", "/docs/install.html"),
    "public/docs/install.html": _LIVE["/docs/install.html"],
    "seo/home.toml": '[[page]]\nurl = "/docs/"\nmeta.title = "Documentation"',
    "lychee.toml": 'exclude = ["^https://www\\\\.linkedin\\\\.com"]\nverbose = "info"\n',
    "cookies.txt": _COOKIE.format("8d1f40c2b7e96a53"),
    "expired.txt": _COOKIE.format("0b6e27a94c1d58f3"),
}


def _wiki(seen):
    signed_in = "8d1f40c2b7e96a53" in seen.headers.get("cookie", "")
    return _WIKI.get(seen.path, answer(404)) if signed_in else answer(401)


class Examples:
    """Sets up the current folder. Loopback servers stand in for the manual's hosts."""

    def __init__(self, serve):
        routes = {"example.com": _LIVE, "staging.example.com": _LIVE, "wiki.example.com": {"*": _wiki}}
        self._origins = {f"https://{host}": serve(routes[host]).origin for host in routes}
        shutil.copytree(ROOT / "examples", "examples")
        for name, text in _FILES.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    def add_earlier_crawls(self):
        for _ in range(2):  # the first becomes the history of the second
            self.run("linkdb crawl https://example.com/")
        for name in ("main.db", "last.db", "production.db", "staging.db"):
            shutil.copy("crawl.db", name)

    def run(self, command):
        """The exit code, and all that it printed on either stream."""
        for shown, real in self._origins.items():
            command = command.replace(shown, real)
        assert not re.search(r"https?://(?!127\.0\.0\.1:)", command), "an example must not leave this machine"
        program, *arguments = shlex.split(command, comments=True)
        if program == "cat":
            return 0, self._as_shown(Path(*arguments).read_text("utf-8-sig"))
        if "--urls" in arguments:
            arguments.append("--allow-private")
        out = io.StringIO()
        with redirect_stdout(out), redirect_stderr(out):
            code = main(arguments)
        return code, self._as_shown(out.getvalue())

    def _as_shown(self, text):
        for shown, real in self._origins.items():
            text = text.replace(real, shown).replace(
                real.removeprefix("http://"), shown.removeprefix("https://")
            )
        return text.replace("\r\n", "\n")
