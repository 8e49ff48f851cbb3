"""A logistic regression of a million rows against CmdStan, whose four chains take about half an hour."""

import json
from collections.abc import Iterator
from dataclasses import replace

from bench import race
from bench.harness import NO_CMDSTAN, Bench, Figure, Skipped, cmdstan_tool, pinned
from bench.samplers import Model, peer_runs, run_prob
from bench.simulate import logistic_rows

SOURCE = """data X, y
sample a ~ Normal(0, 5)
sample b[0..10] ~ Normal(0, 2)
observe y ~ Bernoulli(inv_logit(a + X @ b))
"""
TWIN = """data { int N; matrix[N, 10] X; array[N] int y; }
parameters { real a; vector[10] b; }
model { a ~ normal(0, 5); b ~ normal(0, 2); y ~ bernoulli_logit_glm(X, a, b); }
"""


def write_model(bench: Bench) -> Model:
    folder = bench.folder / "million"
    folder.mkdir()
    model = Model(folder, folder / "data.json")
    model.source.write_text(SOURCE)
    model.twin.write_text(TWIN)
    y, *predictors = logistic_rows(1000000).values()
    model.data.write_text(json.dumps({"N": len(y), "X": list(zip(*predictors, strict=True)), "y": y}))
    return model


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    if not cmdstan_tool("stansummary"):
        yield Skipped("a million rows against CmdStan", NO_CMDSTAN)
        return
    bench = replace(bench, options=replace(bench.options, seeds=1))
    model = write_model(bench)
    with pinned(1):
        theirs = peer_runs(bench, model, race.REFERENCE)
        ours = [run_prob(bench, model, 1)]
    columns = race.parameters(model, theirs[0])
    yield Figure(f"CmdStan ({theirs[0].seconds:,.0f} s)", race.speed(theirs, columns), "/s")
    work = f"{ours[0].seconds:,.0f} s, {ours[0].gradients:,} gradients"
    yield Figure(f"Prob ({work})", race.speed(ours, columns), "/s")
    yield Figure("  the ratio", race.speed(ours, columns) / race.speed(theirs, columns), "x", least=5)
    gap = race.disagreement(ours, theirs, columns)
    yield Figure("  widest gap from CmdStan's means", gap, "se", most=race.AGREEMENT)
