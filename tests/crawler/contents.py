"""Pages in the form that the crawler's rules receive them."""

from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Facts, Kind

SITE = "https://site.test"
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
