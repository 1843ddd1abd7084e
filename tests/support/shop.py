"""Small sites with one of each kind of problem, for tests of the report."""

import io
from pathlib import Path

import linkdb
from tests.support.web import answer, moved, page

HOSTILE = "=1+1 <script>alert(1)</script> \x1b[2J\x08\u202e ##[error]x\n::error::y"


def crawl_shop(serve, **options):
    """Two broken URLs, a missing anchor, a locked page, a redirect and a link that leaves the site."""
    site = serve(
        {
            "/": page("/gone", "/a", "/old", "/locked", "/a#nowhere", "https://elsewhere.invalid/"),
            "/a": page("/gone", "/moved-away").replace("Page", "Page A"),
            "/old": moved("/a"),
            "/moved-away": moved("/lost", 302),
            "/lost": answer(404, content_type="text/plain"),
            "/locked": answer(401),
        }
    )
    return site, linkdb.crawl(site.url, **{"workers": 0, "retries": 0, "external": False, **options})


def crawl_folder(files, **options):
    for name, content in files.items():
        path = Path("dist", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")
    return linkdb.crawl("dist", **{"workers": 0, "external": False, **options})


def crawl_hostile():
    """A folder whose title, link text and fragment try to act on whatever shows them."""
    text = HOSTILE.replace("<", "&lt;")
    links = f'<a href="/gone">{text}</a>\n<a href="/#a,b::%0A">x</a>\n<a href="javascript:alert(1)">run</a>'
    return crawl_folder({"index.html": f"<title>::warning::{text}</title>\n{links}"})


class Screen(io.StringIO):
    """Stands for a terminal. Its width is whatever `os.get_terminal_size` is made to say."""

    def isatty(self):
        return True

    def fileno(self):
        return 1
