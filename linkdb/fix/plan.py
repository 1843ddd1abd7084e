"""Works out, for each faulty link of a crawl, what to write in which bytes of which file."""

import os
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from linkdb import urls
from linkdb.extract import formats
from linkdb.fix import paths, retarget, rewrite, suggestion
from linkdb.fix.edits import CannotEdit, Edit, EditableFile, decoded
from linkdb.fix.site import Site
from linkdb.fix.source_files import SourceFiles
from linkdb.fix.suggest import Suggester
from linkdb.fix.written import Written, base_of, media_type_of
from linkdb.store import repairs
from linkdb.store.repairs import PageLink, Suggestion
from linkdb.transport.sources import STDIN_NAME

_NOT_ONE_PIECE = "the address is not written there as one piece"
_OPENER_BYTES = 16


@dataclass(frozen=True)
class Repair:
    """One faulty address at one place."""

    file: str
    """Or the page's URL, where there is no file."""
    line: int | None
    address: str
    """As it is written."""
    url: str
    """What that leads to, with any fragment."""
    verdict: str
    reason: str
    choices: tuple[str, ...] = ()
    """What may be written in its place, the likeliest first."""
    grounds: str | None = None
    sure: bool = False
    obstacle: str | None = None
    """Why linkdb cannot make the change itself."""
    edits: tuple[Edit, ...] = field(default=(), repr=False)
    """One for each choice, unless there is an obstacle."""

    def choose(self, number: int) -> "Repair":
        """The same repair with just one of its choices, counted from 0."""
        return replace(self, choices=(self.choices[number],), edits=(self.edits[number],))


class Planner:
    def __init__(self, db: sqlite3.Connection, within: str) -> None:
        site = Site(db)
        self._db = db
        self._facts = site.facts
        source = None if site.facts.is_source else site.facts.settings.get("source")
        self._sources = SourceFiles(db, source) if source else None
        self._folders = (source or site.facts.folder or within, within)
        self._checksums = repairs.read_checksums(db)
        # A crawl that is still running has stored no suggestions yet.
        self._suggestions = repairs.read_suggestions(db) or Suggester(db, site, lambda: None).suggestions()
        rows = db.execute("select url, fragment, reason, verdict from findings")
        self._verdicts = {(url, fragment, reason): verdict for url, fragment, reason, verdict in rows}
        self.files: dict[str, EditableFile] = {}

    def plan(self) -> Iterator[Repair]:
        by_file: dict[str, list[PageLink]] = defaultdict(list)
        for link in repairs.faulty_links(self._db):
            if (link.url, link.finding_fragment, link.reason) not in self._verdicts:
                continue  # It was accepted.
            file = link.source_file if self._sources else link.file
            if link.is_listed and link.reason in ("permanent", "temporary"):
                continue  # A list of old addresses is meant to redirect.
            if self._suggestion(link) is None:
                yield self._as_crawled(link)
            elif link.is_listed:
                yield self._as_crawled(link, "linkdb does not edit lists of URLs or redirect rules")
            elif self._sources and file is None:
                yield self._as_crawled(link, "it was not found in the sources")
            elif not (file or self._facts.folder):
                yield self._as_crawled(link, "crawl with --source DIR to edit it")
            elif file is None or file == STDIN_NAME or not (self._sources or self._facts.folder):
                yield self._as_crawled(link, "it is in no page's file")
            else:
                by_file[file].append(link)
        # A file that has a second name through a linked folder is edited once, under its real name.
        aliases = defaultdict(list)
        for name in sorted(by_file, key=lambda name: os.path.realpath(name) != os.path.abspath(name)):
            aliases[name if os.path.islink(name) else os.path.realpath(name)].append(name)
        for names in aliases.values():
            yield from self._in_file(names[0], [link for name in names for link in by_file[name]])

    def _suggestion(self, link: PageLink) -> Suggestion | None:
        if link.reason == "temporary" and link.final_url:
            return Suggestion(link.final_url, suggestion.TEMPORARY_REDIRECT)
        if link.finding_fragment not in (None, link.fragment):
            return None  # The fragment is a redirect's, so no edit to the link's own would help.
        found = self._suggestions.get((link.url, link.finding_fragment))
        if found and found.grounds.startswith(suggestion.PERMANENT_REDIRECT):
            return found if link.reason == "permanent" else None
        return found and self._suggestions.get((link.url, link.fragment), found)

    def _as_crawled(self, link: PageLink, obstacle: str | None = None) -> Repair:
        """With the suggested URLs as they are, and no edits."""
        verdict = self._verdicts[link.url, link.finding_fragment, link.reason]
        file, line = (link.source_file, link.source_line) if link.source_file else (link.file, link.line)
        url = f"{link.url}#{link.fragment}" if link.fragment else link.url
        repair = Repair(
            file or link.page, line, link.href, url, verdict, link.reason or "", obstacle=obstacle
        )
        found = self._suggestion(link)
        if found is None:
            return repair
        made_up = urls.origin(link.page) if urls.site(link.page).endswith(".invalid") else ""
        choices = tuple(target.removeprefix(made_up) for target in (found.url, *found.alternatives))
        return replace(repair, choices=choices, grounds=found.grounds)

    def _in_file(self, name: str, links: Sequence[PageLink]) -> list[Repair]:
        file = EditableFile(name, self._checksums.get(name), self._folders, self._sources is not None)
        try:
            body = file.read()
            written = file.parse(body)
        except CannotEdit as error:
            return [self._as_crawled(link, f"the file is skipped: {error}") for link in links]
        self.files[name] = file
        base = None if self._sources else base_of(name, body)
        planned, proposals = [], defaultdict(list)
        for link, one in self._with_written(links, written):
            if one is None or one.start == one.end:
                planned.append(self._as_crawled(link, _NOT_ONE_PIECE))
            else:
                proposals[one.start].append(self._propose(name, body, base, link, one))
        planned += map(_agreed, proposals.values())
        if file.reads_back(body, written, [repair.edits[0] for repair in planned if repair.edits]):
            return planned
        return [
            repair
            if file.reads_back(body, written, repair.edits[:1])
            else replace(
                repair, sure=False, edits=(), obstacle="the new address would not be read as one there"
            )
            for repair in planned
        ]

    def _with_written(
        self, links: Sequence[PageLink], written: Sequence[Written]
    ) -> Iterator[tuple[PageLink, Written | None]]:
        if self._sources:
            at = {(one.line, one.column): one for one in written}
            yield from ((link, at.get((link.source_line or 0, link.source_column or 0))) for link in links)
            return
        by_href = defaultdict(list)
        for one in {one.start: one for one in written}.values():
            by_href[one.href.strip()].append(one)
        taken = set()
        for link in links:
            # In HTML a link's place is that of its tag, so its address is the next one like it.
            same = by_href[link.href.strip()]
            number = bisect_left(same, (link.line or 0, link.column or 0))
            while (link.page, link.href, number) in taken:
                number += 1
            taken.add((link.page, link.href, number))
            yield link, same[number] if number < len(same) else None

    def _propose(self, name: str, body: bytes, base: str | None, link: PageLink, written: Written) -> Repair:
        found = self._suggestion(link)
        assert found
        raw, is_html = decoded(body[written.start : written.end], body), media_type_of(name) == formats.HTML
        # In a source, `a.md` may be wrong for its extension or for its folder. That depends on the generator.
        is_open = self._sources is not None and found.grounds == suggestion.WRONG_EXTENSION
        edits, sure = [], found.sure and not is_open
        opener = rewrite.opener_of(decoded(body[max(0, written.start - _OPENER_BYTES) : written.start], body))
        for target in (found.url, *found.alternatives):
            if self._sources:
                href, is_clear = retarget.in_source(link, written, target, self._sources) or ("", False)
            else:
                href, is_clear = retarget.in_page(link, written, self._with_index(link, target), base), True
            href, sure = rewrite.harmless(href, written.href, opener), sure and is_clear
            if href and href != written.href:
                text = rewrite.respell(raw, written.href, href, is_html=is_html)
                edits.append(Edit(written.start, written.end, text, href))
        repair = replace(self._as_crawled(link), file=name, line=written.line, address=written.href)
        if not edits:
            return replace(repair, obstacle="it is not clear how the source should name it")
        return replace(repair, choices=tuple(edit.href for edit in edits), sure=sure, edits=tuple(edits))

    def _with_index(self, link: PageLink, target: str) -> str:
        """A folder's page that names index files may be meant to work without a server."""
        (old, _, _), (new, query, fragment) = rewrite.split(link.url), rewrite.split(target)
        index = old.removeprefix(paths.without_index(old))
        is_own = self._facts.folder and not self._facts.is_source and new.startswith(self._facts.root or "")
        keeps_index = is_own and new.endswith("/") and link.reason not in ("permanent", "temporary")
        return new + index + query + fragment if keeps_index else target


def _agreed(proposals: Sequence[Repair]) -> Repair:
    """One address can be a link on several pages. It is sure only if they all want the same."""
    edits = tuple(dict.fromkeys(edit for proposal in proposals for edit in proposal.edits))
    if not edits:
        return proposals[0]
    sure = len(edits) == 1 and all(proposal.sure for proposal in proposals)
    choices = tuple(edit.href for edit in edits)
    return replace(proposals[0], choices=choices, sure=sure, obstacle=None, edits=edits)
