"""Where an address of one crawl is to be found in another, so that staging compares with production.

A root is the prefix that a site's addresses are compared under. It ends in a slash.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Protocol

from linkdb import urls

_ADDRESS_IN_TEXT = re.compile(r"(?:https?:)?//[^\s\"'<>]+|^/\S*$", re.MULTILINE)

# Inside another URL, an address may be written plainly, or percent-escaped once or more.
_ANY_SPELLING = {":": "(?::|%(?:25)*3A)", "/": "(?:/|%(?:25)*2F)", "%": "%(?:25)*"}
_END_OF_SEGMENT = r"(?=$|[/?#&;,+\s]|%(?:25)*(?:2F|3F|23|26|20))"


class Crawled(Protocol):
    """What `between` needs to know of a crawl."""

    @property
    def root(self) -> str | None: ...

    @property
    def targets(self) -> Sequence[str]: ...

    @property
    def landings(self) -> Sequence[str]: ...


class Move:
    """From each root of the old crawl to its counterpart in the new. Other addresses stay as they are."""

    def __init__(self, roots: Mapping[str, str]) -> None:
        self.roots = {old: new for old, new in roots.items() if old != new}
        # Under a root, the path below it is kept. Elsewhere on its origin, the whole path is.
        prefixes = {old[:-1]: new[:-1] for old, new in self.roots.items()}
        for old, new in self.roots.items():
            prefixes.setdefault(urls.origin(old), urls.origin(new))
        self._prefixes = list(prefixes.items())
        spellings = "|".join(f"({_in_any_spelling(old)})" for old in prefixes)
        self._embedded = re.compile(f"(?:{spellings}){_END_OF_SEGMENT}", re.IGNORECASE)

    def url(self, url: str) -> str:
        """The address in the new crawl. An old address inside it, as in `?next=`, moves too."""
        return self.addresses(url)[0]

    def addresses(self, url: str) -> tuple[str, ...]:
        """Each address that `url` may have in the new crawl, the likeliest first.

        A page may name production on both sites, as a canonical URL or a share button does.
        """
        if not self.roots:
            return (url,)
        old, new = next((pair for pair in self._prefixes if _is_under(url, pair[0])), ("", ""))
        start = len(old) or len(urls.origin(url))
        head, rest = new or url[:start], url[start:]
        if old and not rest and not urls.path(head):
            rest = "/"
        return tuple(dict.fromkeys((head + self._move_embedded(rest), head + rest, url)))

    def same_text(self, old: str | None, new: str | None) -> bool:
        """Whether two meta values differ by no more than the move of the addresses in them."""
        if old is None or new is None:
            return old is new
        if _ADDRESS_IN_TEXT.split(old) != _ADDRESS_IN_TEXT.split(new):
            return False
        pairs = zip(_ADDRESS_IN_TEXT.findall(old), _ADDRESS_IN_TEXT.findall(new), strict=True)
        return all(self._same_address(*pair) for pair in pairs)

    def _same_address(self, old: str, new: str) -> bool:
        if old == new:
            return True
        if old.startswith("/") and new.startswith("/"):
            return any(
                urls.resolve(new_root, new) in self.addresses(urls.resolve(old_root, old) or old)
                for old_root, new_root in self.roots.items()
            )
        # `https://example.com` is written with no slash as often as with one.
        return bool({new, new if urls.path(new) else new + "/"} & set(self.addresses(old)))

    def _move_embedded(self, text: str) -> str:
        def moved(found: re.Match[str]) -> str:
            return _spelt_like(found[0], self._prefixes[(found.lastindex or 1) - 1][1])

        return self._embedded.sub(moved, text)


def between(old: Crawled, new: Crawled) -> Move:
    """With one target each, from one root to the other. With more, each origin moves to its counterpart."""
    if old.root and new.root:
        return Move({old.root: new.root})
    old_paths, new_paths = _paths_by_origin(old), _paths_by_origin(new)
    roots = {}
    for old_origin, new_origin in _pair_origins(old_paths, new_paths).items():
        old_folder, old_below = _split_common_folder(old_paths[old_origin])
        new_folder, new_below = _split_common_folder(new_paths[new_origin])
        # `/docs/` and `/blog/` may have become `/pr-7/docs/` and `/pr-7/blog/`.
        if old_below != new_below:
            old_folder = new_folder = "/"
        roots[old_origin + old_folder] = new_origin + new_folder
    return Move(roots)


def _paths_by_origin(crawl: Crawled) -> dict[str, set[str]]:
    """The paths of the targets, under the origins that they led to."""
    paths: dict[str, set[str]] = {}
    for target, landing in zip(crawl.targets, crawl.landings, strict=True):
        paths.setdefault(urls.origin(landing), set()).add(urls.path(target))
    return paths


def _pair_origins(old: Mapping[str, set[str]], new: Mapping[str, set[str]]) -> dict[str, str]:
    """An origin in both crawls stays. Others pair by their paths, then their names, then their order."""

    def likeness(pair: tuple[str, str]) -> tuple[int, int]:
        old_words, new_words = (set(re.split(r"\W+", origin)) for origin in pair)
        return len(old[pair[0]] & new[pair[1]]), len(old_words & new_words)

    pairs = {origin: origin for origin in old if origin in new}
    gone, added = [one for one in old if one not in new], [one for one in new if one not in old]
    for before, after in sorted(product(gone, added), key=likeness, reverse=True):
        if before not in pairs and after not in pairs.values():
            pairs[before] = after
    return pairs


def _split_common_folder(paths: set[str]) -> tuple[str, set[str]]:
    folder = posixpath.commonpath([posixpath.dirname(path) or "/" for path in paths]).rstrip("/") + "/"
    return folder, {path.removeprefix(folder) for path in paths}


def _is_under(url: str, prefix: str) -> bool:
    return url.startswith(prefix) and url[len(prefix) :][:1] in ("", "/", "?", "#")


def _in_any_spelling(prefix: str) -> str:
    """A pattern for the prefix, with or without its scheme."""
    rest = prefix.partition(":")[2]
    return f"(?:https?{_ANY_SPELLING[':']})?" + "".join(_ANY_SPELLING.get(c) or re.escape(c) for c in rest)


def _spelt_like(model: str, prefix: str) -> str:
    """The prefix with a scheme only if `model` has one, and escaped as `model` is."""
    if not model.lower().startswith("http"):
        prefix = prefix.partition(":")[2]
    slash = re.findall(_ANY_SPELLING["/"], model, re.IGNORECASE)[0]
    # Some libraries escape the colon and not the slash, so each follows its own model where there is one.
    colon_like_slash = ":" if slash == "/" else slash[:-2] + ("3a" if slash.islower() else "3A")
    colon = next(iter(re.findall(_ANY_SPELLING[":"], model, re.IGNORECASE)), colon_like_slash)
    escaped = max(slash, colon, key=len)
    percent = "%" if len(escaped) == 1 else escaped[:-2] + "25"
    return prefix.translate({ord("/"): slash, ord(":"): colon, ord("%"): percent})
