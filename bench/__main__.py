"""Runs the chosen topics, and prints each figure against its target."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import store
from bench.harness import Bench, Figure, Skipped, hardware

TOPICS: dict[str, Callable[[Bench], Iterator[Figure | Skipped]]] = {
    "store": store.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--prob", type=Path, default=Path("build/prob"), help="the program to measure")
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; all by default")
    arguments = parser.parse_args()
    for topic in arguments.topics:
        if topic not in TOPICS:
            parser.error(f"there is no topic `{topic}`; choose from {', '.join(TOPICS)}")
    print(hardware())
    missed = 0
    for topic in arguments.topics or TOPICS:
        print(f"\n{topic}", flush=True)
        with tempfile.TemporaryDirectory(prefix="prob-bench-") as folder:
            for result in TOPICS[topic](Bench(arguments.prob.resolve(), Path(folder))):
                print(f"  {result}", flush=True)
                missed += isinstance(result, Figure) and not result.met
    print(f"\nTargets missed: {missed}")


if __name__ == "__main__":
    main()
