"""What a page says about itself, less what should not travel in a shared file."""

import re
from collections.abc import Iterator
from functools import lru_cache

from linkdb.extract.attributes import SPACE
from linkdb.extract.tree import Tree

_SECRET = re.compile(r"csrf|xsrf|token|nonce|forgery|secret|passw|hmac|jwt|session|api[-_:.]?key")
_CONTACT = re.compile(r"e-?mail|reply-?_?to|phone(?:[-_]?number)?$|fax(?:[-_]?number)?$")
_PERSON = re.compile(r"author|contact|creator|owner|publisher|designer|webmaster|copyright|made|user")
_ADDRESS = re.compile(r"[^\s@/]@[\w-]+\.\w")
_ONLY_ADDRESS = re.compile(r"\s*(?:(?:mailto|tel|sms):\S+|[^\s@/]+@[\w.-]+\.[a-z]+)\s*", re.I)
_SPACES = re.compile(f"[{SPACE}]+")


def read_title(tree: Tree) -> str | None:
    for title in tree.find_all("title"):
        if not title.closest("svg"):
            return _SPACES.sub(" ", title.text).strip(" ")
    return None


def read_base(tree: Tree) -> str | None:
    for base in tree.find_all("base"):
        if (href := base.attr("href")) is not None and not base.closest("svg"):
            return href
    return None


def read_meta(tree: Tree, keep_contacts: bool) -> Iterator[tuple[str, str]]:
    """The canonical URL as written, and the meta tags."""
    for element in tree.select("link[rel~=canonical i][href]"):
        yield "canonical", element.attr("href") or ""
    for element, names, content, _ in tree.meta_tags:
        if element not in tree.inert:
            for name in names:
                if _is_stored(name, keep_contacts) and (keep_contacts or not _is_address(name, content)):
                    yield name, content


@lru_cache(256)
def _is_stored(name: str, keep_contacts: bool) -> bool:
    # `title` and `canonical` already mean the elements of those names.
    if name in ("title", "canonical") or _SECRET.search(name):
        return False
    return keep_contacts or not _CONTACT.search(name)


def _is_address(name: str, value: str) -> bool:
    # `logo@2x.png` has the shape of an address.
    if ("@" not in value and ":" not in value) or "image" in name:
        return False
    return bool(_ONLY_ADDRESS.fullmatch(value) or (_PERSON.search(name) and _ADDRESS.search(value)))
