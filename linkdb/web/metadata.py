"""Datasette's metadata for crawl files: titles, descriptions, facets and the canned queries."""

from collections.abc import Sequence
from contextlib import closing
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


def metadata(files: Sequence[Path]) -> dict[str, Any]:
    """It names no path, so that it can be published."""
    databases = {name: _database(file) for name, file in database_names(files).items()}
    return {"title": "linkdb", "databases": databases}


def _database(file: Path) -> dict[str, Any]:
    with closing(reader.connect(file)) as db, reader.translated(file):
        facts = reader.facts(db)
        internal = [name for (name,) in db.execute("select name from sqlite_master where name glob '_*'")]
    tables: dict[str, Any] = {
        name: {
            "description": about.description,
            "columns": about.columns,
            "facets": list(about.facets),
            "sortable_columns": list(about.columns),  # or else a view cannot be sorted at all
        }
        for name, about in NAMES.items()
    }
    return {
        "description": f"A crawl of {', '.join(facts.targets or facts.sites)} by linkdb.",
        "tables": tables | {name: {"hidden": True} for name in internal},
        "queries": {name: _query(query) for name, query in canned().items()},
    }


def _query(query: Query) -> dict[str, Any]:
    lines = [escape(query.description)]
    for name, parameter in query.parameters.items():
        blank = "required" if parameter.default is None else f"default {parameter.default}"
        lines.append(f"<code>{name}</code>: {escape(parameter.help)} ({escape(blank)}).")
    return {
        "title": query.title,
        "description": query.description,
        "description_html": "<br>".join(lines),
        "sql": query.sql,
        "params": list(query.parameters),
        "hide_sql": True,
    }
