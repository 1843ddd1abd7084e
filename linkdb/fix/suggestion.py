"""The grounds for a suggestion, in the words that reports show."""

from collections.abc import Sequence

from linkdb.store.repairs import Suggestion

PERMANENT_REDIRECT = "permanent redirect"
TEMPORARY_REDIRECT = "temporary redirect"
LETTER_CASE = "letter case"
TRAILING_SLASH = "trailing slash"
INDEX_FILE = "index file"
MISSING_BASE_PATH = "missing base path"
MISSING_EXTENSION = "missing extension"
WRONG_EXTENSION = "wrong extension"
PAGE_MOVED = "page moved"
FILE_MOVED = "file moved"
LINKING_PAGE_MOVED = "linking page moved"
ANCHOR_MOVED = "anchor moved"
SAME_PATH = "same path on this site"
SAME_NAME = "same file name"
NEAR_SPELLING = "near spelling"

SAME_ADDRESS = (LETTER_CASE, TRAILING_SLASH, INDEX_FILE)
FROM_EARLIER_CRAWL = (PAGE_MOVED, FILE_MOVED, LINKING_PAGE_MOVED, ANCHOR_MOVED)
_MAX_CANDIDATES = 5


def choose(candidates: Sequence[str], grounds: str, *, sure: bool = False) -> Suggestion | None:
    """The first candidate, with the next few as alternatives. A choice among several is never sure."""
    if not candidates:
        return None
    return Suggestion(
        candidates[0], grounds, sure and len(candidates) == 1, (*candidates[1:_MAX_CANDIDATES],)
    )
