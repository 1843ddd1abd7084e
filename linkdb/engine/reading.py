"""Turns a body into what the store keeps of it, running the user's tasks on the way."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linkdb import urls
from linkdb.engine.job import Recipe
from linkdb.engine.pack import Packer, base_of
from linkdb.errors import LinkdbError
from linkdb.extract.css import read_sheet
from linkdb.extract.html import read_anchors, read_page
from linkdb.extract.tree import build_tree
from linkdb.settings import plugins
from linkdb.store.records import Content


@dataclass(frozen=True)
class Page:
    """What a task is given."""

    url: str
    document: Any
    """The parsed page, a `turbohtml.Document`: `page.document.select("h1")`."""
    body: bytes
    title: str | None
    meta: Mapping[str, str]


class Reader:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._packer = Packer(keep_contacts=recipe.keep_contacts)
        self._tasks: dict[str, Any] = {}
        for place, task in enumerate(recipe.tasks, 1):
            name = task if isinstance(task, str) else plugins.name_of(task)
            name = f"{name}#{place}" if name in self._tasks else name  # as with two lambdas
            self._tasks[name] = plugins.load(task) if isinstance(task, str) else task

    def sheet(self, url: str, body: bytes, charset: str | None) -> Content:
        return Content("sheet", len(body), links=self._packer.pack(url, read_sheet(body, charset)))

    def anchors(self, body: bytes, charset: str | None, *, xml: bool) -> Content:
        recipe = self._recipe
        parsed = read_anchors(build_tree(body, charset, xml=xml, parser=recipe.parser), recipe.selectors)
        found = list(zip(recipe.selectors, parsed.found, strict=True))
        return Content("anchors", len(body), parsed.anchors, parsed.shell, parsed.forwards, found=found)

    def page(self, url: str, body: bytes, charset: str | None, *, xml: bool, refresh: str | None) -> Content:
        recipe = self._recipe
        tree = build_tree(body, charset, xml=xml, parser=recipe.parser)
        parsed = read_page(
            tree,
            ignore=recipe.ignore,
            selectors=recipe.selectors,
            refresh=refresh,
            keep_contacts=recipe.keep_contacts,
        )
        base = base_of(url, parsed)
        meta = [
            (
                key,
                urls.without_passwords((urls.resolve(base, value) or value) if key == "canonical" else value),
            )
            for key, value in parsed.meta
        ]
        results = (
            self._results(Page(url, tree.document, body, parsed.title, dict(meta))) if self._tasks else ()
        )
        found = list(zip(recipe.selectors, parsed.found, strict=True))
        del tree  # a huge page's tree and its packed links need not be in memory together
        links = self._packer.pack(base, parsed)
        return Content(
            "page",
            len(body),
            parsed.anchors,
            parsed.shell,
            parsed.forwards,
            parsed.title,
            meta,
            found,
            results,
            links,
        )

    def _results(self, page: Page) -> Sequence[tuple[str, str]]:
        results = []
        for name, task in self._tasks.items():
            try:
                results.append((name, json.dumps(task(page), allow_nan=False)))
            except Exception as error:
                raise LinkdbError(
                    f"the task {name} failed on {page.url}: {plugins.describe(error)}"
                ) from error
        return results
