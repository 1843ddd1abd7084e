"""Goes on with a stored crawl: what is asked for again, and what is learnt again."""

import logging

from linkdb.client import failures
from linkdb.client.outage import OUTAGE_LOOKBACK_SECONDS
from linkdb.crawler import seeds, targets
from linkdb.crawler.crawler import Crawler
from linkdb.crawler.plan import Plan
from linkdb.crawler.session import MAX_WITNESSES
from linkdb.store import lookups, requeue

log = logging.getLogger("linkdb")


async def go_on(crawler: Crawler, plan: Plan) -> None:
    settings, scope = crawler.settings, crawler.scope
    log.info("going on with the crawl in %s (--restart starts afresh)", settings.db)
    with crawler.frontier.in_file() as db:
        crawler.visitor.session.remember(lookups.pages_read(db, 100 * MAX_WITNESSES))
        if settings.recheck:
            requeue.for_recheck(db)
        if plan.was_cut_off:  # perhaps as an outage began, or after the session had ended
            since = lookups.last_answer_at(db) - OUTAGE_LOOKBACK_SECONDS
            recent = requeue.failures(db, lambda each: each.answer.at >= since)
            requeue.retry(
                db, [each for each in recent if each.internal and failures.suggests_outage(each.answer)]
            )
            if scope.credentials.places:
                requeue.after_lost_session(db)
        if plan.allows_more_redirects:
            requeue.after_more_redirects(db)
        requeue.after_higher_limits(db, plan.raised_limits)
        for url in lookups.requested_urls(db):
            crawler.traps.remember(url)
    saved = crawler.writer.scope()
    crawler.traps.nofollow_hosts.update(saved.get("nofollow_hosts", ()))
    typed = seeds.typed_targets(crawler)  # this also learns their tokens
    if saved.get("sets_cookies"):
        await targets.reach(typed, settings, scope, crawler.client, read=False)
