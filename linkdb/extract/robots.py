"""robots.txt by RFC 9309. This module picks the group and the rule that apply; protego matches paths."""

import re
from itertools import groupby
from operator import itemgetter
from urllib.parse import quote, unquote

from protego import Protego

MAX_SIZE = 500 * 1024
"""RFC 9309, 2.5. What lies beyond is ignored."""

_LINE_END = re.compile(r"\r\n?|\n")
# Like the large crawlers, forgive a missing colon and the usual misspellings.
_RECORD = re.compile(
    r"\s*+(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<delay>crawl[- ]delay)|(?P<sitemap>site-?maps?))(?:\s*+:|\s)(?P<value>[^#]*)",
    re.I,
)
_PRODUCT = re.compile(r"\*(?!\S)|[\w-]*", re.A)
# protego would split a line at U+2028 and its like.
_UNSAFE = re.compile(r"[^!-~]")
_ESCAPED_UNRESERVED = re.compile(r"%(?:2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)", re.I)
_ESCAPED_DELIMITER = re.compile(r"%(3[BDF]|2[36BC]|40)", re.I)
"""The escapes of `; = ? # & + , @`."""


class Rules:
    """What one robots.txt says to one agent."""

    def __init__(self, body: bytes, agent: str) -> None:
        if len(body) > MAX_SIZE:
            # Half a rule would cover more than the whole one.
            body = body[: max(body.rfind(end, 0, MAX_SIZE + 1) for end in (b"\n", b"\r")) + 1]
        self.text = body.decode("utf-8-sig", "replace")
        self.sitemaps: list[str] = []
        group = self._read(body.decode("utf-8-sig", "surrogateescape"), _product(agent))
        delays = [value for field, value in group if field == "delay"]
        self.crawl_delay: float | None = _parse("crawl-delay", delays).crawl_delay("*")
        # The longest rule wins, and Allow wins a tie (2.2.2). protego counts `?` or `&` as three
        # characters, so it is asked only whether any of some paths match, never which is best.
        rules = sorted({(-len(path), field, path) for field, path in group if path and field != "delay"})
        self._runs: list[tuple[bool, Protego]] = [
            (field == "allow", _parse("disallow", [path for _, _, path in run]))
            for field, run in groupby(rules, key=itemgetter(1))
        ]
        forbidden = [path for _, field, path in rules if field == "disallow"]
        self._forbidden = _parse("disallow", forbidden) if forbidden else None

    def allows(self, url: str) -> bool:
        if self._forbidden is None:
            return True
        url = _keep_delimiters_apart(url)
        if self._forbidden.can_fetch(url, "*"):
            return True
        return next(allowed for allowed, paths in self._runs if not paths.can_fetch(url, "*"))

    def _read(self, text: str, product: str) -> list[tuple[str, str]]:
        """The records of the groups that name the product, or failing any, of those for `*`.

        protego matches agents by prefix, and lets any unknown line end a run of User-agent lines.
        """
        groups: dict[str, list[tuple[str, str]]] = {}
        agents: set[str] = set()
        # Only a rule ends a run of User-agent lines (2.2.4), but a delay is for the lines just above it.
        just_named: set[str] = set()
        has_rules = after_agent = False
        for record in filter(None, map(_RECORD.match, _LINE_END.split(text))):
            field = next(name for name, found in record.groupdict().items() if found)
            value = record["value"].strip()
            if field == "sitemap":
                if value:
                    self.sitemaps.append(value.encode(errors="surrogateescape").decode(errors="replace"))
                continue
            if field == "agent":
                named = {_product(value)} & {product, "*"} - {""}
                agents = named if has_rules else agents | named
                just_named = just_named | named if after_agent else named
                has_rules = False
                for name in named:
                    groups.setdefault(name, [])
            else:
                has_rules = has_rules or field != "delay"
                for name in just_named if field == "delay" else agents:
                    groups[name].append((field, _normalised(value)))
            after_agent = field == "agent"
        return groups.get(product, groups.get("*", []))


def _parse(field: str, values: list[str]) -> Protego:
    return Protego.parse(
        "\n".join(["user-agent: *", *(f"{field}: {_keep_delimiters_apart(v)}" for v in values)])
    )


def _keep_delimiters_apart(text: str) -> str:
    """`%3F` is not `?` (2.2.2). protego takes them for the same, unless the escape is escaped again."""
    return _ESCAPED_DELIMITER.sub(lambda escape: f"%25{escape[1].upper()}", text)


def _product(agent: str) -> str:
    """`linkdb` from `LinkDB/1.0 (note)`."""
    found = _PRODUCT.match(agent.strip())
    return found[0].lower() if found else ""


def _normalised(value: str) -> str:
    """With only the escapes that it needs, so that the length of a rule does not depend on its spelling."""
    value = _ESCAPED_UNRESERVED.sub(lambda escape: unquote(escape[0]), value)
    return _UNSAFE.sub(lambda character: quote(character[0], errors="surrogateescape"), value)
