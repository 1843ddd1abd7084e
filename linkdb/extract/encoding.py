"""The encoding rule that style sheets, XHTML and sitemaps share."""

import re

import webencodings

XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")


def declared_encoding(start: bytes, declaration: re.Pattern[bytes]) -> webencodings.Encoding:
    """The encoding that a file names in its first bytes, or UTF-8."""
    found = declaration.match(start, 0, 1024)
    declared = webencodings.lookup(found[1].decode("latin-1")) if found else None
    # A declaration that could be read as ASCII cannot be right about UTF-16.
    return declared if declared and not declared.name.startswith("utf-16") else webencodings.UTF8


def decode(body: bytes, charset: str | None, declaration: re.Pattern[bytes]) -> tuple[str, str]:
    """The text and its encoding: by the BOM, then the header, then the file's own declaration."""
    given = webencodings.lookup(charset) if charset and charset.isascii() else None
    text, encoding = webencodings.decode(body, given or declared_encoding(body, declaration))
    return text, encoding.name.upper() if encoding.name.startswith("utf") else encoding.name
