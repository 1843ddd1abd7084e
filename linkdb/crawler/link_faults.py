"""Faults that show in a link's address, with no request. No I/O."""

import re
from functools import lru_cache

from linkdb import urls
from linkdb.client.cookies import is_loopback

__all__ = ["fault_in", "is_loopback"]

_REAL_SCHEMES = frozenset({"http", "https", "shttp", "httpu", "htcp"})
"""Schemes in use that are one letter from http or https."""
_DRIVE = re.compile(r"[A-Za-z]:(?:\\|%5[Cc]|/(?!/))")
"""A Windows path, whose drive letter reads as a scheme."""
_EMAIL_PROTECTION = "/cdn-cgi/l/email-protection"
"""Cloudflare puts this in place of an email address, and its script puts the address back."""


def fault_in(url: str) -> str | None:
    """The reason code for a link that is judged without being requested, if this is one."""
    if url.startswith(urls.WEB):
        return "not-a-resource" if _EMAIL_PROTECTION in url and urls.path(url) == _EMAIL_PROTECTION else None
    scheme = url.partition(":")[0].lower()
    if scheme == "file" or _DRIVE.match(url):
        return "local-address"
    return "misspelt-scheme" if _is_misspelt(scheme) else None


@lru_cache(64)
def _is_misspelt(scheme: str) -> bool:
    from rapidfuzz.distance import OSA

    return scheme not in _REAL_SCHEMES and min(OSA.distance(scheme, real) for real in ("http", "https")) == 1
