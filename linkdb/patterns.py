"""URL patterns: a substring, a glob, a regular expression or a predicate."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from linkdb import urls
from linkdb.errors import LinkdbError

Test = Callable[[str], bool]
Pattern = str | re.Pattern[str] | Test

_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


def matcher(patterns: Iterable[Pattern]) -> Test:
    """Whether a URL matches any of the patterns."""
    tests = [_test(pattern) for pattern in patterns]
    if not tests:
        return lambda url: False
    if len(tests) == 1:
        return tests[0]
    return lambda url: any(test(url) for test in tests)


def split_fragment(pattern: Pattern) -> tuple[Pattern, str]:
    """A pattern for the URL, and a glob for the whole fragment. With no `#`, that takes any or none."""
    if not has_fragment(pattern):
        return pattern, "*"
    for_url, _, fragment = str(pattern).partition("#")
    return for_url or "*", _only_star_wild(fragment) or "?*"


def has_fragment(pattern: Pattern) -> bool:
    return isinstance(pattern, str) and "#" in pattern and not pattern.startswith("re:")


def _only_star_wild(glob: str) -> str:
    """`?` and `[` are at home in URLs."""
    return re.sub(r"[?\[]", r"[\g<0>]", glob)


def as_text(regex: re.Pattern[str]) -> str:
    """The `re:` pattern that matches what a compiled expression does."""
    flags = "".join(letter for flag, letter in _FLAGS.items() if regex.flags & flag)
    return f"re:(?{flags}){regex.pattern}" if flags else f"re:{regex.pattern}"


def _test(pattern: Pattern) -> Test:
    if isinstance(pattern, re.Pattern):
        return lambda url: pattern.search(url) is not None
    if callable(pattern):
        return lambda url: bool(pattern(url))
    test = _text_test(pattern)
    if pattern.isascii() and " " not in pattern:
        return test
    # The address bar shows /café where the URL holds /caf%C3%A9.
    return lambda url: test(url) or test(unquote(url))


def _text_test(pattern: str) -> Test:
    if pattern.startswith("re:"):
        try:
            return _test(re.compile(pattern[3:]))
        except (re.error, OverflowError, RecursionError) as error:
            raise LinkdbError(f"{pattern!r} is not a valid regular expression: {error}") from None
    if "*" not in pattern:
        return lambda url: pattern in url
    # fnmatch's expressions never backtrack far.
    match = re.compile(fnmatch.translate(_only_star_wild(pattern))).match
    if pattern.startswith("/"):
        return lambda url: match(urls.path(url)) is not None
    return lambda url: match(url) is not None
