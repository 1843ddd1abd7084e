"""The overview of a crawl. Its outcome, notes and worst problems are those of the report."""

import asyncio
import sqlite3
from itertools import islice
from typing import Any

from linkdb.report import summary
from linkdb.report.audit import Check, run_checks
from linkdb.report.canned import canned, sql
from linkdb.report.checks import failed_checks
from linkdb.report.judged import JudgedCrawl
from linkdb.settings.options import Settings
from linkdb.web.database import crawl_named
from linkdb.web.names import NAMES
from linkdb.web.snapshots import Snapshot
from linkdb.web.templating import render

_ROWS_SHOWN = 10
_MAX_LINKS_AUDITED_AT_ONCE = 100_000
"""A larger crawl's audit takes seconds, so the browser fetches it after the rest of the page."""


async def overview(datasette: Any, request: Any) -> Any:
    crawl = crawl_named(datasette, request.args.get("crawl"))
    snapshot = await crawl.snapshot()
    context = await asyncio.to_thread(snapshot.cached, _read_report)
    checks = None
    if context["totals"].links <= _MAX_LINKS_AUDITED_AT_ONCE:
        checks = await asyncio.to_thread(snapshot.cached, _read_audit)
    lists = {"checks": checks, "queries": canned(), "names": NAMES}
    return await render(
        datasette, request, "overview", crawl=crawl.name, snapshot=snapshot, **context, **lists
    )


async def audit(datasette: Any, request: Any) -> Any:
    crawl = crawl_named(datasette, request.args.get("crawl"))
    checks = await asyncio.to_thread((await crawl.snapshot()).cached, _read_audit)
    return await render(datasette, request, "audit", crawl=crawl.name, checks=checks)


def _read_report(snapshot: Snapshot) -> dict[str, Any]:
    with JudgedCrawl(snapshot.file, Settings(), copy=snapshot.path) as crawl:
        links = (finding for finding in crawl.findings() if not finding.is_check)
        failed = failed_checks(crawl.db, crawl.settings)
        context = {
            "subject": summary.subject(crawl),
            "explanation": summary.explanation(crawl),
            "size": summary.size(crawl),
            "outcome": summary.outcome(crawl),
            "tone": "broken" if crawl.exit_code else "ok" if crawl.totals.complete else "unverified",
            "run": crawl.run,
            "totals": crawl.totals,
            "notes": [*crawl.notes, *summary.repair_advice(crawl)],
            "worst": list(islice(links, _ROWS_SHOWN)),
            "failed_checks": list(islice(failed, _ROWS_SHOWN)),
            "more_failed_checks": sum(1 for _ in failed),
        }
        crawl.db.row_factory = sqlite3.Row
        return context | {"charts": crawl.db.execute(sql("web/charts")).fetchall()}


def _read_audit(snapshot: Snapshot) -> list[Check]:
    with snapshot.connect() as db:
        return run_checks(db)
