"""Queries on pages that are not UTF-8, which browsers send in the page's own encoding."""

import re

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_SCHEME = re.compile(r"[\x00- ]*([a-z][a-z0-9+.-]*):", re.I)


def encode_query(href: str, encoding: str) -> str:
    """The href with its query percent-encoded as in the URL Standard's "query state"."""
    if href.isascii() or encoding.lower() in ("utf-8", "utf-16le", "utf-16be", "replacement"):
        return href
    scheme = _SCHEME.match(href)
    if scheme and scheme[1].lower() not in ("http", "https", "ftp", "file"):
        return href
    from urllib.parse import quote

    import webencodings

    codec = webencodings.lookup(encoding).codec_info

    def escape(run: re.Match[str]) -> str:
        # What the encoding lacks goes as a character reference. Its other ASCII bytes stay as they are.
        encoded = codec.encode(run[0], "xmlcharrefreplace")[0]
        pieces = re.split(rb"(&#\d+;)", encoded)
        return "".join(
            quote(p, safe="" if i % 2 else "!$%&()*+,/:;=?@[\\]^`{|}") for i, p in enumerate(pieces)
        )

    address, mark, fragment = href.partition("#")
    path, question, query = address.partition("?")
    return path + question + _NON_ASCII.sub(escape, query) + mark + fragment
