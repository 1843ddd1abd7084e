"""The command line of the benchmarks: picks scenarios and prints a Markdown table for each."""

import argparse
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from platformdirs import user_cache_path

from tests.bench import commands, corpus, peers, scale, sources, storage, table, waiting
from tests.bench.measure import BenchError
from tests.bench.nginx import serve_folder
from tests.bench.tools import Bench

USUAL = [
    peers.http,
    peers.https,
    peers.small,
    peers.folders,
    sources.markdown,
    waiting.levels,
    waiting.hanging,
    waiting.latency,
    waiting.outside,
    scale.generated,
    storage.reuse,
    storage.size,
    commands.startup,
    commands.example,
    commands.reading,
    commands.commands,
]
SCENARIOS = {scenario.__name__: scenario for scenario in [*USUAL, scale.million]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench",
        epilog="scenarios:\n" + "\n".join(f"  {name:10} {each.__doc__}" for name, each in SCENARIOS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="scenarios to run (default: all but million)")
    add("--runs", type=int, default=3, metavar="N", help="runs behind each median (default: 3)")
    add("--cache", type=Path, default=user_cache_path("linkdb-bench"), metavar="DIR", help="for the packages")
    add("--linkdb", default=Path(sys.executable).with_name("linkdb"), metavar="PATH", help="what to measure")
    add("--serve", type=int, metavar="PORT", help="only serve the real sites, on ports from this one up")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(SCENARIOS):
        parser.error(f"no scenario {min(unknown)!r}; choose from {', '.join(SCENARIOS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if not (program := shutil.which(arguments.linkdb)):
        parser.error(f"{arguments.linkdb} is not a program; name linkdb with --linkdb")
    arguments.linkdb = str(Path(program).absolute())
    arguments.cache = arguments.cache.resolve()
    return arguments


def run_scenarios(arguments: argparse.Namespace) -> int:
    """A missed target is a result. Only a scenario that could not be measured fails the command."""
    print(f"{table.machine()}. Runs behind each median: {arguments.runs}.")
    code = 0
    for scenario in [SCENARIOS[name] for name in arguments.names] or USUAL:
        print(f"\n### {scenario.__doc__}\n")
        with tempfile.TemporaryDirectory(prefix="linkdb-bench-") as scratch:
            bench = Bench(arguments.linkdb, arguments.cache, Path(scratch), arguments.runs)
            try:
                for line in table.markdown(scenario(bench)):
                    print(line, flush=True)
            except BenchError as error:
                print(f"\nFailed: {error}", flush=True)
                code = 1
    return code


def serve_sites(cache: Path, port: int) -> None:
    with ExitStack() as stack:
        for index, site in enumerate((*corpus.SMALL, *corpus.LARGE)):
            nginx = stack.enter_context(serve_folder(site.unpack(cache), port=port + 2 * index))
            print(site.package, nginx.url("http"), nginx.url("https"), "--ca-file", nginx.ca_file, flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


def main() -> int | str:
    arguments = parse_arguments()
    # SIGTERM unwinds as Ctrl-C does, so that no server or crawl is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if not arguments.serve:
            return run_scenarios(arguments)
        serve_sites(arguments.cache, arguments.serve)
    except BenchError as error:
        return str(error)
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
