"""Four chains on two cores against one."""

import os
from collections.abc import Iterator
from dataclasses import replace

from bench import simulate
from bench.harness import Bench, Figure, Skipped, pinned
from bench.race import OWN_MODELS

# Few parameters and many rows, many parameters, and a recurrence.
MODELS = ("counts", "item_response", "arma")


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    if len(os.sched_getaffinity(0)) < 2:
        yield Skipped("two cores against one", "this machine allows one core")
        return
    # Processor time cannot show a gain from threads.
    bench = replace(bench, options=replace(bench.options, clock="wall"))
    for name in MODELS:
        data = simulate.write(name, bench.folder)
        run = [*bench.command("run --seed 1 --store cores --data"), data, OWN_MODELS / name / f"{name}.prob"]
        draws = 1000
        with pinned(1):
            while bench.race([[*run, "--draws", str(draws)]], 1, "cores")[0] < 1:
                draws *= 2
            [one] = bench.race([[*run, "--draws", str(draws)]], 3, "cores")
        with pinned(2):
            [two] = bench.race([[*run, "--draws", str(draws)]], 3, "cores")
        yield Figure(f"{name}, 4 x {draws:,} draws ({one:.2f} s on one core)", one / two, "x", least=1.8)
