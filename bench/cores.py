"""Two cores against one: for four chains, and for one chain whose gradient is cut into shards."""

import os
from collections.abc import Iterator
from dataclasses import replace

from bench import simulate
from bench.harness import Bench, Command, Figure, Skipped, pinned
from bench.race import OWN_MODELS
from bench.size import COLUMNS, LOGISTIC, PRIORS
from bench.spellings import LIKELIHOODS, SPELLINGS

# Few parameters and many rows, many parameters, and a recurrence.
MODELS = ("counts", "item_response", "arma")


def gain(bench: Bench, name: str, run: Command, draws: int, seconds: float) -> tuple[str, float]:
    """The draws are doubled until one core needs so many seconds."""
    with pinned(1):
        while bench.race([[*run, "--draws", str(draws)]], 1, "cores")[0] < seconds:
            draws *= 2
        [one] = bench.race([[*run, "--draws", str(draws)]], 3, "cores")
    with pinned(2):
        [two] = bench.race([[*run, "--draws", str(draws)]], 3, "cores")
    return f"{name} x {draws:,} draws ({one:.2f} s on one core)", one / two


def large_models(bench: Bench) -> Iterator[tuple[str, str]]:
    for rows in (100000, 1000000):
        simulate.write_csv(simulate.logistic_rows(rows), bench.folder / "rows.csv")
        model = bench.write_model("rows", COLUMNS + PRIORS + LOGISTIC["a plate"], {})
        yield f"{rows:,} rows", f"{model} --data rows.csv"
    column, distribution = LIKELIHOODS["logistic"]
    source = SPELLINGS["a plate"].format(y=column, D=distribution)
    yield "5,000 groups", bench.write_model("groups", source, simulate.grouped_rows(5000, 500000))


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    if len(os.sched_getaffinity(0)) < 2:
        yield Skipped("two cores against one", "this machine allows one core")
        return
    # Processor time cannot show a gain from threads.
    bench = replace(bench, options=replace(bench.options, clock="wall"))
    for name in MODELS:
        data = simulate.write(name, bench.folder)
        run = [*bench.command("run --seed 1 --store cores --data"), data, OWN_MODELS / name / f"{name}.prob"]
        yield Figure(*gain(bench, f"{name}, 4", run, 1000, 1), "x", least=1.8)
    for name, model in large_models(bench):
        words = f"run {model} --seed 1 --store cores --chains 1 --warmup 200"
        yield Figure(*gain(bench, f"{name}, 1", bench.command(words), 400, 4), "x", least=1.4)
