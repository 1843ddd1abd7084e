"""The report as GitHub Actions annotations: one error for each thing that fails the run, then the totals."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from linkdb.report import describe, escape, summary
from linkdb.report.finding import Finding, Place
from linkdb.report.judged import JudgedCrawl

_ERRORS_SHOWN = 10
"""GitHub annotates only a step's first errors, and gives no sign of the rest outside the log."""
_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    room = _ERRORS_SHOWN
    if failure := summary.run_failure(crawl):
        out.write(_command("error", {"title": "linkdb"}, [failure, *crawl.notes]))
        room -= 1
    out.writelines(_annotation(crawl.display.finding(finding)) for finding in crawl.failures())
    if (total := crawl.totals.failures) > room:
        words = (
            f"GitHub annotates only the worst {room} of {total:,} problems."
            f" The other {total - room:,} are left out here, and are in this step's log."
        )
        out.write(_command("warning", {"title": "linkdb"}, [words]))
    out.writelines(escape.line(line) + "\n" for line in summary.plain(crawl))


def _annotation(finding: Finding) -> str:
    title = f"{finding.verdict} ({finding.reason})" if finding.reason else finding.verdict
    position = _position(finding.found_on[0]) if finding.found_on else {}
    lines = [finding.address, *describe.causes(finding), *describe.places(finding)]
    return _command("error", position | {"title": title}, lines)


def _position(place: Place) -> dict[str, object]:
    if not place.file_to_edit:
        return {}
    # The column is that of the page as it was read, so it says nothing of another file.
    column = place.col if place.file_to_edit == place.file else None
    return {"file": _in_workspace(place.file_to_edit), "line": place.line_to_edit, "col": column}


def _in_workspace(file: str) -> str:
    """GitHub looks a file up from the root of the checkout, whatever folder the step ran in."""
    path, workspace = Path(os.path.abspath(file)), os.environ.get("GITHUB_WORKSPACE")
    return path.relative_to(workspace).as_posix() if workspace and path.is_relative_to(workspace) else file


def _command(level: str, properties: dict[str, object], lines: Iterable[str]) -> str:
    pairs = (
        f"{key}={escape.line(str(value)).translate(_PROPERTY)}" for key, value in properties.items() if value
    )
    message = "%0A".join(escape.line(line).replace("%", "%25") for line in lines)
    return f"::{level} {','.join(pairs)}::{message}\n"
