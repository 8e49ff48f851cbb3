"""The particle filter against the Python package `particles`, and its cost by the number of steps."""

import json
import math
import os
import random
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, Figure, Skipped

MEAN, PERSISTENCE, NOISE = -1.0, 0.95, 0.3
PATHS = 1000

VOLATILITY = f"""data y
for t in 0..len(y) {{
  sample x[t] ~ if t == 0 then Normal({MEAN}, {NOISE / math.sqrt(1 - PERSISTENCE**2)})
    else Normal({MEAN * (1 - PERSISTENCE)} + {PERSISTENCE} * x[t - 1], {NOISE})
  observe y[t] ~ Normal(0, exp(x[t] / 2))
}}
"""
# A size that depends on a choice leaves the model to the walker.
RAGGED = "sample k ~ DiscreteUniform(0, 1)\nsample u[0..k] ~ Uniform(0, 1)\n"

# It times itself, so neither Python's start nor Numba's compiling counts.
PEER = f"""import json, sys, time
import numpy, particles
from particles import state_space_models as models

def fit(data, count, paths):
    start = time.perf_counter()
    model = models.StochVol(mu={MEAN}, rho={PERSISTENCE}, sigma={NOISE})
    run = particles.SMC(fk=models.Bootstrap(ssm=model, data=data), N=count, resampling="systematic",
                        ESSrmin=0.5, store_history=paths, collect="off")
    run.run()
    if paths:
        for states, ancestors in zip(run.hist.X, run.hist.compute_trajectories()):
            particles.resampling.wmean_and_var(run.W, states[ancestors])
    else:
        particles.resampling.wmean_and_var(run.W, run.X)
    return {{"seconds": time.perf_counter() - start, "log_evidence": run.logLt}}

data = numpy.array(json.load(open("volatility.json"))["y"])
count, paths = int(sys.argv[1]), sys.argv[2] == "True"
fit(data[:50], 100, paths)
print(json.dumps(min((fit(data, count, paths) for _ in range(3)), key=lambda run: run["seconds"])))
"""


def volatility(bench: Bench, steps: int, head: str = "") -> str:
    rng = random.Random(1)
    state, returns = MEAN, []
    for _ in range(steps):
        state = rng.gauss(MEAN + PERSISTENCE * (state - MEAN), NOISE)
        returns.append(rng.gauss(0, math.exp(state / 2)))
    model = bench.write_model("volatility", head + VOLATILITY, {"y": returns})
    return f"run {model} --method smc --seed 1 --threads 1 --no-store --json"


def against_peer(bench: Bench, steps: int, count: int, all_paths: bool) -> Iterator[Figure | Skipped]:
    """Both summarise every state, or the last alone. Prob keeps the paths either way."""
    only = "" if all_paths else f"--draws {PATHS} --only x[{steps - 1}]"
    command = bench.command(f"{volatility(bench, steps)} --particles {count} {only}")
    (ours,) = bench.race([command], 3)
    yield Figure(
        f"{count:,} particles, {steps:,} steps, {'every' if all_paths else 'the last'} state", ours, "s"
    )
    python = os.environ.get("PARTICLES_PYTHON")
    if not python:
        yield Skipped("  particles", "set PARTICLES_PYTHON to a Python that has the package")
        return
    peer = json.loads(bench.run([Path(python).absolute(), "-c", PEER, str(count), str(all_paths)]))
    yield Figure("  particles", peer["seconds"], "s")
    yield Figure("  the ratio", peer["seconds"] / ours, "x", least=2)
    gap = abs(json.loads(bench.run(command))["log_evidence"] - peer["log_evidence"])
    yield Figure("  the gap in log evidence", gap, "", most=4 * math.sqrt(steps / count))


def linearity(bench: Bench, name: str, head: str, count: int) -> Iterator[Figure]:
    costs = []
    for steps in (100, 1000, 10000):
        command = bench.command(f"{volatility(bench, steps, head)} --particles {count} --draws 100")
        costs.append(1e9 * bench.race([command], 2)[0] / (count * steps))
        yield Figure(f"a particle's step {name}, {steps:,} steps", costs[-1], "ns")
    yield Figure("  the last over the first", costs[-1] / costs[0], "x", most=1.5)


def measure(bench: Bench) -> Iterator[Figure | Skipped]:
    for steps, count, all_paths in (
        (1000, 1000, False),
        (1000, 100000, False),
        (100, 1000, True),
        (100, 100000, True),
    ):
        yield from against_peer(bench, steps, count, all_paths)
    yield from linearity(bench, "on a network", "", 10000)
    yield from linearity(bench, "on the walker", RAGGED, 200)
