"""The sentence that `why` opens with: the verdict of a URL, or of one of its fragments."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from linkdb.reasons import REASONS, VERDICTS
from linkdb.report.finding import counted
from linkdb.report.running import Record, first_record

_LINK = """
    select verdict, reason from links where url = :url and fragment = :fragment
    order by verdict = 'skipped'
"""
_ANCHOR = """
    select exists (select 1 from anchors where page = :page and name in (:name, :decoded))
        or lower(:name) = 'top' as found
    from pages where url = :page
"""
_CHAIN_START = "select urls.* from hops cross join urls using (url) where hop_url = :url order by url"


class Verdict(NamedTuple):
    name: str
    sentence: str


def explained(verdict: str, reason: str, detail: str | None = None) -> str:
    about = REASONS[reason]
    advice = f"; {about.advice}" if about.advice and verdict != "broken" else ""
    return f"{verdict} ({reason}): {about.meaning}{f' ({detail})' if detail else ''}{advice}"


def of_url(known: Record) -> Verdict:
    """`known` is its row of `urls`. Fragments are not considered."""
    verdict, reason, status = known["verdict"], known["reason"], known["status"]
    answer = _joined(status and f"status {status}", known["hop_count"] and f"at {known['final_url']}")
    detail = _joined(answer, known["detail"])
    if reason == "http-error" and known["from_folder"]:
        return Verdict(
            verdict, f"{verdict} ({reason}): {known['detail'] or 'there is no such file'} ({answer})"
        )
    if reason:
        return Verdict(verdict, explained(verdict, reason, detail))
    if status and status < 300 and not known["detail"]:
        return Verdict(verdict, f"ok: it answered ({_joined(detail, known['content_type'])})")
    return Verdict(verdict, f"ok: --accept forgives it ({detail or 'no status'})")


def of_hop(db: sqlite3.Connection, url: str, *, in_folder: bool) -> Verdict:
    """A URL that nothing links to has no verdict but that of a redirect chain which passes it."""
    start = first_record(db, _CHAIN_START, url=url)
    assert start, "a URL that was seen is linked, or is on a chain"
    name, sentence = of_url({**start, "from_folder": in_folder and start["is_internal"]})
    return Verdict(name, f"reached only by a redirect from {start['url']}, which is {sentence}")


def of_fragment(db: sqlite3.Connection, own: Verdict, url: str, page: str, fragment: str) -> Verdict:
    """`own` is the verdict of the URL, and `page` is where the URL leads."""
    if own.name not in ("ok", "redirect"):
        return own
    if link := first_record(db, _LINK, url=url, fragment=fragment):
        if link["verdict"] == own.name or not link["reason"]:
            return own
        return Verdict(link["verdict"], explained(link["verdict"], link["reason"]))
    anchor = first_record(db, _ANCHOR, page=page, name=fragment, decoded=unquote(fragment))
    if anchor and not anchor["found"]:
        return Verdict("broken", "broken: no link has this fragment, and the page has no such anchor")
    return Verdict(
        own.name,
        f"{own.sentence}; no link has this fragment" + ", and the page has that anchor" * bool(anchor),
    )


def with_fragments(own: Verdict, findings: Sequence[Record]) -> Verdict:
    """A page that answers is not simply ok if links to its fragments are at fault."""
    if not findings or own.name not in ("ok", "redirect"):
        return own
    worst = min((finding["verdict"] for finding in findings), key=VERDICTS.index)
    number = sum(finding["times_found"] for finding in findings if finding["verdict"] == worst)
    links = f"{counted(number, 'link')} to its fragments {'is' if number == 1 else 'are'} {worst}"
    return Verdict(worst, f"{links}; the page itself is {own.sentence}")


def _joined(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)
