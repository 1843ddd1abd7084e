"""Pages for the rules that go by content: as the rules receive them, and as HTML."""

import random

from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Facts, Kind
from tests.support.memory import SITE

WORDS = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "lmnrt"]
KINDS = {"a": Kind("a", "href", "page"), "img": Kind("img", "src", "resource")}
KINDS["script"] = Kind("script", "src", "resource")


def content(text, *links, title="Site", nofollow=False, img=(), script=(), **fields):
    rows = [
        LinkRows(KINDS[tag], [SITE + path for path in paths], list(paths), [], [], [])
        for tag, paths in {"a": links, "img": img, "script": script}.items()
        if paths
    ]
    facts = Facts(content_hash=text, nofollow=nofollow)
    return Content("page", len(text), links=rows, title=title, facts=facts, text=text, **fields)


def article(title, *hrefs, head="", body=""):
    """HTML with words of its own, in a layout that every page shares."""
    words = " ".join(random.Random(title).choices(WORDS, k=40))
    links = "\n".join(f'<a href="{href}">more</a>' for href in hrefs)
    return f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1><p>{words}</p>{body}\n{links}"


def path_of(seen):
    return seen.url.removeprefix(SITE)


def pages(answer):
    """A route from a function of the path and query."""
    return lambda seen: answer(path_of(seen))


def problems(file):
    """The findings, less the redirects that work."""
    return {url: finding for url, finding in file.findings.items() if finding[0] != "redirect"}
