"""Every place of the report, as the compact data that html.js draws from.

    a problem   [rank, known, verdict, reason, address, *lines of its description]
    a page      [url, title, file to edit, built file]
    a place     [index of its problem, index of its page, line, text, address]

Each string is held once, and is otherwise its index in `strings`. The index 0 is the empty string.
"""

import json
from collections.abc import Iterable

from linkdb.report import describe, escape
from linkdb.report.display import Display, readable
from linkdb.report.finding import NOWHERE, Finding, Occurrence

MAX_PROBLEMS = 200_000
MAX_PLACES = 1_000_000
"""With more than these, a browser takes many seconds to open the file."""


class ReportData:
    def __init__(self, occurrences: Iterable[Occurrence], display: Display) -> None:
        self.places_left_out = 0
        self._display = display
        self._strings: dict[str | None, int] = {None: 0}
        self._problems: dict[object, int] = {}
        self._problem_rows: list[list[int]] = []
        self._pages: dict[tuple[int, ...], int] = {}
        self._places: list[tuple[int, ...]] = []
        for occurrence in occurrences:
            if occurrence.rank > MAX_PROBLEMS or len(self._places) >= MAX_PLACES:
                self.places_left_out += 1
            else:
                self._add(occurrence)

    def as_json(self) -> str:
        """Safe inside a script element, as it has no `<`."""
        strings = [escape.plain(self._display.text(text or "")) for text in self._strings]
        data = {
            "strings": list(map(readable, strings)),
            "problems": self._problem_rows,
            "pages": list(self._pages),
            "places": self._places,
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")

    def _add(self, occurrence: Occurrence) -> None:
        finding, place = occurrence.finding, occurrence.place or NOWHERE
        address = 0 if finding.is_check else self._index(occurrence.address)
        title = occurrence.title if occurrence.place else describe.listing(finding)[0]
        page = tuple(map(self._index, (place.page, title, place.file_to_edit, place.file)))
        line, text = place.line_to_edit or 0, self._index(place.text)
        page_number = self._pages.setdefault(page, len(self._pages))
        self._places.append((self._problem(finding, occurrence.rank), page_number, line, text, address))

    def _problem(self, finding: Finding, rank: int) -> int:
        """A failed check is one problem, however many pages fail it."""
        key = finding.problem if finding.is_check else rank
        if key not in self._problems:
            self._problems[key] = len(self._problems)
            lines = describe.causes(self._display.finding(finding))
            if finding.times_found:
                lines += describe.listing(finding)
            words = [finding.verdict, finding.reason, None if finding.is_check else finding.address, *lines]
            self._problem_rows.append([rank, int(finding.known), *map(self._index, words)])
        return self._problems[key]

    def _index(self, text: str | None) -> int:
        return self._strings.setdefault(text or None, len(self._strings))
