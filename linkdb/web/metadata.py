"""Datasette's metadata for crawl files: titles, descriptions, facets and the canned queries."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

from linkdb.report.canned import Query, canned
from linkdb.store import reader
from linkdb.web.names import NAMES


def database_names(files: Sequence[Path]) -> dict[str, Path]:
    """Each file under the name that Datasette gives it: its stem, with `_2` and so on if that is taken."""
    named: dict[str, Path] = {}
    for file in dict.fromkeys(files):
        name, number = file.stem, 1
        while name in named or name == "_internal":
            number += 1
            name = f"{file.stem}_{number}"
        named[name] = file
    return named


def served_metadata(names: Iterable[str]) -> dict[str, Any]:
    """It says nothing of any one crawl, since a file may be replaced while it is served."""
    tables = {
        name: {
            "description": about.description,
            "columns": about.columns,
            "facets": list(about.facets),
            "sortable_columns": list(about.columns),  # or else a view cannot be sorted at all
        }
        for name, about in NAMES.items()
    }
    queries = {name: _query(query) for name, query in canned().items()}
    return {"title": "linkdb", "databases": {name: {"tables": tables, "queries": queries} for name in names}}


def published_metadata(files: Sequence[Path]) -> dict[str, Any]:
    """For plain Datasette. It names no path, so that it can be published."""
    named = database_names(files)
    metadata = served_metadata(named)
    for name, file in named.items():
        with reader.translated(file), reader.as_stored(file) as db:
            facts = reader.facts(db)
            internal = db.execute("select name from sqlite_master where name glob '_*'").fetchall()
        database = metadata["databases"][name]
        database["description"] = f"A crawl of {', '.join(facts.targets or facts.sites)} by linkdb."
        database["tables"] = database["tables"] | {table: {"hidden": True} for (table,) in internal}
    return metadata


def _query(query: Query) -> dict[str, Any]:
    lines = [escape(query.description)]
    for name, parameter in query.parameters.items():
        lines.append(f"<code>{name}</code>: {escape(parameter.help)} ({escape(parameter.need)}).")
    return {
        "title": query.title,
        "description": query.description,
        "description_html": "<br>".join(lines),
        "sql": query.sql,
        "params": list(query.parameters),
        "hide_sql": True,
    }
