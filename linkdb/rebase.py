"""Where an address of one crawl is to be found in another, so that staging compares with production."""

import re
from dataclasses import dataclass

from linkdb import urls

_URL_IN_TEXT = re.compile(r"https?://[^\s\"'<>]+|^/\S*$", re.MULTILINE)


@dataclass(frozen=True)
class Move:
    """From the root of the old crawl to that of the new. Unless both have one, nothing moves.

    A page may also name the other site outright, as a canonical URL does. So an old address
    matches a new one that equals it either moved or as it stands.
    """

    old: str | None
    new: str | None

    def url(self, url: str) -> str:
        """Under the root, the path below it is kept; elsewhere on the root's origin, the whole path."""
        if not self.old or not self.new or self.old == self.new:
            return url
        if url.startswith(self.old):
            return self.new + url[len(self.old) :]
        if url + "/" == self.old:
            return self.new if urls.path(self.new) == "/" else self.new[:-1]
        origin = urls.origin(self.old)
        return urls.origin(self.new) + url[len(origin) :] if url.startswith(origin + "/") else url

    def same_text(self, old: str | None, new: str | None) -> bool:
        """Whether two meta values differ by no more than the move of the addresses in them."""
        if old is None or new is None:
            return old is new
        if _URL_IN_TEXT.split(old) != _URL_IN_TEXT.split(new):
            return False
        pairs = zip(_URL_IN_TEXT.findall(old), _URL_IN_TEXT.findall(new), strict=True)
        return all(self._same_address(*pair) for pair in pairs)

    def _same_address(self, old: str, new: str) -> bool:
        if old == new:
            return True
        if old.startswith("/") and new.startswith("/"):
            old, new = urls.origin(self.old or "") + old, urls.origin(self.new or "") + new
        # `https://example.com` is written with no slash as often as with one.
        return self.url(old) in (new, new + "/") if urls.path(new) == "" else self.url(old) == new
