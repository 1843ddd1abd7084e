"""Refuses a search for an address that the crawl did not store, where an empty answer would mislead."""

import re
import sqlite3

from linkdb.errors import LinkdbError
from linkdb.patterns import matcher
from linkdb.urls import CODE_SCHEMES, CONTACT_SCHEMES

_SCHEMES = "|".join((*CODE_SCHEMES, *CONTACT_SCHEMES))
_PAST_THE_SCHEME = re.compile(rf"(?:re:)?\W*({_SCHEMES}):.*[\w@]", re.IGNORECASE)
_EMAIL = re.compile(r"[^/]*@(?!\d(?:\.\d)?x\b)[^/]*")  # logo@2x.png is an image


def refuse_unstored(db: sqlite3.Connection, pattern: str, *, keep_contacts: bool) -> None:
    named = _PAST_THE_SCHEME.match(pattern)
    scheme = named[1].lower() if named else None
    if scheme in CODE_SCHEMES:
        raise LinkdbError(
            f"what follows {scheme}: is never stored, even with --keep-contacts: look for {scheme}: alone"
        )
    if not scheme and _EMAIL.fullmatch(pattern) and _may_only_be_mail(db, pattern):
        scheme = "mailto"
    if scheme and not keep_contacts:
        raise LinkdbError(
            f"this crawl did not store the addresses of {scheme}: links: crawl again with --keep-contacts, "
            f"or look for {scheme}: alone"
        )


def _may_only_be_mail(db: sqlite3.Connection, pattern: str) -> bool:
    """Web addresses hold an @ too, as in /@name and /package@1.0."""
    matches = matcher([pattern])
    known = [url for (url,) in db.execute("select url from urls where url = 'mailto:' or instr(url, '@')")]
    return "mailto:" in known and not any(map(matches, known))
