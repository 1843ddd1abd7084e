"""The small numbers in `_url`. They are part of the file format, and the SQL spells them out."""

# Bits of `need` and `have`. Both only gain bits, and the frontier is `need & ~have & EVERYTHING`.
STATUS, ANCHORS, PAGE, SHEET = 1, 2, 4, 8
LINKS = PAGE | SHEET
EVERYTHING = STATUS | ANCHORS | LINKS
AS_START = 16
"""With PAGE: a start page, or where one leads, is read wherever on the site it is."""

# Bits of `start`.
TARGET, IN_SITEMAP, IN_FOLDER, IN_BASELINE = 1, 2, 4, 8

# Values of `queue`. What is read for links waits for a round; other checks go at once.
IDLE, WAITING, IN_ROUND, CHECKING = 0, 1, 2, 3

PRIVATE_HOPS = 128
"""Hop n of the chain that URL u keeps to itself has the answer id `-(u * PRIVATE_HOPS + n)`."""
