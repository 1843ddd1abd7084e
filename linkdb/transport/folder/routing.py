"""Sets a site's rules against its base URL, and says which one answers a request. No I/O."""

import re
from collections.abc import Sequence

from linkdb import urls
from linkdb.transport.folder.config import Config
from linkdb.transport.folder.rules import Match, Rule, RuleSet, Syntax


class Routing:
    def __init__(self, config: Config, syntax: Syntax, base_url: str, built_in: Sequence[Rule] = ()) -> None:
        """`built_in` are rules that the host adds before the site's own."""
        self.syntax = syntax
        self.invalid = list(config.invalid)
        """The place of each rule that could not be read."""
        self.for_other_domains: list[Rule] = []
        self.rules: list[Rule] = []
        """Those that apply to this site, with paths from the host's root."""
        for rule in _mounted(config.rules, base_url):
            try:
                syntax.pattern(rule.source)
            except re.error:
                self.invalid.append(rule.place)
            else:
                (self.for_other_domains if rule.source.startswith(urls.WEB) else self.rules).append(rule)
        certain = [*built_in, *(rule for rule in self.rules if not rule.conditional)]
        self._can_hide_files = any(rule.forced for rule in certain)
        self._certain = RuleSet(certain, syntax)
        # An address that only a conditional rule answers is meant for those who meet the condition. That
        # does not hold for a pattern, which would make every dead link under it pass.
        named = [rule for rule in self.rules if rule.conditional and not syntax.pattern(rule.source)]
        self._conditional = RuleSet(named, syntax)

    def match(self, path: str, query: str, *, has_file: bool) -> Match | None:
        """The rule that answers in place of the file, or of a 404."""
        if has_file:
            match = self._certain.match(path, query) if self._can_hide_files else None
            return match if match and match.rule.forced else None
        return self._certain.match(path, query) or self._conditional.match(path, query)


def _mounted(rules: Sequence[Rule], base_url: str) -> list[Rule]:
    """Rules that never mention the base path were written for the folder's root, so they are given it."""
    origin, prefix = urls.origin(base_url), urls.path(base_url).removesuffix("/")
    paths = (path for rule in rules for path in (rule.source, rule.destination))
    if any((path + "/").startswith(prefix + "/") for path in paths):
        prefix = ""

    def mount(address: str) -> str:
        return prefix + address if address.startswith("/") and not address.startswith("//") else address

    def mount_source(source: str) -> str:
        is_own_domain = (source + "/").startswith(origin + "/")
        return (source.removeprefix(origin) or "/") if is_own_domain else mount(source)

    return [
        rule._replace(source=mount_source(rule.source), destination=mount(rule.destination)) for rule in rules
    ]
