"""The flags of `_url`. Their numbers are part of the file format."""

from enum import IntFlag


class Need(IntFlag):
    """What links ask of a URL. The frontier is the URLs with a need that they do not yet have."""

    NOTHING = 0
    STATUS = 1
    ANCHORS = 2
    PAGE = 4
    """Its links, if it is a page in scope."""
    SHEET = 8
    """Its links, if it is a style sheet of the site."""
    START = 16
    """With PAGE: a start page, or where one leads, is read wherever on the site it is."""
    FILE = 32
    """That it is not an HTML page."""


EVERYTHING = Need(63)


class Start(IntFlag):
    """Why a URL is checked even if nothing links to it."""

    NO = 0
    TARGET = 1
    SITEMAP = 2
    FOLDER = 4
    BASELINE = 8


PRIVATE_HOPS = 128
"""Hop n of the chain that URL u keeps to itself has the answer id `-(u * PRIVATE_HOPS + n)`."""
