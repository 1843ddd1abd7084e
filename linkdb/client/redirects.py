"""Follows a redirect chain here if it sets a cookie. Otherwise its target is queued like any link."""

from collections.abc import Callable
from typing import NamedTuple

from linkdb.client.cookies import Jar
from linkdb.client.query import Query, Result, Site, Step, Take
from linkdb.store.records import Answer


class Hop(NamedTuple):
    url: str
    result: Result
    private: bool = False
    """Whether it was asked for with the cookies of this chain, so that its answer is no one else's."""


NextHop = Callable[[str, Answer], Take | str]
"""Given a hop's URL and the redirect to it: what to take from its body, or the reason not to request it."""


class Redirects:
    def __init__(self, ask: Step, site: Site, max_redirects: int, *, use_cookies: bool) -> None:
        self._ask = ask
        self._site = site
        self._max_redirects = max_redirects
        self._use_cookies = use_cookies

    async def follow(self, query: Query, next_hop: NextHop, *, to_the_end: bool = False) -> list[Hop]:
        hops = [Hop(query.url, await self._ask(query))]
        jar, private = Jar(), False
        asked: set[tuple[str, str | None]] = {(query.url, None)}
        while target := hops[-1].result.answer.leads_to:
            last, result, _ = hops[-1]
            if self._use_cookies:
                jar.take(last, result.cookies)
            url = self._site.stored_form(target)
            if url == last and url != target and not jar:  # the site insists on a session id in its URLs
                url, private = target, True
            # A twin's own answer would only point back here.
            private = private or bool(jar) or self._site.twin(url) is not None
            if not (private or to_the_end):
                break
            is_loop = (url, jar.header(url)) in asked
            if is_loop or len(hops) > self._max_redirects:
                error = "redirect-loop" if is_loop else "too-many-redirects"
                hops[-1] = hops[-1]._replace(
                    result=result._replace(answer=result.answer._replace(error=error))
                )
                break
            asked.add((url, jar.header(url)))
            take = next_hop(url, result.answer)
            if isinstance(take, str):
                result = Result(Answer(error=take))
            else:
                result = await self._ask(query._replace(url=url, take=take, jar=jar or None))
            hops.append(Hop(url, result, private))
        return hops
