"""Puts the client's steps together. Each wraps the next: redirects, cache, robots.txt, retries, sender."""

from collections.abc import Callable

from linkdb.client.cache import Cache
from linkdb.client.credentials import Credentials
from linkdb.client.hosts import Hosts
from linkdb.client.outage import Outages, Record
from linkdb.client.query import Site, Step
from linkdb.client.redirects import Redirects
from linkdb.client.retry import Retries
from linkdb.client.robots import Robots
from linkdb.client.sender import Sender
from linkdb.settings.options import Settings
from linkdb.store.earlier import Earlier
from linkdb.store.writer import Writer

Render = Callable[[Step, Step, Hosts], Step]
"""Makes the step that renders pages, from the step that fetches a page and the one for what a page loads."""


class Client:
    def __init__(
        self,
        settings: Settings,
        site: Site,
        credentials: Credentials,
        sender: Sender,
        writer: Writer,
        record: Record,
        *,
        earlier: Earlier | None,
        render: Render | None,
    ) -> None:
        self.sender = sender
        self.hosts = Hosts(settings, site.is_own_host)
        self.outages = Outages(settings.retries, self.hosts, sender, credentials, record)
        ask: Step = Retries(settings.retries, site, self.hosts, sender, self.outages).ask
        self.robots = Robots(settings, site, credentials, self.hosts, ask, writer)
        if render:
            ask = render(ask, self.robots.guard(ask), self.hosts)
        ask = self.robots.guard(ask)
        if earlier:
            ask = Cache(ask, earlier, site, writer, settings.max_age).ask
        self.follow = Redirects(ask, site, settings.max_redirects, use_cookies=settings.cookies).follow

    def allow_last_tries(self) -> None:
        self.robots.forget_failures()
        for host in self.hosts:
            host.allow_last_tries()

    def notes(self) -> list[str]:
        return [
            f"{host.name} refused requests under load, so the crawl was slowed to {throttle.fewest_slots}"
            f" at a time; use -c {throttle.fewest_slots} or --delay to spare it"
            for host in self.hosts
            if host.is_own
            and (throttle := host.throttle).has_shed_load
            and throttle.fewest_slots < throttle.ceiling
        ]
