"""PSIS-LOO against ArviZ on the same draws, and the time of the other checks."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, Figure, Skipped, pinned
from bench.simulate import grouped_rows
from bench.spellings import LIKELIHOODS, SPELLINGS


def against_arviz(bench: Bench, fit: str, seconds: float, ours: str) -> Iterator[Figure | Skipped]:
    """Prob's time is the whole process. ArviZ's is one call, with the log likelihoods already in memory."""
    python = os.environ.get("PEERS_PYTHON")
    if not python:
        yield Skipped("  ArviZ", "set PEERS_PYTHON to a Python that has ArviZ")
        return
    bench.run(bench.command(f"export {fit} --log-lik --format stan-csv --out {fit}-draws"))
    driver = Path(__file__).resolve().parent / "peers" / "run_arviz.py"
    theirs = json.loads(bench.run([Path(python).absolute(), driver, f"{fit}-draws", bench.options.clock]))
    figures = json.loads(ours)
    shapes = zip(figures["pareto_k"].values(), theirs["pareto_k"], strict=True)
    yield Figure("  ArviZ's time over ours", theirs["seconds"] / seconds, "x", least=2)
    yield Figure("  gap in elpd", abs(figures["elpd"] - theirs["elpd"]), "", most=1e-3)
    yield Figure("  largest gap in Pareto k", max(abs(left - right) for left, right in shapes), "", most=0.02)


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    column, distribution = LIKELIHOODS["normal"]
    source = SPELLINGS["a plate"].format(y=column, D=distribution)
    for groups, rows in ((5, 100), (50, 2000)):
        model = bench.write_model("groups", source, grouped_rows(groups, rows))
        fit = f"fit{rows}"
        bench.run(bench.command(f"run {model} --seed 1 --store {fit}"))
        with pinned(1):
            seconds, output = min(bench.timed(bench.command(f"loo {fit} --json")) for _ in range(3))
            yield Figure(f"loo on one core, {rows:,} rows and 4,000 draws", 1000 * seconds, "ms")
            yield from against_arviz(bench, fit, seconds, output)
            yield Figure("  sensitivity", 1000 * bench.seconds(bench.command(f"sensitivity {fit}")), "ms")
