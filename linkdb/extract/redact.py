"""Takes the tokens out of what was read from a page, in a crawl with credentials."""

from collections.abc import Sequence
from typing import Any

import orjson

from linkdb import tokens
from linkdb.extract.content import Content
from linkdb.extract.model import Facts


def without_tokens(content: Content, secrets: Sequence[str]) -> Content:
    """The URLs of its links keep theirs, for the crawler to remember before it hides them."""

    def hide(value: Any) -> Any:
        if isinstance(value, str):
            return tokens.hide(value, secrets)
        if isinstance(value, dict):
            return {hide(key): hide(item) for key, item in value.items()}
        return [hide(item) for item in value] if isinstance(value, list | tuple) else value

    def hide_in_json(text: str) -> str:
        return orjson.dumps(hide(orjson.loads(text))).decode()

    def hide_in_fragment(fragment: str | None) -> str | None:
        """A token may be the first parameter of a fragment, as in `#access_token=...`."""
        return fragment and tokens.hide(f"#{fragment}", secrets)[1:]

    def hide_in_places(text: str) -> str:
        places = [[*hide(place[:3]), *map(hide_in_fragment, place[3:])] for place in orjson.loads(text)]
        return orjson.dumps(places).decode()

    def hide_in_fragments(text: str | None) -> str | None:
        if text is None:
            return None
        sought = {hide_in_fragment(key): hide_in_fragment(name) for key, name in orjson.loads(text).items()}
        return orjson.dumps(sought).decode()

    links = [
        rows._replace(
            hrefs=hide(rows.hrefs),
            fragments=list(map(hide_in_fragments, rows.fragments)),
            places=list(map(hide_in_places, rows.places)),
        )
        for rows in content.links
    ]
    return content._replace(
        anchors=hide_in_json(content.anchors),
        links=links,
        title=hide(content.title),
        facts=content.facts and Facts(*hide(content.facts)),
        meta=hide(content.meta),
        extracts=hide(content.extracts),
        results=[(name, hide_in_json(result)) for name, result in content.results],
    )
