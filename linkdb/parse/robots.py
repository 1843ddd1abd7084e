"""robots.txt by RFC 9309. This module picks the group that applies; protego matches its paths."""

import re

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


class Rules:
    """What one robots.txt says to one agent."""

    def __init__(self, body: bytes, agent: str) -> None:
        if len(body) > MAX_SIZE:
            # Half a rule would cover more than the whole one.
            body = body[: max(body.rfind(end, 0, MAX_SIZE + 1) for end in (b"\n", b"\r")) + 1]
        self.text = body.decode("utf-8-sig", "replace")
        self.sitemaps: list[str] = []
        records = self._read(body.decode("utf-8-sig", "surrogateescape"), _product(agent))
        self._matcher = Protego.parse("\n".join(["user-agent: *", *records]))
        self._restricts = any(record.startswith("disallow") for record in records)
        self.crawl_delay: float | None = self._matcher.crawl_delay("*")

    def allows(self, url: str) -> bool:
        return not self._restricts or self._matcher.can_fetch(url, "*")

    def _read(self, text: str, product: str) -> list[str]:
        """The records of the groups that name the product, or failing any, of those for `*`.

        protego matches agents by prefix, and lets any unknown line end a run of User-agent lines.
        """
        groups: dict[str, list[str]] = {}
        agents: set[str] = set()
        listening: set[str] = set()
        has_rules = after_agent = False
        for line in _LINE_END.split(text):
            record = _RECORD.match(line)
            if not record:
                continue
            value = record["value"].strip()
            if record["sitemap"]:
                if value:
                    self.sitemaps.append(value.encode(errors="surrogateescape").decode(errors="replace"))
                continue
            if record["agent"]:
                named = {_product(value)} & {product, "*"} - {""}
                # Only a rule ends a group (2.2.4), but a delay is meant for the agents just above it.
                agents = named if has_rules else agents | named
                listening = listening | named if after_agent else named
                has_rules = False
                for name in named:
                    groups.setdefault(name, [])
            elif record["delay"]:
                for name in listening:
                    groups[name].append(f"crawl-delay: {_escaped(value)}")
            else:
                has_rules = True
                for name in agents if value else ():
                    groups[name].append(f"{'allow' if record['allow'] else 'disallow'}: {_escaped(value)}")
            after_agent = bool(record["agent"])
        return groups.get(product, groups.get("*", []))


def _product(agent: str) -> str:
    """`linkdb` from `LinkDB/1.0 (note)`."""
    found = _PRODUCT.match(agent.strip())
    return found[0].lower() if found else ""


def _escaped(value: str) -> str:
    return _UNSAFE.sub(lambda c: "".join(f"%{b:02X}" for b in c[0].encode(errors="surrogateescape")), value)
