"""The report as GitHub Actions annotations: one error for each thing that fails the run, then the totals."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from linkdb.report import escape, summary
from linkdb.report.finding import Finding, chain, places
from linkdb.report.results import Crawl

_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def write(crawl: Crawl, out: TextIO) -> None:
    out.writelines(map(_annotation, crawl.failures()))
    if crawl.fails_strict:
        out.write(_error({"title": "linkdb --strict"}, [summary.STRICT, *crawl.notes]))
    out.writelines(escape.line(line) + "\n" for line in summary.plain(crawl))


def _annotation(finding: Finding) -> str:
    properties: dict[str, object] = {}
    for place in finding.found_on[:1]:
        if place.file:
            properties = {"file": _in_workspace(place.file), "line": place.line, "col": place.col}
    properties["title"] = f"{finding.verdict} ({finding.reason})" if finding.reason else finding.verdict
    return _error(properties, [finding.address, finding.problem, *chain(finding), *places(finding)])


def _in_workspace(file: str) -> str:
    """GitHub looks a file up from the root of the checkout, whatever folder the step ran in."""
    path, workspace = Path(os.path.abspath(file)), os.environ.get("GITHUB_WORKSPACE")
    return path.relative_to(workspace).as_posix() if workspace and path.is_relative_to(workspace) else file


def _error(properties: dict[str, object], lines: Iterable[str]) -> str:
    pairs = (
        f"{key}={escape.line(str(value)).translate(_PROPERTY)}" for key, value in properties.items() if value
    )
    message = "%0A".join(escape.line(line).replace("%", "%25") for line in lines)
    return f"::error {','.join(pairs)}::{message}\n"
