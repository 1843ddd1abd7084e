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
    # Only * is wild, since ? and [ are at home in URLs. fnmatch's expressions never backtrack far.
    match = re.compile(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pattern))).match
    if pattern.startswith("/"):
        return lambda url: match(urls.path(url)) is not None
    return lambda url: match(url) is not None
