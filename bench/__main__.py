"""Runs the chosen topics, and prints each figure against its target."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path

from bench import (
    checks,
    commands,
    cores,
    formatting,
    labels,
    library,
    lsp,
    million,
    moves,
    race,
    size,
    smc,
    spellings,
    stepping,
    store,
)
from bench.harness import CLOCKS, Bench, Figure, Options, Skipped, hardware
from bench.samplers import PEERS

TOPICS: dict[str, Callable[[Bench], Iterator[Figure | Skipped]]] = {
    "race": race.measure,
    "spellings": spellings.measure,
    "library": library.measure,
    "cores": cores.measure,
    "size": size.measure,
    "million": million.measure,
    "commands": commands.measure,
    "store": store.measure,
    "labels": labels.measure,
    "smc": smc.measure,
    "moves": moves.measure,
    "checks": checks.measure,
    "stepping": stepping.measure,
    "format": formatting.measure,
    "lsp": lsp.measure,
}


def names(text: str) -> list[str]:
    return text.split(",")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu is steadier on a busy machine")
    add = parser.add_argument_group("race").add_argument
    add("--models", type=Path, action="append", default=[], help="a folder of further models")
    add("--only", type=names, default=[], metavar="MODEL,...", help="race these models alone")
    add("--peers", type=names, default=list(PEERS), metavar="PEER,...", help=f"of {', '.join(PEERS)}")
    add("--seeds", type=int, default=3, help="the runs of which each figure is the median")
    add("--fresh", action="store_true", help="run the peers again, and replace their saved results")
    add("--table", type=Path, help="also write the results here, as a Markdown table")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--prob", type=Path, default=Path("build/prob"), help="the program to measure")
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; all by default")
    add_options(parser)
    arguments = parser.parse_intermixed_args()
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    if problem := race.problem_with(options):
        parser.error(problem)
    for topic in arguments.topics:
        if topic not in TOPICS:
            parser.error(f"there is no topic `{topic}`; choose from {', '.join(TOPICS)}")
    print(f"{hardware()}, {options.clock} clock")
    missed = 0
    for topic in arguments.topics or TOPICS:
        print(f"\n{topic}", flush=True)
        with tempfile.TemporaryDirectory(prefix="prob-bench-") as folder:
            for result in TOPICS[topic](Bench(arguments.prob.resolve(), Path(folder), options)):
                print(f"  {result}", flush=True)
                missed += isinstance(result, Figure) and not result.met
    print(f"\nTargets missed: {missed}")


if __name__ == "__main__":
    main()
