"""Goes through a site's rules, linked or not: which destinations to check, and which cannot be judged."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from linkdb import urls
from linkdb.transport.folder.choice import Hosting
from linkdb.transport.folder.hosts import Locator
from linkdb.transport.folder.rules import Rule, first_placeholder
from linkdb.transport.folder.tree import Folder
from linkdb.transport.local import LinkList, ListedLink

EXAMPLES_SHOWN = 5

_INVALID = "rules that could not be read were left out"
_OTHER_DOMAIN = "rules for another domain or scheme cannot be judged offline"
_CONDITIONAL = (
    "rules that depend on the visitor (country, language, role, cookie or header) cannot be judged offline"
)
_PROXY = "rules that pass a request on to a function or another server cannot be judged offline"
_PLACEHOLDERS = "rules with a placeholder in their destination were checked only where a link matches them"
_SHADOWED = "rules that never apply, because a file has their address"


class Examples:
    """Counts things for a note, and names the first few."""

    def __init__(self) -> None:
        self._first: list[str] = []
        self._more = 0

    def add(self, name: str) -> None:
        if len(self._first) < EXAMPLES_SHOWN:
            self._first.append(name)
        else:
            self._more += 1

    def __len__(self) -> int:
        return len(self._first) + self._more

    def __str__(self) -> str:
        return ", ".join(self._first) + (f" and {self._more:,} more" if self._more else "")


class RuleReview:
    def __init__(self, hosting: Hosting, folder: Folder, base_url: str) -> None:
        self._routing, self._own_paths = hosting.routing, hosting.host.own_paths
        self._folder, self._locator = folder, Locator(folder, hosting.host.spellings)
        self._base_url, self._base_path = base_url, urls.path(base_url)
        self._remarks: defaultdict[str, Examples] = defaultdict(Examples)
        for place in self._routing.invalid:
            self._remarks[_INVALID].add(place)
        for rule in self._routing.for_other_domains:
            self._remarks[_OTHER_DOMAIN].add(rule.place)
        links: defaultdict[str, list[ListedLink]] = defaultdict(list)
        for rule in self._routing.rules:
            # A rule that answers with an error is meant to lead nowhere.
            if rule.status < 400 and (href := self._destination_to_check(rule)):
                links[rule.file].append(ListedLink(href, rule.line))
        self.link_lists = [LinkList(file, listed) for file, listed in links.items()]

    def notes(self) -> Iterator[str]:
        return (f"{remark}: {places}" for remark, places in self._remarks.items())

    def catches_all(self, rule: Rule) -> bool:
        """Whether it answers any made-up address with one and the same page, as for a single-page app."""
        match = self._routing.match(self._base_path + "no/such/page", "", has_file=False)
        return match is not None and match.rule is rule and match.destination == rule.destination

    def _destination_to_check(self, rule: Rule) -> str | None:
        if rule.conditional:
            self._remarks[_CONDITIONAL].add(rule.place)
        if self._is_shadowed(rule):
            self._remarks[_SHADOWED].add(rule.place)
            return None
        fixed_part = rule.destination[: first_placeholder(rule, self._routing.syntax)]
        url = urls.resolve(urls.origin(self._base_url) + rule.source, fixed_part) or ""
        is_outside = urls.site(url) != urls.site(self._base_url)
        if not rule.is_redirect and (is_outside or urls.path(url).startswith(self._own_paths)):
            self._remarks[_PROXY].add(rule.place)
            return None
        if fixed_part != rule.destination and not self._has_nothing_under(url.rpartition("/")[0] + "/"):
            self._remarks[_PLACEHOLDERS].add(rule.place)
            return None
        if not rule.is_redirect and not (url + "/").startswith(self._base_url):
            return self._base_path + urls.path(url)[1:]
        return rule.destination if rule.destination.startswith(("/", *urls.WEB)) else url

    def _is_shadowed(self, rule: Rule) -> bool:
        if rule.forced or not rule.source.startswith(self._base_path):
            return False
        with suppress(OSError, RecursionError):
            return self._locator.find(rule.source[len(self._base_path) :]) is not None
        return False

    def _has_nothing_under(self, url: str) -> bool:
        """Whether no file or rule lies under this URL, so that every destination there is dead."""
        path = urls.path(url)
        if not url.startswith(self._base_url) or path.startswith(self._own_paths):
            return False
        address = url[len(self._base_url) :].removesuffix("/")
        with suppress(OSError, RecursionError):
            if self._folder.listing(address) or self._locator.find(address):
                return False
        match = self._routing.match(path + "any", "", has_file=False)
        if match and match.rule.status < 400:
            return False
        return not any(rule.source.startswith(path) for rule in self._routing.rules)
