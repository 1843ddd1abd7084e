"""`linkdb fix`."""

import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from linkdb.cli.asking import crawl_to_ask
from linkdb.cli.options import Options, with_options
from linkdb.cli.output import OutputsOption, check_destination, destination
from linkdb.cli.parameters import Option
from linkdb.cli.stderr import say
from linkdb.errors import LinkdbError
from linkdb.fix.plan import Repair
from linkdb.fix.repairs import Repairs
from linkdb.fix.rules import FORMATS, check_format
from linkdb.report import escape
from linkdb.report.finding import counted
from linkdb.report.terminal import Terminal

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_DIFF_STYLES = {"---": "bold", "+++": "bold", "@@ ": "cyan", "-": "red", "+": "green"}
_PLACES_SHOWN = 3
_UNLINKED = "select count(*) from findings where verdict = 'broken' and times_found = 0"


@with_options("db", "baseline", "accept")
def command(
    options: Options,
    write: Annotated[bool, Option("--write", help="Apply the repairs that are sure.")] = False,
    interactive: Annotated[
        bool, Option("-i", "--interactive", help="As --write, and ask about each unsure repair.")
    ] = False,
    within: Annotated[
        Path | None,
        Option(
            "--within",
            metavar="DIR",
            help="Edit only files in this folder. Default: the git repository, or the current folder.",
        ),
    ] = None,
    redirects: Annotated[
        str | None,
        Option(
            "--redirects",
            metavar="|".join(FORMATS),
            help="Print redirect rules for the pages that moved since the baseline or the previous crawl.",
            complete=lambda _: list(FORMATS),
        ),
    ] = None,
    output: OutputsOption = None,
) -> int:
    """Print a diff of the repairs that are sure, and list the other faulty links.

    It edits the files that check read, the sources under --source, or else a folder's own files.
    Exit 1 if a broken link is left.

    Examples:
      linkdb check --db crawl.db; linkdb fix
      linkdb fix --write
      linkdb crawl site --source docs --baseline main.db; linkdb fix --interactive
      linkdb fix --redirects netlify >> _redirects
    """
    if redirects is not None and (write or interactive):
        raise LinkdbError("--redirects prints rules and edits nothing: leave out --write and --interactive")
    if redirects is not None:
        check_format(redirects)
    if redirects is None and output:
        raise LinkdbError("-o is for --redirects; to keep the diff, use linkdb fix > FILE")
    if within is not None and not within.is_dir():
        raise LinkdbError(f"--within: there is no folder {within}")
    files = [Path(name) for name in output or ["-"]]
    for file in files:
        check_destination(file)
    if not Path(options.db).exists():
        raise LinkdbError(
            f"there is no {options.db}: first run linkdb crawl, or linkdb check --db {options.db}"
        )
    with crawl_to_ask(options) as crawl:
        if redirects is not None:
            rules = crawl.redirect_rules(redirects)
            for file in files:
                with destination("text", file) as out:
                    out.write(rules)
            if not rules:
                say("No page has moved or gone.")
            return 0
        repairs = crawl.repairs(within)
        (unlinked,) = crawl.db.execute(_UNLINKED).fetchone()
    if write or interactive:
        left = _apply(repairs, [*repairs.sure, *(_ask(repairs.rest) if interactive else ())])
    else:
        _print_diff(repairs.diff())
        _print_rest(repairs.rest, after_diff=bool(repairs.sure))
        left = repairs.sure + repairs.rest
        say(_summary(repairs))
    if unlinked:
        say(f"note: {counted(unlinked, 'broken URL')} with no link to edit; for moved pages see --redirects")
    return int(any(repair.verdict == "broken" for repair in left))


def _apply(repairs: Repairs, chosen: Sequence[Repair]) -> list[Repair]:
    """Return what is still faulty."""
    skipped = repairs.write(chosen)
    done = [repair for repair in chosen if repair.file not in skipped]
    for repair in done:
        print(escape.line(f"{_place(repair)}: {repair.address} -> {repair.choices[0]} ({repair.grounds})"))
    places = {(repair.file, repair.edits[0].start) for repair in done}
    rest = [one for one in repairs.rest if not (one.edits and (one.file, one.edits[0].start) in places)]
    _print_rest(rest, after_diff=bool(done))
    for file, reason in skipped.items():
        say(f"{file} is skipped: {reason}")
    files = counted(len({repair.file for repair in done}), "file")
    say(f"Repaired {counted(len(done), 'link')} in {files}.{' Check again to confirm.' * bool(done)}")
    return rest + [repair for repair in chosen if repair.file in skipped]


def _ask(rest: Sequence[Repair]) -> Iterator[Repair]:
    """The repairs that the user accepts. The end of the input is the same as q."""
    open_questions = [repair for repair in rest if repair.edits]
    for count, repair in enumerate(open_questions, 1):
        print(
            escape.line(
                f"[{count}/{len(open_questions)}] {_place(repair)}: {repair.address} ({_why(repair)})"
            )
        )
        numbers = {str(number): number - 1 for number in range(1, len(repair.choices) + 1)}
        for number, choice in zip(numbers, repair.choices, strict=True):
            print(escape.line(f"  {number}. {choice}"))
        accept = "[y]es" if len(numbers) == 1 else f"[1-{len(numbers)}]"
        answer = None
        while answer not in (*numbers, "y", "n", "q", ""):
            try:
                answer = input(f"Replace it ({repair.grounds})? {accept}, [N]o, [q]uit and save: ").strip()
            except EOFError:
                answer = "q"
            answer = answer if answer.isdigit() else answer[:1].lower()
        print()
        if answer == "q":
            return
        if answer == "y" or answer in numbers:
            yield repair.choose(numbers.get(answer, 0))


def _print_diff(diff: str) -> None:
    """A pipe gets each file's own bytes, so that the patch applies, but none that a terminal would obey."""
    terminal = Terminal(sys.stdout)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    for line in _CONTROLS.sub("\ufffd", diff).split("\n")[:-1]:
        style = _DIFF_STYLES.get(line[:3]) or _DIFF_STYLES.get(line[:1])
        print(terminal.paint(line, style) if style else line)


def _print_rest(rest: Sequence[Repair], *, after_diff: bool) -> None:
    """One entry for each address and remedy, with its first few places."""
    groups = defaultdict(list)
    for repair in rest:
        groups[repair.url, _why(repair), _remedy(repair)].append(repair)
    if rest:
        print("\n" * after_diff + "Not repaired:")
    for (_, why, remedy), group in groups.items():
        address, found = group[0].address, list(dict.fromkeys(map(_place, group)))
        more = f" and {len(found) - _PLACES_SHOWN:,} more" * (len(found) > _PLACES_SHOWN)
        print(escape.line(f"{', '.join(found[:_PLACES_SHOWN])}{more}: {address} ({why})"))
        if remedy:
            print(escape.line(f"    {remedy}"))


def _place(repair: Repair) -> str:
    return f"{repair.file}:{repair.line}" if repair.line else repair.file


def _why(repair: Repair) -> str:
    return f"{repair.verdict}, {repair.reason}" if repair.reason != "http-error" else repair.verdict


def _remedy(repair: Repair) -> str:
    if not repair.choices:
        return ""
    obstacle = f"; {repair.obstacle}" if repair.obstacle else ""
    return f"perhaps {' or '.join(repair.choices)} ({repair.grounds}){obstacle}"


def _summary(repairs: Repairs) -> str:
    unsure = sum(bool(repair.edits) for repair in repairs.rest)
    parts = [
        (len(repairs.sure), "sure (apply with --write)"),
        (unsure, "unsure (choose with --interactive)"),
        (len(repairs.rest) - unsure, "to repair by hand"),
    ]
    total = counted(len(repairs.sure) + len(repairs.rest), "link")
    found = ", ".join(f"{count:,} {words}" for count, words in parts if count)
    return f"{total} to repair: {found}." if found else "Nothing to repair."
