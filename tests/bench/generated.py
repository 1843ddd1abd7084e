"""A site of any size, each page a pure function of its number.

A page has 50 links, as on a large catalogue: 15 of shared navigation, 15 relative ones to its neighbours
and 20 scattered over the whole site, which defeat any cache of recent URLs. Eight have a fragment.
"""

import re

from tests.bench.server import Pages

LINKS_A_PAGE = 50
SECTION_SIZE = 1000
NAVIGATION = range(15)
# The step of 1 makes every page reachable.
NEIGHBOURS = [(step, "#details" if step > 5 else "") for step in range(-7, 9) if step]
# Knuth's multiplicative hash, with another multiplier for each link.
SCATTERED = [(2654435761 * (2 * k + 1) ** 3, "#summary" if k < 5 else "") for k in range(20)]
PROSE = "<p>Each part is <em>measured</em>, weighed and packed by hand before it leaves the works.</p>\n" * 12
PATH = re.compile(r"/section-\d+/item-(\d+)\.html")


def generated_site(size: int) -> Pages:
    navigation = "".join(f'<li><a href="{_path(n % size)}">Department {n}</a></li>\n' for n in NAVIGATION)

    def page_at(path: str) -> str | None:
        match = PATH.fullmatch(path)
        number = int(match[1]) if match else 0
        if number >= size or path != _path(number):
            return None
        near = [((number + step) % size, fragment) for step, fragment in NEIGHBOURS]
        far = [(((number + 1) * factor >> 16) % size, fragment) for factor, fragment in SCATTERED]
        neighbours = "".join(
            [f'<li><a href="{_relative(n, number)}{fragment}">Item {n}</a></li>\n' for n, fragment in near]
        )
        related = "".join([f'<li><a href="{_path(n)}{fragment}">Item {n}</a></li>\n' for n, fragment in far])
        return (
            f'<!doctype html>\n<html lang="en">\n<title>Item {number}</title>\n'
            f'<meta name="description" content="All about item {number}">\n'
            f"<nav><ul>\n{navigation}</ul></nav>\n<aside><ul>\n{neighbours}</ul></aside>\n"
            f'<main><h1 id="summary">Item {number}</h1>\n{PROSE}<h2 id="details">Details</h2>\n{PROSE}'
            f'<h2 id="related">Related</h2>\n<ul>\n{related}</ul></main>\n'
        )

    return page_at


def _path(number: int) -> str:
    return f"/section-{number // SECTION_SIZE}/item-{number}.html" if number else "/"


def _relative(number: int, origin: int) -> str:
    same_folder = number and origin and number // SECTION_SIZE == origin // SECTION_SIZE
    return f"item-{number}.html" if same_folder else _path(number)
