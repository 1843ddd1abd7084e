"""Turns a body into what is kept of it, by its media type, running the user's tasks on the way."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from linkdb import urls
from linkdb.errors import LinkdbError, describe
from linkdb.extract.content import Body, Content, Recipe
from linkdb.extract.media import is_html_body, wall_in_page
from linkdb.extract.model import Parsed
from linkdb.extract.resolve import Resolver, base_of

_SNIFF_BYTES = 1445


@dataclass(frozen=True)
class Page:
    """What a task is given."""

    url: str
    document: Any
    """The parsed page, a `turbohtml.Document`: `page.document.select("h1")`."""
    body: bytes
    title: str | None
    meta: Mapping[str, str]
    headers: Mapping[str, str]
    """The response headers, by their names in lower case. Repeated ones are joined by commas."""


class Task(NamedTuple):
    name: str
    run: Callable[[Page], object]


class Reader:
    def __init__(self, recipe: Recipe, tasks: Sequence[Task] = ()) -> None:
        self._recipe = recipe
        self._tasks = tasks
        join: Callable[[str, str], str | None] = urls.resolve
        if recipe.is_source:
            from linkdb.extract.formats import resolve_in_sources as join
        self._resolver = Resolver(keep_contacts=recipe.keep_contacts, join=join)
        self._by_type = {
            "text/html": self._html,
            "application/xhtml+xml": self._html,
            "text/css": self._sheet,
            "image/svg+xml": self._svg,
        }

    def read(self, body: Body, data: bytes) -> Content:
        """`data` is the body, free of any content coding. Raises Unreadable."""
        content = self._by_type.get(body.media_type, self._source)(body, data)
        if self._recipe.secrets is None:
            return content
        from linkdb.extract.redact import without_tokens

        return without_tokens(content, self._recipe.secrets)

    def _sheet(self, body: Body, data: bytes) -> Content:
        from linkdb.extract.css import read_sheet

        links = self._resolver.rows(body.url, read_sheet(data, body.charset), len(data))
        return Content("sheet", len(data), links=links)

    def _svg(self, body: Body, data: bytes) -> Content:
        from linkdb.extract.svg import read_svg_anchors

        return Content("anchors", len(data), orjson.dumps(read_svg_anchors(data).anchors).decode())

    def _source(self, body: Body, data: bytes) -> Content:
        from linkdb.extract.formats import read_source

        return self._content(body, read_source(body.media_type, data), len(data))

    def _html(self, body: Body, data: bytes) -> Content:
        from linkdb.extract.html import read_anchors, read_page
        from linkdb.extract.tree import build_tree

        recipe, results = self._recipe, []
        tree = build_tree(data, body.charset, xml=body.media_type != "text/html", parser=recipe.parser)
        if body.wants_links:
            parsed = read_page(
                tree,
                url=body.url,
                headers=body.headers,
                ignore=recipe.ignore,
                selectors=recipe.selectors,
                refresh=body.headers.get("refresh", [None])[-1],
                keep_contacts=recipe.keep_contacts,
                signed_in=recipe.secrets is not None,
                extract=recipe.extract,
                want_text=body.wants_text,
            )
            parsed = parsed._replace(meta=_stored_meta(body.url, parsed))
            if self._tasks:
                headers = {name: ", ".join(values) for name, values in body.headers.items()}
                results = self._run_tasks(
                    Page(body.url, tree.document, data, parsed.title, dict(parsed.meta), headers)
                )
        else:
            parsed = read_anchors(tree, recipe.selectors, want_text=body.wants_text)
        del tree  # a huge page's tree and its resolved links need not be in memory together
        return self._content(body, parsed, len(data))._replace(
            is_markup=is_html_body(data[:_SNIFF_BYTES]),
            wall=None if body.is_local else wall_in_page(data),
            results=results,
        )

    def _content(self, body: Body, parsed: Parsed, size: int) -> Content:
        stub = parsed.stub
        if stub:
            target = urls.resolve(base_of(body.url, parsed), stub.href)
            leaves = target and target.startswith(urls.WEB) and target.partition("#")[0] != body.url
            stub = stub._replace(href=target) if target and leaves else None
        return Content(
            "page" if body.wants_links else "anchors",
            size,
            orjson.dumps(parsed.anchors).decode(),
            self._resolver.rows(body.url, parsed, size) if body.wants_links else (),
            title=parsed.title,
            facts=parsed.facts._replace(indexable=False) if parsed.facts and stub else parsed.facts,
            text=parsed.text,
            stub=stub,
            shell=parsed.shell,
            forwards=parsed.forwards,
            sign_in_form=parsed.sign_in_form,
            meta=parsed.meta,
            assertions=list(zip(self._recipe.selectors, parsed.found, parsed.found_lines, strict=False)),
            extracts=parsed.extracts,
        )

    def _run_tasks(self, page: Page) -> list[tuple[str, str]]:
        results = []
        for task in self._tasks:
            try:
                results.append((task.name, json.dumps(task.run(page), allow_nan=False)))
            except Exception as error:
                raise LinkdbError(f"the task {task.name} failed on {page.url}: {describe(error)}") from error
        return results


def _stored_meta(url: str, parsed: Parsed) -> list[tuple[str, str]]:
    """With an absolute canonical URL, and no passwords."""
    return [
        (
            key,
            urls.without_passwords(
                (urls.resolve(base_of(url, parsed), value) or value) if key == "canonical" else value
            ),
        )
        for key, value in parsed.meta
    ]
