"""Asks for one URL until there is an answer worth keeping: confirmed by GET, and retried."""

import trio

from linkdb.client import failures
from linkdb.client.hosts import Host, Hosts
from linkdb.client.outage import Outages
from linkdb.client.query import Query, Result, Site, Take
from linkdb.client.sender import Sender

_EXTRA_RETRIES_UNDER_LOAD = 3
"""For a host that is known to shed load, where a refusal says more about the crawler than about the URL."""
_BRIEF_PAUSE_SECONDS = 10


class Retries:
    def __init__(self, retries: int, site: Site, hosts: Hosts, sender: Sender, outages: Outages) -> None:
        self._retries = retries
        self._site = site
        self._hosts = hosts
        self._sender = sender
        self._outages = outages

    async def ask(self, query: Query) -> Result:
        """With nothing to read, HEAD goes first. A request that waits to be tried again holds no slot."""
        if self._site.is_local(query.url):
            return await self._sender.read_local(query)
        host = self._hosts.of(query.url)
        method = "HEAD" if query.take in (Take.NOTHING, Take.MARKUP) else "GET"
        retries, was_refused = 0, query.last_try
        while True:
            result = await self._sender.send(host, query, method, retries + query.last_try)
            answer = result.answer
            if answer is host.given_up:
                return result
            if method == "HEAD" and (failures.needs_confirming(answer) or (query.take and answer.is_html)):
                method, retries = "GET", retries + (answer.error == "timeout")
                continue
            if was_refused and answer.succeeded and not answer.body_error:
                host.throttle.confirm_load()
            if await self._outages.should_retry(host, answer):
                retries, was_refused = 0, failures.is_overload(answer)
            elif not query.last_try and retries < self._retries_for(result, host):
                was_refused = failures.is_overload(answer)
                if result.retry_after is None and answer.error != "timeout":  # else it has waited, or will
                    await trio.sleep(failures.back_off_seconds(retries))
                retries += 1
            else:
                return result

    def _retries_for(self, result: Result, host: Host) -> int:
        answer = result.answer
        if not (self._retries and failures.is_transient(answer)):
            return 0
        # A timeout or a long Retry-After costs too much to repeat.
        is_cheap = answer.error != "timeout" and (result.retry_after or 0) <= _BRIEF_PAUSE_SECONDS
        under_load = host.is_own and host.throttle.sheds_load and failures.is_overload(answer)
        return self._retries + (_EXTRA_RETRIES_UNDER_LOAD if under_load and is_cheap else 0)
